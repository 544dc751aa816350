//! The requests that write an object's copy, on condition that nobody else has written it since it was read.
//!
//! MinIO is never sent a `CopyObject`. It checks that request's conditions before it locks the object, so it
//! overwrites an upload that is just being stored. With compression on, it also ruins an object whose type
//! changes in one. The `If-Match` of an upload, whole or in parts, it checks under the lock.

use std::{mem, time::Duration};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::{
    outcome::Replaced,
    plan::Plan,
    state::{ENCRYPTION, Stamp, State},
};
use crate::{
    commands::scan::bucket::{Call, Object, Reply},
    s3::encode_path,
};

/// How many bytes of objects all jobs together hold in memory.
const MAX_HELD: u32 = 64 << 20;
static HELD: Semaphore = Semaphore::const_new(MAX_HELD as usize);

/// In bytes a second. An object gets time to be copied or to travel at this rate, on top of `--timeout`.
const SLOWEST: u64 = 256 << 10;

/// Before each further attempt. Writes meet `SlowDown` sooner than reads, and haste only adds to the load.
const PAUSES: [Duration; 4] =
    [Duration::from_millis(200), Duration::from_millis(600), Duration::from_secs(2), Duration::from_secs(4)];

const IF_SOURCE_MATCHES: &str = "x-amz-copy-source-if-match";

/// MinIO unpacks a whole upload that has this metadata into other objects.
const UNPACK: &str = "x-amz-meta-snowball-auto-extract";

/// The answer to the request that makes the copy, or why none came.
pub type Answer = anyhow::Result<Reply>;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Upload {
    upload_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Part {
    e_tag: String,
}

/// After an error, the object is sure not to have been written.
pub async fn write(object: &Object, plan: &Plan) -> anyhow::Result<Answer> {
    let writer = Writer { object, plan, before: &plan.before };
    if !plan.before.is_at_minio() {
        return writer.copy().await;
    }
    let can_upload = plan.before.size <= MAX_HELD.into() && !plan.kept.contains_key(UNPACK);
    if can_upload && let Some(digest) = digest_field(&plan.before) {
        match writer.upload(digest).await? {
            // The download was damaged, or the `ETag` only looks like an MD5.
            Ok(reply) if reply.error().code.as_deref() == Some("BadDigest") => {}
            answer => return Ok(answer),
        }
    }
    writer.copy_as_part().await
}

/// The field by which the store refuses any other bytes than the object's. Without one, they must not travel.
fn digest_field(state: &State) -> Option<(HeaderName, HeaderValue)> {
    // A checksum or an `ETag` with a `-` is made of those of parts.
    if let Some((algorithm, value)) = state.checksum().filter(|(_, value)| !value.contains('-')) {
        return Some((format!("x-amz-checksum-{algorithm}").parse().ok()?, value.parse().ok()?));
    }
    let etag = state.start.stamp.etag.trim_matches('"');
    let may_be_md5 = etag.len() == 32 && state.field(ENCRYPTION) != Some("aws:kms");
    let md5 = u128::from_str_radix(etag, 16).ok().filter(|_| may_be_md5)?;
    Some((HeaderName::from_static("content-md5"), BASE64_STANDARD.encode(md5.to_be_bytes()).parse().ok()?))
}

struct Writer<'a> {
    object: &'a Object,
    plan: &'a Plan,
    before: &'a State,
}

