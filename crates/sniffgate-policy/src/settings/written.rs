//! How settings are written in a file.
//!
//! A value is refused while the deserializer is still at it, so that the error points at its line.

use std::{fmt, marker::PhantomData, mem, time::Duration};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, Visitor},
};
use sniffgate_engine::{Named, Profile, Window};

use super::{
    Active, DefaultCharset, Mode, Settings,
    passive::{self, TypeSet},
};
use crate::header::security_policy::SecurityPolicy;

impl Settings {
    /// Reads and checks the settings of any host.
    pub(crate) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut settings = Self::deserialize(deserializer)?;
        // The two lists bear on each other, so they are applied once both are known, the additions first.
        let added = mem::take(&mut settings.trust_as_passive);
        let removed = mem::take(&mut settings.remove_passive);
        for given in &added {
            settings.add_passive(given).map_err(Error::custom)?;
        }
        for given in &removed {
            settings
                .take_off_passive(given)
                .map_err(|cause| Error::custom(format!("remove_passive: {cause}")))?;
        }
        Ok(settings)
    }
}

/// Longer than any useful timeout, and short enough to add to any `Instant`.
pub const MAX_DURATION: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Parses a time with a unit, such as `30s`, `500ms` or `1h 30m`, of at most 30 days.
///
/// # Errors
///
/// A bare number is refused, since servers disagree on whether it means seconds or milliseconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    // Upper case is not folded: `M` means months, and would pass for minutes.
    match humantime::parse_duration(text) {
        Ok(duration) if duration <= MAX_DURATION => Ok(duration),
        Ok(_) => Err(format!("`{text}` is longer than 30 days")),
        Err(_) => Err(format!("`{text}` is not a time with a unit, such as \"30s\" or \"500ms\"")),
    }
}

/// For `deserialize_with`: a list of types, each of which may be passive.
pub(super) fn trusted_types<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TypeSet, D::Error> {
    Ok(Vec::deserialize(deserializer)?.into_iter().map(|TrustedType(given)| given.into()).collect())
}

struct TrustedType(String);

/// A value that is read from a string. A whole number counts as its digits.
pub(crate) trait Written: Sized {
    fn read<E: Error>(text: &str) -> Result<Self, E>;

    fn write(&self) -> impl Serialize;
}

impl Written for Window {
    fn read<E: Error>(text: &str) -> Result<Self, E> {
        text.parse().map_err(E::custom)
    }

    fn write(&self) -> impl Serialize {
        self.get()
    }
}

impl Written for Duration {
    fn read<E: Error>(text: &str) -> Result<Self, E> {
        parse_duration(text).map_err(E::custom)
    }

    fn write(&self) -> impl Serialize {
        humantime::format_duration(*self).to_string()
    }
}

impl Written for SecurityPolicy {
    fn read<E: Error>(text: &str) -> Result<Self, E> {
        Self::parse(text).map_err(E::custom)
    }

    fn write(&self) -> impl Serialize {
        self.directives()
    }
}

impl Written for TrustedType {
    fn read<E: Error>(text: &str) -> Result<Self, E> {
        passive::parse_trusted(text).map(|_| Self(text.to_owned())).map_err(E::custom)
    }

    fn write(&self) -> impl Serialize {
        &self.0
    }
}

macro_rules! written_by_name {
    ($($choice:ty),+) => {$(
        impl Written for $choice {
            fn read<E: Error>(text: &str) -> Result<Self, E> {
                Self::from_name(text).ok_or_else(|| E::unknown_variant(text, Self::NAMES))
            }

            fn write(&self) -> impl Serialize {
                self.name()
            }
        }
    )+};
}
written_by_name!(Mode, Active, DefaultCharset, Profile);

/// Other crates' types cannot have these traits from us, so their fields say `with = "written"`.
macro_rules! serde_as_written {
    ($($own:ty),+) => {$(
        impl<'de> Deserialize<'de> for $own {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::settings::written::deserialize(deserializer)
            }
        }

        impl Serialize for $own {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $crate::settings::written::serialize(self, serializer)
            }
        }
    )+};
}
serde_as_written!(Mode, Active, DefaultCharset, SecurityPolicy, TrustedType);
pub(crate) use serde_as_written;

pub(crate) fn serialize<S: Serializer>(value: &impl Written, serializer: S) -> Result<S::Ok, S::Error> {
    value.write().serialize(serializer)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: Written>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_any(Text(PhantomData))
}

struct Text<T>(PhantomData<T>);

impl<T: Written> Visitor<'_> for Text<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a whole number")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        T::read(text.trim())
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        T::read(&number.to_string())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        T::read(&number.to_string())
    }
}
