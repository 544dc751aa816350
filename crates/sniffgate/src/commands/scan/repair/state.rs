//! All that a store shows of an object: which write made it, its labels, and what a copy must keep.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use aws_lc_rs::digest;
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use serde::{Deserialize, Serialize};
use sniffgate_engine::Window;

use super::{acl::Acl, document::Document, outcome::Replaced};
use crate::{
    commands::scan::{
        bucket::{Call, Object},
        labels::{Labels, Text},
    },
    inspect::ResponseSample,
};

pub const ENCRYPTION: &str = "x-amz-server-side-encryption";
pub const BUCKET_KEY: &str = "x-amz-server-side-encryption-bucket-key-enabled";

/// The fields that a store sends with an object, and takes under the same name for a copy. So are metadata.
const KEPT: [&str; 10] = [
    "cache-control",
    "content-encoding",
    "content-language",
    "expires",
    "x-amz-storage-class",
    "x-amz-website-redirect-location",
    ENCRYPTION,
    "x-amz-server-side-encryption-aws-kms-key-id",
    "x-amz-server-side-encryption-context",
    BUCKET_KEY,
];

pub struct State {
    pub start: Start,
    pub size: u64,
    pub kept: BTreeMap<String, Text>,
    pub tags: BTreeSet<Tag>,
    pub acl: Option<Acl>,
    /// The whole answer to a HEAD.
    pub headers: HeaderMap,
}

/// What a GET of an object's first bytes shows.
#[derive(Clone, PartialEq, Eq)]
pub struct Start {
    pub stamp: Stamp,
    pub labels: Labels,
    /// The SHA-256 of the first 8 KiB. An `ETag` cannot stand for the bytes, since a copy may get another.
    pub digest: String,
}

/// Tells one write of a key from another, as far as a store shows that.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub etag: String,
    pub last_modified: String,
    pub version_id: Option<String>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "PascalCase")]
pub struct Tag {
    pub key: String,
    #[serde(default)]
    pub value: String,
}

#[derive(Deserialize)]
enum Tags {
    #[serde(rename_all = "PascalCase")]
    Tagging {
        #[serde(default)]
        tag_set: TagSet,
    },
}

#[derive(Default, Deserialize)]
struct TagSet {
    #[serde(default, rename = "Tag")]
    tags: BTreeSet<Tag>,
}

impl State {
    pub async fn read(object: &Object) -> anyhow::Result<Self> {
        let headers = head(object).await?;
        Self::of(object, Start::read(object).await?, headers).await
    }

    /// Reads the rest of the object that had this `start`, in order to copy it.
    ///
    /// `Last-Modified` counts whole seconds, so a copy's condition misses another write in the same one. If that
    /// second is still running on the store's clock, this waits for its end.
    pub async fn read_settled(object: &Object, start: Start) -> anyhow::Result<Self> {
        let mut headers = head(object).await?;
        for _ in 0..5 {
            let time = |name| httpdate::parse_http_date(headers.get(name)?.to_str().ok()?).ok();
            if time(header::DATE) > time(header::LAST_MODIFIED) {
                break;
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
            headers = head(object).await?;
        }
        Self::of(object, start, headers).await
    }

    async fn of(object: &Object, start: Start, headers: HeaderMap) -> anyhow::Result<Self> {
        ensure!(start.stamp == Stamp::of(&headers) && start.labels == Labels::of(&headers), Replaced);
        let size = text(&headers, "content-length").and_then(|length| length.parse().ok());
        let size = size.context("the store does not tell its size")?;
        let kept = headers.keys().filter_map(|name| kept_field(&headers, name)).collect();
        let tags = tags(object).await?;
        let acl = Acl::read(&object.bucket, &object.key).await?;
        Ok(Self { start, size, kept, tags, acl, headers })
    }

    /// An error if the object has been written or tagged since.
    pub async fn confirm(&self, object: &Object) -> anyhow::Result<()> {
        let tags = tags(object).await?;
        ensure!(Stamp::of(&head(object).await?) == self.start.stamp, Replaced);
        ensure!(tags == self.tags, "its tags were changed meanwhile");
        Ok(())
    }

    pub fn is_at_amazon(&self) -> bool {
        self.field("server") == Some("AmazonS3")
    }

    /// A server in front may hide MinIO's name, but not the list that it makes up.
    pub fn is_at_minio(&self) -> bool {
        self.field("server").is_some_and(|name| name.starts_with("MinIO"))
            || self.acl.as_ref().is_some_and(|acl| acl.owner.is_empty())
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        text(&self.headers, name)
    }

    /// The algorithm of its checksum, in lower case, and the value.
    pub fn checksum(&self) -> Option<(&str, &str)> {
        let mut checksums = self.headers.iter().filter_map(|(name, value)| {
            Some((name.as_str().strip_prefix("x-amz-checksum-")?, value.to_str().ok()?))
        });
        checksums.find(|(suffix, _)| !matches!(*suffix, "type" | "mode" | "algorithm"))
    }
}

impl Start {
    pub async fn read(object: &Object) -> anyhow::Result<Self> {
        object.read_until(|response| Ok(Self::of(response))).await
    }

    pub fn of(response: &ResponseSample) -> Self {
        let headers = response.headers();
        let first = &response.body[..response.body.len().min(Window::MAX.get())];
        let digest = BASE64_STANDARD.encode(digest::digest(&digest::SHA256, first));
        Self { stamp: Stamp::of(&headers), labels: Labels::of(&headers), digest }
    }
}

impl Stamp {
    pub fn of(headers: &HeaderMap) -> Self {
        Self {
            etag: text(headers, "etag").unwrap_or_default().to_owned(),
            last_modified: text(headers, "last-modified").unwrap_or_default().to_owned(),
            version_id: version_id(headers),
        }
    }
}

/// `None` also for the version `null`, which an object has that was written without versioning.
pub fn version_id(headers: &HeaderMap) -> Option<String> {
    text(headers, "x-amz-version-id").filter(|id| !matches!(*id, "" | "null")).map(str::to_owned)
}

async fn head(object: &Object) -> anyhow::Result<HeaderMap> {
    let mut call = Call::new(Method::HEAD, &object.key);
    call.fields.insert("x-amz-checksum-mode", HeaderValue::from_static("ENABLED"));
    let reply = object.bucket.send(call).await?;
    if reply.head.status == StatusCode::NOT_FOUND {
        bail!(Replaced);
    }
    Ok(object.bucket.successful(reply)?.head.headers)
}

async fn tags(object: &Object) -> anyhow::Result<BTreeSet<Tag>> {
    let tags = Document::read(&object.bucket, &object.key, "?tagging").await?.allowed("its tags")?;
    Ok(tags.map(|Tags::Tagging { tag_set }| tag_set.tags).unwrap_or_default())
}

pub fn is_metadata(name: &str) -> bool {
    name.starts_with("x-amz-meta-") || name.starts_with("x-minio-meta-")
}

/// Leaves out a value that says the same as no field.
fn kept_field(headers: &HeaderMap, name: &HeaderName) -> Option<(String, Text)> {
    let (value, name) = (Text::of_field(headers, name)?, name.as_str());
    let is_default = matches!(
        (name, value.as_bytes()),
        (_, b"") | (BUCKET_KEY, b"false") | ("x-amz-storage-class", b"STANDARD")
    );
    (is_metadata(name) || (KEPT.contains(&name) && !is_default)).then(|| (name.to_owned(), value))
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
