//! `Policy`, the crate's main type: settings that all the exchanges of a route or a layer share.

use std::{sync::Arc, time::Duration};

use http::{HeaderMap, Method, StatusCode};
use sniffgate_engine::{Profile, Window};

use crate::{
    decide::Decision,
    evidence::{Evidence, PrefixReader},
    header::ResponseFields,
    settings::{Active, Mode, PolicyBuilder, Settings},
};

/// Decides how responses are served. It is cheap to clone, and each [`Exchange`](crate::Exchange) has a clone.
///
/// With the `serde` feature it is a table whose keys are the methods of [`PolicyBuilder`], but for the two
/// about decoders. Each may be left out, and the default mode is `guard`. `wait` is a time such as `"500ms"`.
#[derive(Clone, Debug)]
pub struct Policy {
    pub(crate) settings: Arc<Settings>,
}

impl Policy {
    /// A policy with the default settings, each of which is the safe one.
    pub fn new(mode: Mode) -> Self {
        Self::builder(mode).build()
    }

    /// Starts from the default settings.
    pub fn builder(mode: Mode) -> PolicyBuilder {
        PolicyBuilder { settings: Settings::new(mode) }
    }

    /// Starts from this policy's settings. The new policy shares its decoder budget.
    pub fn to_builder(&self) -> PolicyBuilder {
        PolicyBuilder { settings: Settings::clone(&self.settings) }
    }

    /// What is done with a response.
    pub fn mode(&self) -> Mode {
        self.settings.mode
    }

    /// Whose sniffing is followed.
    pub fn profile(&self) -> Profile {
        self.settings.profile
    }

    /// How many decoded bytes count.
    pub fn window(&self) -> Window {
        self.settings.window
    }

    /// How long a head may be held back, in all.
    pub fn wait(&self) -> Duration {
        self.settings.wait
    }

    /// What the guard does with HTML and XML.
    pub fn active(&self) -> Active {
        self.settings.active
    }

    /// Whether this policy allows nothing that `other` forbids. Of two policies, neither may cover the other.
    ///
    /// It compares meanings, so `image/jpg` and `image/jpeg` are one type. Settings that do not bear on
    /// safety, such as the window, do not count.
    pub fn covers(&self, other: &Self) -> bool {
        self.settings.covers(&other.settings)
    }

    /// Whether a response should pass untouched, because a guard nearer to the origin has made the `inner`
    /// decision on it.
    ///
    /// A guard defers only if `headers` are still as that decision left them, and if it would be no stricter.
    pub fn defers_to(&self, inner: &Decision, headers: &HeaderMap) -> bool {
        inner.satisfies(&self.settings, headers)
    }

    /// Starts to collect all the bytes of a response that this policy would accept as evidence.
    pub fn evidence(&self, method: &Method, status: StatusCode, headers: &HeaderMap) -> Evidence {
        let fields = ResponseFields::read(status, headers);
        Evidence::new(PrefixReader::for_response(&self.settings, method, &fields), self.window())
    }
}

impl PolicyBuilder {
    /// The policy with these settings.
    pub fn build(self) -> Policy {
        Policy { settings: Arc::new(self.settings) }
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Policy {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(PolicyBuilder { settings: Settings::read(deserializer)? }.build())
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Policy {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.settings.serialize(serializer)
    }
}
