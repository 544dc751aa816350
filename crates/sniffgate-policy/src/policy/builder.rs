//! `PolicyBuilder`, with a method for each setting.

use std::time::Duration;

use sniffgate_engine::{Profile, Window};

use super::Policy;
use crate::{
    decode::DecoderBudget,
    header::security_policy::{InvalidSecurityPolicy, SecurityPolicy},
    settings::{Active, DefaultCharset, InvalidPassiveType, Mode, Settings},
};

/// Builds a [`Policy`]. Start from [`Policy::builder`]; every default is the safe one.
///
/// ```
/// use sniffgate_policy::{Active, Mode, Policy};
///
/// let policy = Policy::builder(Mode::Guard).active(Active::Text).remove_passive("application/pdf")?.build();
/// assert!(policy.removed_types().eq(["application/pdf"]));
/// # Ok::<(), sniffgate_policy::InvalidPassiveType>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PolicyBuilder {
    pub(super) settings: Settings,
}

impl PolicyBuilder {
    /// Changes the mode, and keeps the other settings.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.settings.mode = mode;
        self
    }

    /// Whose sniffing `Sniffed-Type` and [`Mode::Rewrite`] follow. The default is today's standard. What the
    /// guard sends does not depend on it.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.settings.profile = profile;
        self
    }

    /// How many decoded bytes count. The default is 512.
    pub fn window(mut self, window: Window) -> Self {
        self.settings.window = window;
        self
    }

    /// How long a head is held back for bytes and a probe, in all. The default is one second.
    pub fn wait(mut self, limit: Duration) -> Self {
        self.settings.wait = limit;
        self
    }

    /// Whether to send `Sniffed-Type` and `Sniff-Status`. They are sent by default.
    pub fn annotate(mut self, enabled: bool) -> Self {
        self.settings.annotate = enabled;
        self
    }

    /// Whether `observe` and `rewrite` also look for the file's format, and report it as the guard does. By
    /// default they do not, since a head may then wait for bytes that its label would not need.
    pub fn find_format(mut self, enabled: bool) -> Self {
        self.settings.find_format = enabled;
        self
    }

    /// How many bytes all waiting decoders of the [budget](Self::decoder_budget) may hold. Past that, an
    /// encoded response that would have to wait too gives no evidence. The default is 64 MiB.
    pub fn decoder_memory(mut self, bytes: usize) -> Self {
        self.settings.decoder_memory = bytes;
        self
    }

    /// Counts this policy's decoders together with those of every other that has the same `budget`. By
    /// default a policy shares one only with its clones.
    pub fn decoder_budget(mut self, budget: DecoderBudget) -> Self {
        self.settings.decoder_budget = budget;
        self
    }

    /// What the guard does with HTML and XML. The default is [`Active::Download`].
    pub fn active(mut self, active: Active) -> Self {
        self.settings.active = active;
        self
    }

    /// Replaces the directives that the guard sends as `Content-Security-Policy`. It still adds `sandbox` to
    /// every type that is not passive, so no script runs whatever they allow.
    ///
    /// # Errors
    ///
    /// If they are empty, are not printable ASCII, or have a comma or a `sandbox` of their own.
    pub fn security_policy(mut self, directives: &str) -> Result<Self, InvalidSecurityPolicy> {
        self.settings.security_policy = SecurityPolicy::parse(directives)?;
        Ok(self)
    }

    /// With `false`, the guard drops `If-None-Match` and `If-Modified-Since` from GET and HEAD, so that
    /// browsers replace the copies that they cached before it was switched on. A condition that the
    /// request's signature covers stays.
    pub fn revalidate(mut self, enabled: bool) -> Self {
        self.settings.revalidate = enabled;
        self
    }

    /// Whether the guard takes a file's extension as a witness, beside its label and its bytes. It does by
    /// default. A name only ever chooses among safe outcomes.
    pub fn names(mut self, enabled: bool) -> Self {
        self.settings.names = enabled;
        self
    }

    /// The charset that the guard gives plain text and CSV when neither the label nor the window shows
    /// one. The default is UTF-8.
    pub fn default_charset(mut self, charset: DefaultCharset) -> Self {
        self.settings.default_charset = charset;
        self
    }

    /// With `false`, [`Policy::probe_request`] never gives a request. The default is `true`.
    pub fn probe(mut self, enabled: bool) -> Self {
        self.settings.probe = enabled;
        self
    }

    /// Adds a type to the passive list: the guard will serve it inline and **without a sandbox**.
    ///
    /// # Errors
    ///
    /// If it is no plain `type/subtype`, or is an active, script, multipart or vague type.
    pub fn trust_as_passive(mut self, essence: &str) -> Result<Self, InvalidPassiveType> {
        self.settings.passive.add(essence)?;
        Ok(self)
    }

    /// Takes a type off the passive list, under all its labels: the guard will serve it as a sandboxed
    /// attachment.
    ///
    /// # Errors
    ///
    /// If it is not on the list, which is most likely a typing error.
    pub fn remove_passive(mut self, essence: &str) -> Result<Self, InvalidPassiveType> {
        self.settings.passive.remove(essence)?;
        Ok(self)
    }

    /// The policy with these settings.
    pub fn build(self) -> Policy {
        Policy { settings: self.settings }
    }
}
