//! A policy in an application's own settings file, under the names that the proxy's routes use.

use std::{fmt::Display, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use sniffgate_engine::{Profile, Window};

use super::Policy;
use crate::settings::{Active, DefaultCharset, Mode};

/// A misspelt key is an error, since it could leave a setting weaker than was meant.
#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct PolicyFile {
    mode: Mode,
    profile: String,
    window: usize,
    wait: String,
    annotate: bool,
    find_format: bool,
    active: Active,
    trust_as_passive: Vec<String>,
    remove_passive: Vec<String>,
    security_policy: String,
    names: bool,
    default_charset: DefaultCharset,
    revalidate: bool,
    probe: bool,
}

impl Default for PolicyFile {
    fn default() -> Self {
        Self::of(&Policy::new(Mode::Guard))
    }
}

impl PolicyFile {
    fn of(policy: &Policy) -> Self {
        Self {
            mode: policy.mode(),
            profile: policy.profile().to_string(),
            window: policy.window().get(),
            wait: humantime::format_duration(policy.wait()).to_string(),
            annotate: policy.annotates(),
            find_format: policy.finds_format(),
            active: policy.active(),
            trust_as_passive: policy.trusted_types().map(str::to_owned).collect(),
            remove_passive: policy.removed_types().map(str::to_owned).collect(),
            security_policy: policy.security_policy().to_owned(),
            names: policy.uses_names(),
            default_charset: policy.default_charset(),
            revalidate: policy.revalidates(),
            probe: policy.probes(),
        }
    }

    fn into_policy<E: Error>(self) -> Result<Policy, E> {
        let mut builder = Policy::builder(self.mode)
            .profile(value_of("profile", self.profile.parse::<Profile>())?)
            .window(value_of("window", Window::new(self.window))?)
            .wait(value_of("wait", humantime::parse_duration(&self.wait))?)
            .annotate(self.annotate)
            .find_format(self.find_format)
            .active(self.active)
            .names(self.names)
            .default_charset(self.default_charset)
            .revalidate(self.revalidate)
            .probe(self.probe);
        for essence in &self.trust_as_passive {
            builder = value_of("trust_as_passive", builder.trust_as_passive(essence))?;
        }
        for essence in &self.remove_passive {
            builder = value_of("remove_passive", builder.remove_passive(essence))?;
        }
        Ok(value_of("security_policy", builder.security_policy(&self.security_policy))?.build())
    }
}

/// The value, or an error that names its key.
fn value_of<T, E: Error>(key: &str, parsed: Result<T, impl Display>) -> Result<T, E> {
    parsed.map_err(|cause| E::custom(format_args!("`{key}`: {cause}")))
}

/// Reads a table whose keys are the methods of [`PolicyBuilder`](super::PolicyBuilder), but for the decoders'
/// memory. Each may be left out, and the default mode is `guard`. `wait` is a time such as `"500ms"`.
impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        PolicyFile::deserialize(deserializer)?.into_policy()
    }
}

impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        PolicyFile::of(self).serialize(serializer)
    }
}

macro_rules! by_name {
    ($($setting:ty),+) => {$(
        impl<'de> Deserialize<'de> for $setting {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::from_str(&String::deserialize(deserializer)?).map_err(Error::custom)
            }
        }

        impl Serialize for $setting {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    )+};
}
by_name!(Mode, Active, DefaultCharset);
