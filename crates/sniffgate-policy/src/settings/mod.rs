//! Everything that an operator can set, for every host.
//!
//! A setting is a field of [`Settings`], its default, and its line in `setting_methods!`, all
//! in this file. The field's name is its key in a route, in Envoy and in JavaScript. Its type cannot be
//! built invalid, so a value is checked in one place, whether it comes from a file or from code.

mod choices;
mod passive;
#[cfg(feature = "serde")]
pub(crate) mod written;

use std::{error::Error, fmt, time::Duration};

use sniffgate_engine::{Profile, Window};

pub use self::choices::{Active, DefaultCharset, Mode};
use self::passive::TypeSet;
#[cfg(feature = "serde")]
pub use self::written::{MAX_DURATION, parse_duration};
use crate::{decode::DecoderBudget, header::security_policy::SecurityPolicy};

/// The fields are described at the methods that set them.
///
/// In a file each may be left out. A misspelt key is an error, since it could leave a setting weaker than was meant.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
pub(crate) struct Settings {
    pub(crate) mode: Mode,
    #[cfg_attr(feature = "serde", serde(with = "written"))]
    pub(crate) profile: Profile,
    #[cfg_attr(feature = "serde", serde(with = "written"))]
    pub(crate) window: Window,
    #[cfg_attr(feature = "serde", serde(with = "written"))]
    pub(crate) wait: Duration,
    pub(crate) annotate: bool,
    pub(crate) find_format: bool,
    pub(crate) active: Active,
    #[cfg_attr(feature = "serde", serde(deserialize_with = "written::trusted_types"))]
    trust_as_passive: TypeSet,
    remove_passive: TypeSet,
    pub(crate) security_policy: SecurityPolicy,
    pub(crate) names: bool,
    pub(crate) default_charset: DefaultCharset,
    pub(crate) revalidate: bool,
    pub(crate) probe: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) decoder_memory: usize,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) decoder_budget: DecoderBudget,
}

/// The guard's defaults.
impl Default for Settings {
    fn default() -> Self {
        Self::new(Mode::Guard)
    }
}

impl Settings {
    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            mode,
            profile: Profile::default(),
            window: Window::CLASSIC,
            wait: Duration::from_secs(1),
            annotate: true,
            find_format: false,
            active: Active::default(),
            trust_as_passive: TypeSet::new(),
            remove_passive: TypeSet::new(),
            security_policy: SecurityPolicy::default(),
            names: true,
            default_charset: DefaultCharset::default(),
            revalidate: true,
            probe: true,
            decoder_memory: 64 << 20,
            decoder_budget: DecoderBudget::new(),
        }
    }

    /// Whether these settings allow nothing that `other` forbids.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        match (self.mode, other.mode) {
            (Mode::Guard, Mode::Guard) => {
                self.active.strictness() >= other.active.strictness()
                    && (other.revalidate || !self.revalidate)
                    && (other.names || !self.names)
                    && self.security_policy == other.security_policy
                    && self.trust_as_passive.is_subset(&other.trust_as_passive)
                    && self.remove_passive.is_superset(&other.remove_passive)
            }
            (Mode::Guard, _) | (_, Mode::Observe) => true,
            (mode, other_mode) => mode == other_mode,
        }
    }

    fn set_security_policy(&mut self, directives: &str) -> Result<(), InvalidSetting> {
        self.security_policy = SecurityPolicy::parse(directives).map_err(InvalidSetting)?;
        Ok(())
    }
}

/// A setting was refused. The message says why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidSetting(String);

impl fmt::Display for InvalidSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for InvalidSetting {}

/// Builds a [`Policy`](crate::Policy). Every default is the safe one.
///
/// ```
/// use sniffgate_policy::{Active, Mode, Policy};
///
/// let policy = Policy::builder(Mode::Guard).active(Active::Text).remove_passive("application/pdf")?.build();
/// # Ok::<(), sniffgate_policy::InvalidSetting>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PolicyBuilder {
    pub(crate) settings: Settings,
}

impl PolicyBuilder {
    /// Changes the mode, and keeps the other settings.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.settings.mode = mode;
        self
    }

    /// Counts this policy's decoders together with those of every other that has the same `budget`. By
    /// default a policy shares one only with its clones.
    pub fn decoder_budget(mut self, budget: DecoderBudget) -> Self {
        self.settings.decoder_budget = budget;
        self
    }

    crate::setting_methods!(define);
}