impl Writer<'_> {
    /// Tags are left to the store, which copies them as they are at that moment.
    async fn copy(&self) -> anyhow::Result<Answer> {
        let mut fields = self.source()?;
        fields.extend(self.plan.fields.clone());
        fields.insert("x-amz-metadata-directive", HeaderValue::from_static("REPLACE"));
        if let Some((algorithm, _)) = self.before.checksum() {
            fields.insert("x-amz-checksum-algorithm", algorithm.to_uppercase().try_into()?);
        }
        let mut on_target = fields.clone();
        on_target.insert(header::IF_MATCH, self.etag()?);
        // Amazon would ignore the source's time if its `ETag` matched.
        if self.before.is_at_amazon() {
            on_target.remove(IF_SOURCE_MATCHES);
        }
        match self.send(Method::PUT, "", on_target, Bytes::new()).await? {
            // A store without conditional writes may refuse `If-Match`.
            Ok(reply) if reply.head.status == StatusCode::NOT_IMPLEMENTED => {
                self.send(Method::PUT, "", fields, Bytes::new()).await
            }
            answer => Ok(answer),
        }
    }

    /// Downloads the bytes and sends them back, which keeps their `ETag` and checksum.
    async fn upload(&self, digest: (HeaderName, HeaderValue)) -> anyhow::Result<Answer> {
        let size = self.before.size;
        let _room = HELD.acquire_many(size.try_into()?).await?;
        let mut call = Call { limit: size.try_into()?, ..self.call(Method::GET) };
        // Else a proxy in front may ask for gzip itself, and undo the object's own coding.
        call.fields.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        let reply = self.object.bucket.send(call).await.context("cannot download it")?;
        ensure!(reply.head.status != StatusCode::NOT_FOUND, Replaced);
        let Reply { head, body, is_cut } = self.object.bucket.successful(reply)?;
        ensure!(Stamp::of(&head.headers) == self.before.start.stamp, Replaced);
        ensure!(!is_cut && body.len() as u64 == size, "its download is not of the size that the store gave");

        let mut fields = self.fields_with_tags()?;
        fields.extend([(header::IF_MATCH, self.etag()?), digest]);
        self.send(Method::PUT, "", fields, body.into()).await
    }

    /// Makes an upload in parts, whose only part the store copies from the object.
    async fn copy_as_part(&self) -> anyhow::Result<Answer> {
        let reply = self.send(Method::POST, "?uploads", self.fields_with_tags()?, Bytes::new()).await??;
        let Upload { upload_id } = self.read(reply).context("cannot begin its copy")?;
        let query = format!("?uploadId={}", encode_path(upload_id.as_bytes()));
        let answer = async {
            let of_part = format!("{query}&partNumber=1");
            let reply = self.send(Method::PUT, &of_part, self.source()?, Bytes::new()).await??;
            let Part { e_tag } = self.read(reply).context("cannot copy it")?;
            let part = format!("<PartNumber>1</PartNumber><ETag>{}</ETag>", quick_xml::escape::escape(e_tag));
            let list = format!("<CompleteMultipartUpload><Part>{part}</Part></CompleteMultipartUpload>");
            let condition = HeaderMap::from_iter([(header::IF_MATCH, self.etag()?)]);
            self.send(Method::POST, &query, condition, list.into()).await
        };
        let answer = answer.await;
        if !matches!(&answer, Ok(Ok(reply)) if is_done(reply)) {
            // Should this fail too, MinIO drops the part after a day.
            let _ = self.object.bucket.send(Call { query: &query, ..self.call(Method::DELETE) }).await;
        }
        answer
    }

    /// Tries again after a passing failure, while the object is as it was.
    ///
    /// An attempt with an unknown outcome may still be carried out, so only a success takes its answer's place.
    async fn send(
        &self,
        method: Method,
        query: &str,
        fields: HeaderMap,
        body: Bytes,
    ) -> anyhow::Result<Answer> {
        let attempt = || {
            let call =
                Call { query, fields: fields.clone(), body: body.clone(), ..self.call(method.clone()) };
            self.object.bucket.send(call)
        };
        // An upload's only condition is the `ETag`, which the same bytes with other metadata would meet.
        if self.before.is_at_minio() {
            self.before.confirm(self.object).await?;
        }
        let mut answer = attempt().await;
        let mut unknown = None;
        for pause in PAUSES {
            let is_final = |reply: &Reply| is_done(reply) || !(reply.may_pass() || reply.head.status == 200);
            if answer.as_ref().is_ok_and(is_final) {
                break;
            }
            tokio::time::sleep(pause).await;
            if self.before.confirm(self.object).await.is_err() {
                break;
            }
            let earlier = mem::replace(&mut answer, attempt().await);
            if !earlier.as_ref().is_ok_and(is_refusal) {
                unknown = Some(earlier);
            }
        }
        Ok(if answer.as_ref().is_ok_and(is_done) { answer } else { unknown.unwrap_or(answer) })
    }

    fn call(&self, method: Method) -> Call<'_> {
        let extra_time = Duration::from_secs(self.before.size / SLOWEST);
        Call { extra_time, ..Call::new(method, &self.object.key) }
    }

    fn read<T: serde::de::DeserializeOwned>(&self, reply: Reply) -> anyhow::Result<T> {
        ensure!(is_done(&reply), self.object.bucket.describe(&reply));
        quick_xml::de::from_reader(&reply.body[..]).ok().context("the answer is not what S3 sends")
    }

    fn etag(&self) -> anyhow::Result<HeaderValue> {
        Ok(self.before.start.stamp.etag.parse()?)
    }

    /// The `ETag` shows other bytes, and the time shows the same bytes with other metadata.
    fn source(&self) -> anyhow::Result<HeaderMap> {
        let path = format!("/{}/{}", self.object.bucket.name, encode_path(&self.object.key));
        let mut fields = HeaderMap::new();
        fields.insert("x-amz-copy-source", path.try_into()?);
        fields.insert(IF_SOURCE_MATCHES, self.etag()?);
        fields
            .insert("x-amz-copy-source-if-unmodified-since", self.before.start.stamp.last_modified.parse()?);
        Ok(fields)
    }

    fn fields_with_tags(&self) -> anyhow::Result<HeaderMap> {
        let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let tags = self.before.tags.iter().map(|tag| format!("{}={}", encode(&tag.key), encode(&tag.value)));
        let tags = tags.collect::<Vec<_>>().join("&");
        let mut fields = self.plan.fields.clone();
        if !tags.is_empty() {
            fields.insert("x-amz-tagging", tags.try_into()?);
        }
        Ok(fields)
    }
}

/// A store may send the status of a copy before it knows the outcome.
pub fn is_done(reply: &Reply) -> bool {
    reply.head.status.is_success() && reply.error().code.is_none()
}

/// Whether the store itself has said no. After a gateway's 504, it may still be at work.
pub fn is_refusal(reply: &Reply) -> bool {
    reply.head.status.is_client_error() || reply.error().code.is_some()
}
