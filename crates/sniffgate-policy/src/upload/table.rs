//! How upload rules are written in a file, such as the proxy's `[route.upload]`.

use std::sync::Arc;

use bytesize::ByteSize;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{
    judge::AllowList,
    policy::UploadPolicy,
    rules::{Protocol, Rules, Size},
};
use crate::settings::written::{Written, serde_as_written};

/// Reads a table with the keys `protocol`, `allow`, `max_size`, `in_parts`, `dry_run` and `fields`. A size is a
/// number of bytes, or text such as `"10MiB"`. A table that would check nothing is an error.
impl<'de> Deserialize<'de> for UploadPolicy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rules = Rules::deserialize(deserializer)?;
        if rules.is_open() {
            return Err(Error::custom("the table checks nothing without `allow` or `max_size`"));
        }
        Ok(Self { rules: Arc::new(rules) })
    }
}

impl Serialize for UploadPolicy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rules.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AllowList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::deserialize(deserializer)?;
        if entries.is_empty() {
            return Err(Error::custom("`allow` is empty; name a type such as \"image/*\""));
        }
        Ok(entries.into_iter().map(|Entry(entry)| entry).collect())
    }
}

impl Serialize for AllowList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.entries())
    }
}

struct Entry(&'static str);

impl Written for Entry {
    fn read<E: Error>(text: &str) -> Result<Self, E> {
        AllowList::entry(text).map(Self).map_err(E::custom)
    }

    fn write(&self) -> impl Serialize {
        self.0
    }
}

impl Written for Size {
    /// Zero is refused, since to other proxies it means no limit.
    fn read<E: Error>(text: &str) -> Result<Self, E> {
        let size = text.parse().ok().map(|ByteSize(bytes)| Self(bytes)).filter(|size| size.0 > 0);
        size.ok_or_else(|| E::custom("expected a size such as \"10MiB\", of at least one byte"))
    }

    fn write(&self) -> impl Serialize {
        self.0
    }
}

impl Written for Protocol {
    fn read<E: Error>(text: &str) -> Result<Self, E> {
        text.parse().map_err(E::custom)
    }

    fn write(&self) -> impl Serialize {
        self.name()
    }
}

serde_as_written!(Protocol, Entry, Size);
