//! Sends a planned copy, and finds out what came of it. The object itself tells, since an answer can be lost.

use anyhow::anyhow;
use http::header;
use jiff::Timestamp;
use serde::Deserialize;

use super::{
    outcome::Replaced,
    plan::Plan,
    state::{self, ENCRYPTION, Stamp, State},
    versions, write,
};
use crate::commands::scan::bucket::{Object, Reply};

pub enum Copied {
    /// With the copy's stamp, and what it could not keep.
    Intact(Stamp, Option<String>),
    /// The object is not of our writing, for this reason.
    Not(anyhow::Error),
    /// It may have been made, or may still be. That could not be seen, for this reason.
    Unknown(anyhow::Error),
    /// It lies on this version, which was written after the original, and could not be taken off it.
    Covering(Stamp, String),
    /// It differs from the plan, in these properties.
    Faulty(Stamp, Vec<String>),
}

/// What a store says of a copy that it has made.
struct Receipt {
    etag: String,
    /// The copy is no younger than this.
    second: Option<i64>,
    version_id: Option<String>,
}

/// The answer to a copy or to the last step of an upload in parts. That to a whole upload has no body.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ReceiptDocument {
    e_tag: Option<String>,
    last_modified: Option<String>,
}

pub async fn copy(object: &Object, plan: &Plan) -> Copied {
    let answer = match write::write(object, plan).await {
        Ok(answer) => answer,
        Err(cause) => return Copied::Not(cause),
    };
    let receipt = answer.as_ref().ok().and_then(Receipt::of);
    let is_conflict =
        answer.as_ref().is_ok_and(|reply| matches!(reply.head.status.as_u16(), 404 | 409 | 412));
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
    let original = &plan.before.start.stamp;
    let is_intact = differences.is_empty() && (receipt.is_some() || may_be_copy(original, &after));
    let version = match &receipt {
        Some(receipt) => receipt.version_id.clone(),
        None => stamp.version_id.clone().filter(|_| is_intact),
    };
    if let Some(version) = version
        && let Some(covered) = versions::covered(object, original, &version).await
    {
        // Only a receipt proves that the version is ours to delete.
        let is_withdrawn = receipt.is_some() && versions::withdraw(object, original, &version).await;
        return if is_withdrawn { uncovered(object, plan).await } else { Copied::Covering(stamp, covered) };
    }
    if is_intact {
        return Copied::Intact(stamp, note(&plan.before, &after));
    }
    match receipt {
        Some(receipt) if receipt.is_for(&stamp) => Copied::Faulty(stamp, differences),
        _ if stamp != *original || is_conflict => Copied::Not(anyhow!(Replaced)),
        None if answer.as_ref().is_ok_and(write::is_refusal) => Copied::Not(failure()),
        _ => Copied::Unknown(failure()),
    }
}

/// Judges what a withdrawn copy lay on: another's write, or an attempt of ours that the store carried out late.
async fn uncovered(object: &Object, plan: &Plan) -> Copied {
    let original = &plan.before.start.stamp;
    let now = match State::read(object).await {
        Ok(now) if differences(plan, &now).is_empty() && may_be_copy(original, &now) => now,
        Err(error) if !error.is::<Replaced>() => return Copied::Unknown(error.context("cannot check it")),
        _ => return Copied::Not(anyhow!(Replaced)),
    };
    let stamp = now.start.stamp.clone();
    if let Some(version) = &stamp.version_id
        && let Some(covered) = versions::covered(object, original, version).await
    {
        return Copied::Covering(stamp, covered);
    }
    Copied::Intact(stamp, note(&plan.before, &now))
}

/// Whether `now` has the `ETag` that a copy of `original` would. One of an upload in parts, or of an encrypted
/// object, is no digest of the bytes.
pub fn may_be_copy(original: &Stamp, now: &State) -> bool {
    let etag = &now.start.stamp.etag;
    *etag == original.etag
        || original.etag.contains('-')
        || etag.ends_with("-1\"")
        || now.kept.contains_key(ENCRYPTION)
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
    let (algorithm, _) = before.checksum()?;
    let is_lost = after.checksum().is_none_or(|(kept, _)| kept != algorithm);
    is_lost.then(|| format!("the store keeps no {} checksum for its copy", algorithm.to_uppercase()))
}

impl Receipt {
    fn of(reply: &Reply) -> Option<Self> {
        let document: ReceiptDocument = quick_xml::de::from_reader(&reply.body[..]).unwrap_or_default();
        let field = |name| reply.head.headers.get(name)?.to_str().ok();
        let in_field = field(header::ETAG).filter(|_| reply.body.is_empty()).map(str::to_owned);
        let etag = document.e_tag.or(in_field).filter(|_| write::is_done(reply))?;
        let written = document.last_modified.and_then(|time| time.parse().ok()).map(Timestamp::as_second);
        let second = written.or_else(|| second_of(field(header::DATE)?));
        Some(Self { etag, second, version_id: state::version_id(&reply.head.headers) })
    }

    /// False if a later write has taken the copy's place.
    fn is_for(&self, stamp: &Stamp) -> bool {
        self.etag.trim_matches('"') == stamp.etag.trim_matches('"')
            && (self.version_id.is_none() || self.version_id == stamp.version_id)
            && self.second.is_none_or(|second| second_of(&stamp.last_modified) <= Some(second))
    }
}

fn second_of(http_date: &str) -> Option<i64> {
    Timestamp::try_from(httpdate::parse_http_date(http_date).ok()?).ok().map(Timestamp::as_second)
}
