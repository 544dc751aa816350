//! Parses the single values that flags and files share, such as sizes, times, addresses and names.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs},
    path::Path,
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use bytesize::ByteSize;
use ipnet::IpNet;
use serde::{Deserialize, Deserializer, de::Error as _};
use sniffgate_engine::{Named, named_enum};
use sniffgate_transport::net::{Endpoint, InvalidEndpoint};
use toml::Value;

use crate::telemetry::{LogFormat, LogLevel};

named_enum! {
    /// Whose `Host` the origin sees.
    pub enum HostHeader {
        Client = "client",
        Upstream = "upstream",
    }
}

/// The message for a name that is none of `names`.
pub fn unknown<'a>(what: &str, given: &str, names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.collect();
    let guess = nearest(given, &names).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
    format!("unknown {what} `{given}`{guess} (one of: {})", names.join(", "))
}

/// The name that `given` is a slip for, if any is that close: a typo or two, or a shorter or longer form.
pub fn nearest<'a>(given: &str, names: &[&'a str]) -> Option<&'a str> {
    let given = given.trim().to_lowercase();
    let typos = |name: &str| strsim::osa_distance(&given, name);
    let is_close = |name: &&str| {
        let shorter = given.len().min(name.len());
        typos(name) <= shorter / 3 || (shorter >= 4 && (name.contains(&given) || given.contains(name)))
    };
    names.iter().copied().filter(is_close).min_by_key(|name| typos(name))
}

/// `IP:PORT`, `NAME:PORT`, or a bare port, which means loopback.
pub fn address(text: &str) -> anyhow::Result<SocketAddr> {
    let text = text.trim();
    if let Some(port) = bare_port(text) {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    // For `localhost`, the address that most clients try.
    let resolved = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    resolved.context("expected an address and a port, such as 127.0.0.1:8080, or a port alone")
}

/// An origin's address.
pub fn upstream(text: &str) -> anyhow::Result<Endpoint> {
    const PATH: &str = "this is a path, not a server; to serve a directory, give --root or `root`";
    let text = text.trim();
    ensure!(!text.starts_with(['/', '.', '~']) && !text.starts_with("file://"), PATH);
    text.parse().map_err(|error: InvalidEndpoint| match bare_port(text) {
        Some(port) => anyhow!("an origin needs a host too, such as 127.0.0.1:{port}"),
        None if text.starts_with("s3://") => {
            anyhow!(
                "give the store's http:// or https:// address, and the bucket as a route's `upstream_path`"
            )
        }
        None if Path::new(text).is_dir() => anyhow!(PATH),
        None if error == InvalidEndpoint::HasPath => {
            anyhow!("{error}; to serve what is below a path, set a route's `upstream_path`")
        }
        None => error.into(),
    })
}

/// `PORT` or `:PORT`.
fn bare_port(text: &str) -> Option<u16> {
    text.strip_prefix(':').unwrap_or(text).parse().ok()
}

/// A value in the file. What is wrong with it is reported at its line.
#[derive(Clone, Copy)]
pub struct Setting<T>(pub T);

pub trait FromToml: Sized {
    fn from_toml(value: &Value) -> anyhow::Result<Self>;
}

impl<'de, T: FromToml> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::from_toml(&Value::deserialize(deserializer)?).map(Self).map_err(D::Error::custom)
    }
}

/// For `deserialize_with`.
pub fn setting<'de, D: Deserializer<'de>, T: FromToml>(deserializer: D) -> Result<T, D::Error> {
    Setting::deserialize(deserializer).map(|Setting(value)| value)
}

/// A string, or a number as its digits.
fn text(value: &Value) -> anyhow::Result<String> {
    match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Integer(number) => Ok(number.to_string()),
        other => Err(anyhow!("expected a string or a whole number, not this {}", other.type_str())),
    }
}

macro_rules! from_toml_by_name {
    ($($type:ty),+) => {$(
        impl FromToml for $type {
            fn from_toml(value: &Value) -> anyhow::Result<Self> {
                let given = text(value)?;
                Self::from_name(&given).with_context(|| unknown("value", &given, Self::NAMES.iter().copied()))
            }
        }
    )+};
}
from_toml_by_name!(HostHeader, LogFormat, LogLevel);

impl FromToml for SocketAddr {
    fn from_toml(value: &Value) -> anyhow::Result<Self> {
        address(&text(value)?)
    }
}

impl FromToml for Endpoint {
    fn from_toml(value: &Value) -> anyhow::Result<Self> {
        upstream(&text(value)?)
    }
}

impl FromToml for String {
    fn from_toml(value: &Value) -> anyhow::Result<Self> {
        text(value)
    }
}

/// A list, or its one item alone.
pub struct List<T>(pub Vec<T>);

impl<T: FromToml> FromToml for List<T> {
    fn from_toml(value: &Value) -> anyhow::Result<Self> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().map(T::from_toml).collect::<Result<_, _>>().map(Self)
    }
}

/// A header field's value. Numbers and `true` need no quotes.
pub struct FieldValue(pub String);

impl FromToml for FieldValue {
    fn from_toml(value: &Value) -> anyhow::Result<Self> {
        match value {
            Value::Boolean(true) => Ok(Self("true".to_owned())),
            Value::Boolean(false) => {
                Err(anyhow!("to remove the field, give \"\"; to send the word, quote it"))
            }
            Value::Array(_) => Err(anyhow!("expected one string; join several values with commas")),
            _ => text(value).map(Self),
        }
    }
}

impl FromToml for IpNet {
    fn from_toml(value: &Value) -> anyhow::Result<Self> {
        let text = text(value)?;
        let network = text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(Self::from));
        network.with_context(|| format!("`{text}` is not an address or a network such as 10.0.0.0/8"))
    }
}

impl FromToml for Duration {
    fn from_toml(value: &Value) -> anyhow::Result<Self> {
        sniffgate_policy::parse_duration(&text(value)?).map_err(anyhow::Error::msg)
    }
}

/// For `deserialize_with`: a time that is not zero.
pub fn timeout<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let duration: Duration = setting(deserializer)?;
    if duration.is_zero() {
        return Err(D::Error::custom("a timeout of zero would refuse everything; for none, give a long one"));
    }
    Ok(duration)
}

/// For `deserialize_with`: a number of bytes, with or without a unit, within bounds.
pub fn size<'de, D: Deserializer<'de>, const MIN: u64, const MAX: u64>(
    deserializer: D,
) -> Result<usize, D::Error> {
    let size = text(&Value::deserialize(deserializer)?).ok().and_then(|text| text.parse::<ByteSize>().ok());
    within(size.map(|size| size.0), MIN, MAX, "a size such as \"64KiB\",", ByteSize)
}

/// For `deserialize_with`: a count from 1 to `MAX`.
pub fn count<'de, D: Deserializer<'de>, const MAX: u64>(deserializer: D) -> Result<usize, D::Error> {
    let count = text(&Value::deserialize(deserializer)?).ok().and_then(|text| text.parse().ok());
    within(count, 1, MAX, "a whole number", |bound| bound)
}

fn within<E: serde::de::Error, S: fmt::Display>(
    value: Option<u64>,
    min: u64,
    max: u64,
    what: &str,
    show: fn(u64) -> S,
) -> Result<usize, E> {
    let value = value.filter(|value| (min..=max).contains(value)).and_then(|value| value.try_into().ok());
    value.ok_or_else(|| E::custom(format!("expected {what} from {} to {}", show(min), show(max))))
}
