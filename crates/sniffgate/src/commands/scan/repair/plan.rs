//! Works out the copy that keeps all of an object's properties, or says why there is none.

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};
use tokio::sync::OnceCell;

use super::{
    acl::Acl,
    document::Document,
    state::{BUCKET_KEY, ENCRYPTION, State},
};
use crate::{
    commands::scan::{
        bucket::{Bucket, Call, Object},
        labels::{Labels, Text},
    },
    s3::encode_path,
};

/// The most that one CopyObject takes.
const MAX_SIZE: u64 = 5 << 30;

/// MinIO compresses no upload of this size or less.
const MINIO_NEVER_COMPRESSES: u64 = 4096;

pub const IF_SOURCE_MATCHES: &str = "x-amz-copy-source-if-match";

/// A copy of one object onto itself.
pub struct Plan {
    pub before: State,
    pub labels: Labels,
    /// What [`State::kept`] must be afterwards.
    pub kept: BTreeMap<String, Text>,
    /// Those of the request.
    pub fields: HeaderMap,
}

/// What a bucket does to each object that is written to it. Each is read once, when it is first needed.
#[derive(Default)]
pub struct BucketSettings {
    acl: OnceCell<Option<Acl>>,
    lock: OnceCell<Document<Lock>>,
    encryption: OnceCell<Document<Encryption>>,
}

#[derive(Clone, Deserialize)]
enum Lock {
    #[serde(rename_all = "PascalCase")]
    ObjectLockConfiguration { object_lock_enabled: Option<String>, rule: Option<IgnoredAny> },
}

#[derive(Clone, Deserialize)]
enum Encryption {
    #[serde(rename_all = "PascalCase")]
    ServerSideEncryptionConfiguration { rule: Option<IgnoredAny> },
}

#[derive(Deserialize)]
enum Versioning {
    #[serde(rename_all = "PascalCase")]
    VersioningConfiguration {
        status: Option<String>,
        #[serde(default)]
        excluded_prefixes: Vec<IgnoredAny>,
    },
}

impl Plan {
    /// An error is the reason to leave the object alone.
    pub async fn new(
        object: &Object,
        before: State,
        labels: Labels,
        settings: &BucketSettings,
    ) -> anyhow::Result<Self> {
        let bucket = &*object.bucket;
        check_object(&before)?;
        settings.check_lock(object, &before).await?;
        settings.check_owner(bucket, &before).await?;
        let mut kept = before.kept.clone();
        if !kept.contains_key(ENCRYPTION) {
            if is_at_amazon(&before) {
                // It encrypts all that is written. Unlike a KMS key, which may be the bucket's default, this
                // kind keeps no reader out.
                kept.insert(ENCRYPTION.to_owned(), b"AES256"[..].into());
            } else {
                settings.check_no_encryption(bucket).await?;
            }
        }

        let mut fields = HeaderMap::new();
        let mut set = |name: &str, value: &[u8]| {
            fields.try_insert(HeaderName::try_from(name)?, HeaderValue::from_bytes(value)?)?;
            anyhow::Ok(())
        };
        let version = if needs_rewrite(bucket, &before).await? { "?versionId=null" } else { "" };
        set(
            "x-amz-copy-source",
            format!("/{}/{}{version}", bucket.name, encode_path(&object.key)).as_bytes(),
        )?;
        // Tags are left to the store, which copies them as they are at that moment.
        set("x-amz-metadata-directive", b"REPLACE")?;
        for (name, value) in labels.fields() {
            set(name.as_str(), value.as_bytes())?;
        }
        if before.field(ENCRYPTION) == Some("aws:kms") {
            // Else the bucket's default would apply. An object that has a bucket key overrides this below.
            set(BUCKET_KEY, b"false")?;
        }
        for (name, value) in &kept {
            set(name, value.as_bytes())?;
        }
        for (name, grantees) in before.acl.as_ref().map(Acl::fields).transpose()?.unwrap_or_default() {
            set(name, grantees.as_bytes())?;
        }
        if let Some(algorithm) = before.checksum() {
            set("x-amz-checksum-algorithm", algorithm.as_bytes())?;
        }

        // The `ETag` shows other bytes, and the time shows the same bytes with other metadata.
        let stamp = &before.start.stamp;
        set(header::IF_MATCH.as_str(), stamp.etag.as_bytes())?;
        set("x-amz-copy-source-if-unmodified-since", stamp.last_modified.as_bytes())?;
        // MinIO ignores `If-Match` on a copy. Amazon heeds it, and would ignore the time if this matched.
        if !is_at_amazon(&before) {
            set(IF_SOURCE_MATCHES, stamp.etag.as_bytes())?;
        }
        Ok(Self { before, labels, kept, fields })
    }
}

