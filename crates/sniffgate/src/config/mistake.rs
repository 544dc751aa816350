//! Puts the TOML parser's errors in the operator's terms, going by where in the file they point.

use std::{error::Error, fmt, iter};

use serde::de::{self, DeserializeOwned, value::MapDeserializer};
use sniffgate_policy::UploadPolicy;
use toml::de::{DeTable, DeValue};
use tower_sniffgate::Policy;

use super::{
    file,
    value::{nearest, unknown},
};

/// The tables that may come more than once.
const REPEATED: [&str; 2] = ["listener", "route"];

type Names = &'static [&'static str];

/// Each table's dotted name, where it is in an operator's words, and its keys.
fn tables() -> [(&'static str, &'static str, Vec<&'static str>); 9] {
    [
        ("", "at the top of the file, above the first table", keys_of::<file::File>()),
        ("listener", "under [[listener]]", keys_of::<file::Listener>()),
        ("route", "under [[route]]", [keys_of::<file::Route>(), policy_keys()].concat()),
        ("route.s3", "in a route's s3 = { ... }", keys_of::<file::S3>()),
        ("route.links", "in a route's links = { ... }", keys_of::<file::Links>()),
        ("route.upload", "under [route.upload]", keys_of::<UploadPolicy>()),
        ("limits", "under [limits]", keys_of::<file::Limits>()),
        ("timeouts", "under [timeouts]", keys_of::<file::Timeouts>()),
        ("log", "under [log]", keys_of::<file::Log>()),
    ]
}

/// For a table that is not listed, the parser's message stands.
fn known_keys(table: &str) -> Option<Vec<&'static str>> {
    Some(tables().into_iter().find(|&(name, ..)| name == table)?.2)
}

/// For a `key` that is not among its table's `keys`. It may be another table's.
fn unknown_key(key: &str, keys: &[&str]) -> String {
    let is_its_table = |name: &&str| name.rsplit('.').next() == Some(key) && !key.is_empty();
    if let Some(name) = tables().into_iter().map(|(name, ..)| name).find(is_its_table) {
        let header = if REPEATED.contains(&name) { format!("[[{name}]]") } else { format!("[{name}]") };
        return format!("the table `{key}` is in the wrong place; write it as {header}");
    }
    let home = tables().into_iter().find(|(_, _, keys)| keys.contains(&key));
    match (home, nearest(key, keys)) {
        (Some((_, place, _)), None) => format!("the key `{key}` is in the wrong table; it belongs {place}"),
        (Some((_, place, _)), Some(near)) => {
            format!("unknown key `{key}`; did you mean `{near}`? If not, it belongs {place}")
        }
        (None, _) => unknown("key", key, keys.iter().copied()),
    }
}

/// For text that is not TOML. It adds the likely cause, if `line` shows one.
pub fn in_syntax(message: &str, line: &str) -> String {
    if line.contains(['“', '”', '‘', '’']) {
        format!("{message}; the line has typographic quotes, where TOML needs straight ones")
    } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        format!("{message}; the line has a no-break or wide space, where TOML needs a plain one")
    } else if line.contains('\\') {
        format!("{message}; put a Windows path in 'single quotes'")
    } else {
        message.to_owned()
    }
}

/// For valid TOML with a key or value at `offset` that is not allowed. It names the key.
pub fn in_setting(message: &str, document: &DeTable<'_>, offset: usize) -> String {
    let mut path = Vec::new();
    let (Some(value), Some(key)) = (find(document, offset, &mut path), path.pop()) else {
        return message.to_owned();
    };
    match known_keys(&path.join(".")) {
        Some(keys) if !keys.contains(&key) => unknown_key(key, &keys),
        _ if path.is_empty() && REPEATED.contains(&key) && value.is_table() => {
            format!("this table can repeat, so it needs double brackets: [[{key}]]")
        }
        _ if path == ["route"] && policy_keys().contains(&key) => {
            // serde names the values that a setting has, but does not guess which was meant.
            let guess = value.as_str().and_then(|given| {
                Some(unknown("value", given, expected::<Policy>(key, given)?.iter().copied()))
            });
            format!("{key}: {}", guess.as_deref().unwrap_or(message))
        }
        _ => format!("{key}: {message}"),
    }
}

/// The value of the innermost entry that covers `offset`. The keys that lead to it are added to `path`.
fn find<'a>(table: &'a DeTable<'a>, offset: usize, path: &mut Vec<&'a str>) -> Option<&'a DeValue<'a>> {
    for (key, value) in table {
        path.push(key.get_ref());
        // Keys come first, since a header such as `[a.b]` is also the span of the table `b`.
        if key.span().contains(&offset) {
            return Some(value.get_ref());
        }
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array);
        let mut tables = items.iter().filter_map(|item| item.get_ref().as_table());
        if let Some(inner) = tables.find_map(|table| find(table, offset, path)) {
            return Some(inner);
        }
        if iter::once(value).chain(items).any(|item| item.span().contains(&offset)) {
            return Some(value.get_ref());
        }
        path.pop();
    }
    None
}

/// The keys of a route that are its policy's.
pub fn policy_keys() -> Vec<&'static str> {
    keys_of::<Policy>()
}

/// The keys of a struct that denies unknown ones. serde lists them when it is given the empty key.
fn keys_of<T: DeserializeOwned>() -> Vec<&'static str> {
    expected::<T>("", "").unwrap_or_default().to_vec()
}

/// The names that `T` would take in the place of this `key`, or else of its `value`.
fn expected<T: DeserializeOwned>(key: &str, value: &str) -> Option<Names> {
    T::deserialize(MapDeserializer::<_, Expected>::new(iter::once((key, value)))).err()?.0
}

/// An error that keeps only serde's list of names.
#[derive(Debug)]
struct Expected(Option<Names>);

impl de::Error for Expected {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self(None)
    }

    fn unknown_field(_: &str, keys: Names) -> Self {
        Self(Some(keys))
    }

    fn unknown_variant(_: &str, values: Names) -> Self {
        Self(Some(values))
    }
}

impl Error for Expected {}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("unknown name")
    }
}
