//! Reads what a store keeps beside an object or a bucket, such as `?acl`.

use anyhow::{Context, bail};
use http::Method;
use serde::de::DeserializeOwned;

use super::outcome::Replaced;
use crate::commands::scan::bucket::{Bucket, Call};

/// A store's answer to a request for a document.
#[derive(Clone)]
pub enum Document<T> {
    Found(T),
    /// There is none, or the store has no such thing.
    Absent,
    /// With the refusal, in words.
    Forbidden(String),
}

impl<T: DeserializeOwned> Document<T> {
    /// `T` is an enum whose variant is the root's name, so that no other document passes for an empty one.
    pub async fn read(bucket: &Bucket, key: &[u8], query: &str) -> anyhow::Result<Self> {
        let reply = bucket.send(Call { query, ..Call::new(Method::GET, key) }).await?;
        Ok(match (reply.head.status.as_u16(), reply.error().code.as_deref()) {
            (200, _) => {
                let document = quick_xml::de::from_reader(&reply.body[..]).ok();
                Self::Found(document.with_context(|| format!("the answer to {query} is not what S3 sends"))?)
            }
            (404, Some("NoSuchKey")) => bail!(Replaced),
            (404 | 405 | 501, _) | (400, Some("NotImplemented" | "AccessControlListNotSupported")) => {
                Self::Absent
            }
            (403, _) => Self::Forbidden(bucket.describe(&reply)),
            _ => bail!("cannot read {query}: {}", bucket.describe(&reply)),
        })
    }
}

impl<T> Document<T> {
    /// What cannot be read cannot be kept, so a refusal is an error. `what` names the document in it.
    pub fn allowed(self, what: &str) -> anyhow::Result<Option<T>> {
        match self {
            Self::Found(document) => Ok(Some(document)),
            Self::Absent => Ok(None),
            Self::Forbidden(refusal) => bail!("cannot read {what}: {refusal}"),
        }
    }
}
