//! Works out the copy that keeps all of an object's properties, or says why there is none.

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use jiff::Timestamp;
use serde::{Deserialize, de::IgnoredAny};
use tokio::sync::OnceCell;

use super::{
    acl::Acl,
    document::Document,
    state::{BUCKET_KEY, ENCRYPTION, Stamp, State},
};
use crate::commands::scan::{
    bucket::{Bucket, Call, Object},
    labels::{Labels, Text},
};

/// The most that one CopyObject takes.
const MAX_SIZE: u64 = 5 << 30;

/// A copy of one object onto itself.
pub struct Plan {
    pub before: State,
    pub labels: Labels,
    /// What [`State::kept`] must be afterwards.
    pub kept: BTreeMap<String, Text>,
    /// Those that give the copy its labels and properties, but for tags and a checksum.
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
        check_key(object, &before).await?;
        check_versioning(bucket, &before).await?;
        settings.check_lock(object, &before).await?;
        settings.check_owner(bucket, &before).await?;
        let mut kept = before.kept.clone();
        if !kept.contains_key(ENCRYPTION) {
            if before.is_at_amazon() {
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

/// A store, or a server in front of it, may tidy a path. The requests would then be about another object.
async fn check_key(object: &Object, state: &State) -> anyhow::Result<()> {
    let segments = || object.key.split(|byte| *byte == b'/');
    ensure!(
        !segments().any(|segment| matches!(segment, b"." | b"..")),
        "its key has a . or .. segment, so a request could reach another object"
    );
    let tidy = segments().filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join(&b'/');
    if tidy != object.key {
        let twin = object.bucket.send(Call::new(Method::HEAD, &tidy)).await?;
        ensure!(
            !twin.may_pass() && Stamp::of(&twin.head.headers).etag != state.start.stamp.etag,
            "its key has an empty segment, and the store gives the same object without it"
        );
    }
    Ok(())
}

/// Unless versioning is on, a write becomes the version `null`, and destroys an older one of that name.
async fn check_versioning(bucket: &Bucket, state: &State) -> anyhow::Result<()> {
    if state.start.stamp.version_id.is_none() {
        return Ok(());
    }
    let versioning = Document::read(bucket, b"", "?versioning").await?.allowed("the bucket's versioning")?;
    if let Some(Versioning::VersioningConfiguration { status, excluded_prefixes }) = versioning {
        ensure!(
            status.as_deref() != Some("Suspended") && excluded_prefixes.is_empty(),
            "a copy could destroy an older version while versioning is suspended or has excluded prefixes"
        );
    }
    Ok(())
}
