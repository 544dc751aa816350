//! An upload policy in a settings file, under the names of the proxy's `[route.upload]`.

use std::{collections::BTreeMap, fmt, sync::Arc};

use bytesize::ByteSize;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sniffgate_engine::Named;

use super::{
    judge::AllowList,
    policy::UploadPolicy,
    rules::{FileRule, Protocol, Rules},
};

/// A misspelt key is an error, since it could let more through than was meant.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { allow = [\"image/*\"] }")]
struct Table {
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol: Option<Protocol>,
    #[serde(skip_serializing_if = "Option::is_none")]
    allow: Option<Allow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_size: Option<Size>,
    in_parts: bool,
    dry_run: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    fields: BTreeMap<String, FileRule>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { allow = [\"application/pdf\"] }")]
struct FieldTable {
    #[serde(skip_serializing_if = "Option::is_none")]
    allow: Option<Allow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_size: Option<Size>,
}

impl From<FieldTable> for FileRule {
    fn from(FieldTable { allow, max_size }: FieldTable) -> Self {
        Self { allow: allow.map(|allow| allow.0), max_size: max_size.map(|size| size.0) }
    }
}

impl From<&FileRule> for FieldTable {
    fn from(rule: &FileRule) -> Self {
        Self { allow: rule.allow.clone().map(Allow), max_size: rule.max_size.map(Size) }
    }
}

/// Reads a table with the keys `protocol`, `allow`, `max_size`, `in_parts`, `dry_run` and `fields`. A size is a
/// number of bytes, or text such as `"10MiB"`. A table that would check nothing is an error.
impl<'de> Deserialize<'de> for UploadPolicy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Table { protocol, allow, max_size, in_parts, dry_run, fields } =
            Table::deserialize(deserializer)?;
        let files = FieldTable { allow, max_size }.into();
        let rules = Rules { protocol, files, fields, in_parts, dry_run, ..Rules::default() };
        if rules.is_open() {
            return Err(de::Error::custom("the table checks nothing without `allow` or `max_size`"));
        }
        Ok(Self { rules: Arc::new(rules) })
    }
}

impl Serialize for UploadPolicy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Rules { protocol, files, fields, in_parts, dry_run, .. } = (*self.rules).clone();
        let FieldTable { allow, max_size } = (&files).into();
        Table { protocol, allow, max_size, in_parts, dry_run, fields }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for FileRule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        FieldTable::deserialize(deserializer).map(Self::from)
    }
}

impl Serialize for FileRule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        FieldTable::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Protocol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let unknown = || de::Error::custom(format_args!("a protocol is one of: {}", Self::NAMES.join(", ")));
        Self::from_name(&String::deserialize(deserializer)?).ok_or_else(unknown)
    }
}

impl Serialize for Protocol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

struct Allow(Arc<AllowList>);

impl<'de> Deserialize<'de> for Allow {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<Entry>::deserialize(deserializer)?;
        if entries.is_empty() {
            return Err(de::Error::custom("`allow` is empty; name a type such as \"image/*\""));
        }
        Ok(Self(Arc::new(entries.into_iter().map(|entry| entry.0).collect())))
    }
}

impl Serialize for Allow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.entries())
    }
}

/// It is checked as it is visited, so that an error points at its line.
struct Entry(&'static str);

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self(""))
    }
}

impl de::Visitor<'_> for Entry {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a type such as \"image/*\"")
    }

    fn visit_str<E: de::Error>(self, given: &str) -> Result<Self, E> {
        AllowList::entry(given).map(Self).map_err(E::custom)
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct Size(u64);

/// Zero is refused, since to other proxies it means no limit.
impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Bytes(u64),
            Text(String),
        }
        let size = Written::deserialize(deserializer).ok().and_then(|written| match written {
            Written::Bytes(bytes) => Some(bytes),
            Written::Text(text) => text.trim().parse::<ByteSize>().ok().map(|size| size.0),
        });
        let invalid = || de::Error::custom("expected a size such as \"10MiB\", of at least one byte");
        size.filter(|&size| size > 0).map(Self).ok_or_else(invalid)
    }
}