/// The obstacles that the object's own fields show.
fn check_object(state: &State) -> anyhow::Result<()> {
    let has = |name| state.headers.contains_key(name);
    let stamp = &state.start.stamp;
    ensure!(!has("sniff-status"), "it came through a guard; give the store's own address in --endpoint");
    ensure!(
        !stamp.etag.is_empty() && !stamp.last_modified.is_empty(),
        "it has no ETag or no Last-Modified, so a copy could overwrite a newer upload"
    );
    ensure!(state.size <= MAX_SIZE, "it is larger than the 5 GiB that one copy takes");
    let is_archived = matches!(state.field("x-amz-storage-class"), Some("GLACIER" | "DEEP_ARCHIVE"));
    ensure!(!(is_archived || has("x-amz-archive-status") || has("x-amz-restore")), "it is archived");
    ensure!(!has("x-amz-missing-meta"), "it has metadata that the store cannot send");
    ensure!(
        !state.field("content-encoding").is_some_and(|coding| coding.contains("aws-chunked")),
        "its Content-Encoding names aws-chunked, which a store drops from a copy"
    );
    let holds = ["x-amz-object-lock-legal-hold", "x-amz-object-lock-event-hold"];
    ensure!(!holds.iter().any(|hold| state.field(hold) == Some("ON")), "it is under a hold");
    if let Some(until) = state.field("x-amz-object-lock-retain-until-date") {
        ensure!(
            until.parse().is_ok_and(|until: Timestamp| until < Timestamp::now()),
            "it is locked until {until}"
        );
    }
    Ok(())
}

impl BucketSettings {
    async fn check_lock(&self, object: &Object, state: &State) -> anyhow::Result<()> {
        let lock = self.lock.get_or_try_init(|| Document::read(&object.bucket, b"", "?object-lock")).await?;
        // A bucket that can lock has versions.
        if matches!(lock, Document::Forbidden(_)) && !state.headers.contains_key("x-amz-version-id") {
            return Ok(());
        }
        let Some(Lock::ObjectLockConfiguration { object_lock_enabled: Some(_), rule }) =
            lock.clone().allowed("the bucket's object lock settings")?
        else {
            return Ok(());
        };
        ensure!(rule.is_none(), "the bucket's default retention would lock a copy");
        // A HEAD shows no lock to those who may not read it.
        for (query, what) in [("?retention", "its retention"), ("?legal-hold", "its legal hold")] {
            let call = Call::new(Method::GET, &object.key);
            let reply = object.bucket.send(Call { query, ..call }).await?;
            // For none, MinIO answers 400 and Amazon 404.
            let is_readable = matches!(reply.head.status.as_u16(), 200 | 400 | 404);
            ensure!(is_readable, "cannot read {what}: {}", object.bucket.describe(&reply));
        }
        Ok(())
    }

    /// A copy belongs to whoever makes it, who is taken to be the bucket's owner.
    async fn check_owner(&self, bucket: &Bucket, state: &State) -> anyhow::Result<()> {
        let Some(acl) = state.acl.as_ref().filter(|acl| !acl.owner.is_empty()) else { return Ok(()) };
        let of_bucket = self.acl.get_or_try_init(|| Acl::read(bucket, b"")).await?;
        ensure!(
            of_bucket.as_ref().is_none_or(|of_bucket| of_bucket.owner == acl.owner),
            "it belongs to another account than the bucket, and a copy would not"
        );
        Ok(())
    }

    async fn check_no_encryption(&self, bucket: &Bucket) -> anyhow::Result<()> {
        let default = self.encryption.get_or_try_init(|| Document::read(bucket, b"", "?encryption")).await?;
        if let Some(Encryption::ServerSideEncryptionConfiguration { rule: Some(_) }) =
            default.clone().allowed("the bucket's default encryption")?
        {
            bail!("it is not encrypted, and the bucket would encrypt a copy");
        }
        Ok(())
    }
}

/// Whether the source must be named as the version `null`, which makes MinIO write the bytes anew.
///
/// Where it adds no version, MinIO replaces only an object's metadata. If it compresses by type, it then
/// marks the old bytes as compressed or not by their new type, and they can no longer be read. Whether it does
/// so is not shown to clients.
async fn needs_rewrite(bucket: &Bucket, state: &State) -> anyhow::Result<bool> {
    // A server in front may hide MinIO's name, but not the list that it makes up.
    let is_minio = state.field("server").is_some_and(|name| name.starts_with("MinIO"))
        || state.acl.as_ref().is_some_and(|acl| acl.owner.is_empty());
    let is_at_risk = state.size > MINIO_NEVER_COMPRESSES || state.headers.contains_key("x-minio-compressed");
    if !(is_minio && is_at_risk) {
        return Ok(false);
    }
    // It is read each time: once there are versions, `null` may be an old one that still meets the conditions.
    let versioning = Document::read(bucket, b"", "?versioning").await?.allowed("the bucket's versioning")?;
    let Some(Versioning::VersioningConfiguration { status, excluded_prefixes }) = versioning else {
        return Ok(false);
    };
    let has_version = state.start.stamp.version_id.is_some();
    match status.as_deref() {
        Some("Enabled") if excluded_prefixes.is_empty() => Ok(false),
        None | Some("" | "Suspended") if !has_version => Ok(true),
        _ => bail!("MinIO can damage it in a copy while versioning is suspended or has excluded prefixes"),
    }
}

fn is_at_amazon(state: &State) -> bool {
    state.field("server") == Some("AmazonS3")
}