/// The methods that [`PolicyBuilder`] and the Layer share, written once.
///
/// `define` gives their bodies, and `forward` gives the same methods to a type with a field `builder`. It is
/// exported for `tower-sniffgate`, and is not part of the stable API.
#[doc(hidden)]
#[macro_export]
macro_rules! setting_methods {
    ($how:ident) => {
        $crate::setting_methods! { $how:
            /// Whose sniffing `Sniffed-Type` and the `rewrite` mode follow. The default is today's standard.
            /// What the guard sends does not depend on it.
            profile($crate::Profile);

            /// How many decoded bytes count. The default is 512.
            window($crate::Window);

            /// How long a head is held back for bytes and a probe, in all. The default is one second.
            wait(::std::time::Duration);

            /// Whether to send `Sniffed-Type` and `Sniff-Status`. They are sent by default.
            annotate(bool);

            /// Whether `observe` and `rewrite` also look for the file's format, and report it as the guard does.
            /// By default they do not, since a head may then wait for bytes that its label would not need.
            find_format(bool);

            /// What the guard does with HTML and XML. By default it makes them downloads.
            active($crate::Active);

            /// Adds a type to the passive list: the guard will serve it inline and **without a sandbox**.
            ///
            /// # Errors
            ///
            /// If it is no plain `type/subtype`, or is an active, script, multipart or vague type.
            trust_as_passive(&str) checked by add_passive;

            /// Takes a type off the passive list, under all its labels: the guard will serve it as a sandboxed
            /// attachment.
            ///
            /// # Errors
            ///
            /// If it is not on the list, which is most likely a typing error.
            remove_passive(&str) checked by take_off_passive;

            /// Replaces the directives that the guard sends as `Content-Security-Policy`. It still adds `sandbox`
            /// to every type that is not passive, so no script runs whatever they allow. An outer layer that
            /// overrides the field would erase that sandbox.
            ///
            /// # Errors
            ///
            /// If they are empty, are not printable ASCII, or have a comma or a `sandbox` of their own.
            security_policy(&str) checked by set_security_policy;

            /// Whether the guard takes a file's extension as a witness, beside its label and its bytes. It does
            /// by default. A name only ever chooses among safe outcomes.
            names(bool);

            /// The charset that the guard gives plain text and CSV when neither the label nor the window shows
            /// one. The default is UTF-8.
            default_charset($crate::DefaultCharset);

            /// With `false`, every GET and HEAD loses `If-None-Match` and `If-Modified-Since`, as a navigation
            /// always does. A condition that the request's signature covers stays.
            revalidate(bool);

            /// Whether the guard may ask the origin for the start of a file, when a range or a HEAD does not show
            /// it. By default it does, wherever its host can send a second request.
            probe(bool);

            /// How many bytes may be held by all the waiting decoders that share a budget, as those of all Layers
            /// do. Past that, an encoded response that would have to wait too gives no evidence. The default is
            /// 64 MiB.
            decoder_memory(usize);
        }
    };
    ($how:ident: $($(#[$doc:meta])* $name:ident($type:ty) $(checked by $check:ident)?;)+) => {
        $($crate::setting_methods!($how $(#[$doc])* $name($type) $($check)?);)+
    };
    (define $(#[$doc:meta])* $name:ident($type:ty)) => {
        $(#[$doc])*
        pub fn $name(mut self, $name: $type) -> Self {
            self.settings.$name = $name;
            self
        }
    };
    (define $(#[$doc:meta])* $name:ident($type:ty) $check:ident) => {
        $(#[$doc])*
        pub fn $name(mut self, text: $type) -> Result<Self, $crate::InvalidSetting> {
            self.settings.$check(text).map(|()| self)
        }
    };
    (forward $(#[$doc:meta])* $name:ident($type:ty)) => {
        $(#[$doc])*
        pub fn $name(self, $name: $type) -> Self {
            Self { builder: self.builder.$name($name), ..self }
        }
    };
    (forward $(#[$doc:meta])* $name:ident($type:ty) $check:ident) => {
        $(#[$doc])*
        pub fn $name(self, text: $type) -> Result<Self, $crate::InvalidSetting> {
            Ok(Self { builder: self.builder.$name(text)?, ..self })
        }
    };
}
