//! Sends a planned copy, and finds out what came of it. The object itself tells, since an answer can be lost.

use std::time::Duration;

use anyhow::anyhow;
use http::{Method, StatusCode, header};
use jiff::Timestamp;
use serde::Deserialize;

use super::{
    plan::{IF_SOURCE_MATCHES, Plan},
    state::{self, ENCRYPTION, Replaced, Stamp, State},
    versions,
};
use crate::commands::scan::bucket::{Call, Object, Reply};

/// In bytes a second. The store gets time to copy at this rate, on top of `--timeout`.
const SLOWEST_COPY: u64 = 2 << 20;

pub enum Copied {
    /// With the copy's stamp, and what no copy in this store keeps.
    Intact(Stamp, Option<String>),
    /// The object is not of our writing, for this reason.
    Not(anyhow::Error),
    /// It may have been made, or may still be. That could not be seen, for this reason.
    Unknown(anyhow::Error),
    /// It lies on this version, which was written after the original.
    Covering(Stamp, String),
    /// It differs from the plan, in these properties.
    Faulty(Stamp, Vec<String>),
}

/// What a store says of a copy that it has made.
struct Receipt {
    etag: String,
    second: Option<i64>,
    version_id: Option<String>,
}

#[derive(Deserialize)]
enum Root {
    #[serde(rename_all = "PascalCase")]
    CopyObjectResult { e_tag: String, last_modified: Option<String> },
}

pub async fn copy(object: &Object, plan: &Plan) -> Copied {
    let answer = send(object, plan).await;
    let receipt = answer.as_ref().ok().and_then(Receipt::of);
    let is_conflict =
        answer.as_ref().is_ok_and(|reply| matches!(reply.head.status.as_u16(), 404 | 409 | 412));
    // Without a refusal from the store itself, it may still be at work. A gateway's 504 is none.
    let is_refused = answer
        .as_ref()
        .is_ok_and(|reply| reply.head.status.is_client_error() || reply.error().code.is_some());
    let failure = || match &answer {
        Ok(reply) => anyhow!("cannot copy it: {}", object.bucket.describe(reply)),
        Err(error) => anyhow!("the copy got no answer: {error:#}"),
    };

    let after = match State::read(object).await {
        Ok(after) => after,
        Err(error) if error.is::<Replaced>() && (is_conflict || receipt.is_some()) => {
            return Copied::Not(error);
        }
        Err(error) if receipt.is_some() => return Copied::Unknown(error.context("cannot check its copy")),
        Err(_) => return Copied::Unknown(failure()),
    };
    let stamp = after.start.stamp.clone();
    let differences = differences(plan, &after);
    if differences.is_empty() && (receipt.is_some() || may_be_copy(&plan.before.start.stamp, &after)) {
        return match versions::covered(object, &plan.before.start.stamp, &stamp).await {
            Some(version) => Copied::Covering(stamp, version),
            None => Copied::Intact(stamp, note(&plan.before, &after)),
        };
    }
    match receipt {
        Some(receipt) if receipt.is_for(&stamp) => Copied::Faulty(stamp, differences),
        _ if stamp != plan.before.start.stamp || is_conflict => Copied::Not(anyhow!(Replaced)),
        None if is_refused => Copied::Not(failure()),
        _ => Copied::Unknown(failure()),
    }
}

/// Whether `now` has the `ETag` that a copy of `original` would. One of an upload in parts, or of an encrypted
/// object, is no digest of the bytes.
pub fn may_be_copy(original: &Stamp, now: &State) -> bool {
    now.start.stamp.etag == original.etag || original.etag.contains('-') || now.kept.contains_key(ENCRYPTION)
}

async fn send(object: &Object, plan: &Plan) -> anyhow::Result<Reply> {
    let extra_time = Duration::from_secs(plan.before.size / SLOWEST_COPY);
    let call = |fields| Call { fields, extra_time, ..Call::new(Method::PUT, &object.key) };
    let mut fields = plan.fields.clone();
    let reply = object.bucket.send(call(fields.clone())).await?;
    // A store without conditional writes may refuse the field. The source is the same object.
    if reply.head.status == StatusCode::NOT_IMPLEMENTED
        && let Some(etag) = fields.remove(header::IF_MATCH)
    {
        fields.insert(IF_SOURCE_MATCHES, etag);
        return object.bucket.send(call(fields)).await;
    }
    Ok(reply)
}

/// The names of all in which `after` is not as planned.
fn differences(plan: &Plan, after: &State) -> Vec<String> {
    let before = &plan.before;
    let wholes = [
        ("labels", after.start.labels.fulfil(&plan.labels)),
        ("bytes", after.size == before.size && after.start.digest == before.start.digest),
        ("tags", after.tags == before.tags),
        ("ACL", after.acl == before.acl),
    ];
    let wholes = wholes.into_iter().filter(|(_, is_equal)| !is_equal).map(|(name, _)| name.to_owned());
    let changed = plan.kept.keys().filter(|name| after.kept.get(*name) != plan.kept.get(*name));
    let added = after.kept.keys().filter(|name| !plan.kept.contains_key(*name));
    wholes.chain(changed.chain(added).cloned()).collect()
}

fn note(before: &State, after: &State) -> Option<String> {
    if before.kept.contains_key(ENCRYPTION) != after.kept.contains_key(ENCRYPTION) {
        return Some("the store has encrypted it, as it does all that is written".to_owned());
    }
    let lost = before.checksum().filter(|algorithm| after.checksum().as_ref() != Some(algorithm))?;
    Some(format!("the store keeps no {lost} checksum for a copy"))
}

impl Receipt {
    fn of(reply: &Reply) -> Option<Self> {
        let Root::CopyObjectResult { e_tag, last_modified } =
            quick_xml::de::from_reader(&reply.body[..]).ok()?;
        let second = last_modified.and_then(|time| time.parse().ok()).map(Timestamp::as_second);
        Some(Self { etag: e_tag, second, version_id: state::version_id(&reply.head.headers) })
    }

    /// False if a later write has taken the copy's place.
    fn is_for(&self, stamp: &Stamp) -> bool {
        let modified = httpdate::parse_http_date(&stamp.last_modified).ok();
        let modified = modified.and_then(|time| Timestamp::try_from(time).ok()).map(Timestamp::as_second);
        self.etag.trim_matches('"') == stamp.etag.trim_matches('"')
            && (self.version_id.is_none() || self.version_id == stamp.version_id)
            && self.second.is_none_or(|second| modified <= Some(second))
    }
}
