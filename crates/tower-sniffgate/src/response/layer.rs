//! `SniffLayer`, and its builder methods.

use std::{sync::Arc, time::Duration};

use http::{Extensions, HeaderMap, StatusCode, Version};
use sniffgate_policy::{
    Active, DefaultCharset, InvalidPassiveType, InvalidSecurityPolicy, Mode, Policy, PolicyBuilder, Profile,
    Window,
};
use tower::Layer;

use super::{
    predicate::{Predicate, ScopedPolicy},
    probe::{NoProbe, RangeProbe},
    service::Sniff,
};
use crate::budget;

/// Applies [`Sniff`] to a service. Start from a mode; every default is the safe one.
///
/// ```
/// use tower_sniffgate::{Active, SniffLayer, Window};
///
/// let layer = SniffLayer::guard()
///     .active(Active::Sandbox)
///     .window(Window::new(1445)?)
///     .remove_passive("application/pdf")?
///     .probe_ranges();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SniffLayer<P = NoProbe> {
    policy: Policy,
    predicate: Option<Predicate>,
    probe: P,
}

impl SniffLayer {
    /// Adds `Sniffed-Type` and `Sniff-Status`, and changes nothing else.
    pub fn observe() -> Self {
        Self::new(Mode::Observe)
    }

    /// Sends the computed type with `nosniff`, so that every browser does what the profile would.
    ///
    /// For origins that you trust: an unlabelled page becomes `text/html`. Mislabelled scripts and
    /// style sheets stop loading under `nosniff`, so [`observe`](Self::observe) first.
    pub fn rewrite() -> Self {
        Self::new(Mode::Rewrite)
    }

    /// Serves strangers' files: repairs careless labels, and sandboxes every type that is not passive.
    pub fn guard() -> Self {
        Self::new(Mode::Guard)
    }

    /// A layer in a mode that is chosen at run time.
    pub fn new(mode: Mode) -> Self {
        Self::from(Policy::new(mode))
    }

    /// Lets the guard ask the service once more, for the window alone, when a 206 or the answer to a
    /// HEAD does not show what the file is. A player or a link preview then sees the type that a GET gives.
    ///
    /// The service must be `Clone`, and its responses need a strong `ETag`. Its request body must be `Default`:
    /// on a bare hyper server, use [`OptionalBody`](crate::OptionalBody).
    pub fn probe_ranges(self) -> SniffLayer<RangeProbe> {
        SniffLayer { policy: self.policy, predicate: self.predicate, probe: RangeProbe(()) }
    }
}

impl<P> SniffLayer<P> {
    /// Applies the layer only to the responses that `predicate` chooses. The others pass **untouched**.
    ///
    /// Choose by something that the application sets, such as an extension. An uploader can set
    /// `Content-Type`, `Content-Disposition` and often more, and would use them to get past a guard.
    ///
    /// ```
    /// use tower_sniffgate::SniffLayer;
    ///
    /// #[derive(Clone)]
    /// struct Uploaded;
    ///
    /// let layer = SniffLayer::guard().sniff_when(|_, _, _, extensions| extensions.get::<Uploaded>().is_some());
    /// ```
    pub fn sniff_when<F>(self, predicate: F) -> Self
    where
        F: Fn(StatusCode, Version, &HeaderMap, &Extensions) -> bool + Send + Sync + 'static,
    {
        Self { predicate: Some(Predicate::new(Arc::new(predicate))), ..self }
    }

    /// Whose sniffing `Sniffed-Type` and [`rewrite`](SniffLayer::rewrite) follow. The default is today's
    /// standard. What the guard sends does not depend on it.
    pub fn profile(self, profile: Profile) -> Self {
        self.configure(|policy| policy.profile(profile))
    }

    /// How many decoded bytes count. The default is 512.
    pub fn window(self, window: Window) -> Self {
        self.configure(|policy| policy.window(window))
    }

    /// How long a head is held back for bytes, in all. The default is one second.
    pub fn wait(self, limit: Duration) -> Self {
        self.configure(|policy| policy.wait(limit))
    }

    /// Whether to send `Sniffed-Type` and `Sniff-Status`. They are sent by default.
    pub fn annotate(self, enabled: bool) -> Self {
        self.configure(|policy| policy.annotate(enabled))
    }

    /// Whether `observe` and `rewrite` also look for the file's format, and report it as the guard does. By
    /// default they do not, since a head may then wait for bytes that its label would not need.
    pub fn find_format(self, enabled: bool) -> Self {
        self.configure(|policy| policy.find_format(enabled))
    }

    /// How many bytes all waiting decoders of the process may hold before this layer judges an encoded
    /// response by its label instead of waiting too. The default is 64 MiB.
    pub fn decoder_memory(self, bytes: usize) -> Self {
        self.configure(|policy| policy.decoder_memory(bytes))
    }

    /// What the guard does with HTML and XML. The default is [`Active::Download`].
    pub fn active(self, active: Active) -> Self {
        self.configure(|policy| policy.active(active))
    }

    /// Replaces the directives that the guard sends as `Content-Security-Policy`. It still adds `sandbox` to
    /// every type that is not passive, so no script runs whatever they allow.
    ///
    /// Use this rather than an outer layer that overrides the field, which would erase the sandbox.
    ///
    /// # Errors
    ///
    /// If they are empty, are not printable ASCII, or have a comma or a `sandbox` of their own.
    pub fn security_policy(self, directives: &str) -> Result<Self, InvalidSecurityPolicy> {
        Ok(Self { policy: self.policy.to_builder().security_policy(directives)?.build(), ..self })
    }

    /// With `false`, the guard drops `If-None-Match` and `If-Modified-Since` from GET and HEAD, so that
    /// browsers replace the copies that they cached before it was switched on. A condition that the
    /// request's signature covers stays.
    pub fn revalidate(self, enabled: bool) -> Self {
        self.configure(|policy| policy.revalidate(enabled))
    }

    /// Whether the guard takes a file's extension as a witness, beside its label and its bytes. It does by
    /// default. A name only ever chooses among safe outcomes.
    pub fn names(self, enabled: bool) -> Self {
        self.configure(|policy| policy.names(enabled))
    }

    /// The charset that the guard gives plain text and CSV when neither the label nor the window shows
    /// one. The default is UTF-8.
    pub fn default_charset(self, charset: DefaultCharset) -> Self {
        self.configure(|policy| policy.default_charset(charset))
    }

    /// Adds a type to the passive list: the guard will serve it inline and **without a sandbox**.
    ///
    /// # Errors
    ///
    /// If it is no plain `type/subtype`, or is an active, script, multipart or vague type.
    pub fn trust_as_passive(self, essence: &str) -> Result<Self, InvalidPassiveType> {
        Ok(Self { policy: self.policy.to_builder().trust_as_passive(essence)?.build(), ..self })
    }

    /// Takes a type off the passive list, under all its labels: the guard will serve it as a sandboxed
    /// attachment.
    ///
    /// # Errors
    ///
    /// If it is not on the list, which is most likely a typing error.
    pub fn remove_passive(self, essence: &str) -> Result<Self, InvalidPassiveType> {
        Ok(Self { policy: self.policy.to_builder().remove_passive(essence)?.build(), ..self })
    }

    /// These settings as a synchronous policy, which decides just as the layer does.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    fn configure(self, change: impl FnOnce(PolicyBuilder) -> PolicyBuilder) -> Self {
        Self { policy: change(self.policy.to_builder()).build(), ..self }
    }
}

impl SniffLayer<RangeProbe> {
    /// With `false`, no probe is made after all. The layer's type stays the same, so a setting that is
    /// read at run time can decide.
    pub fn probe(self, enabled: bool) -> Self {
        self.configure(|policy| policy.probe(enabled))
    }
}

/// A layer with the policy's settings. Like every layer, it uses the process's one decoder budget.
impl From<Policy> for SniffLayer {
    fn from(policy: Policy) -> Self {
        Self {
            policy: policy.to_builder().decoder_budget(budget::of_process()).build(),
            predicate: None,
            probe: NoProbe(()),
        }
    }
}

impl<S, P: Clone> Layer<S> for SniffLayer<P> {
    type Service = Sniff<S, P>;

    fn layer(&self, inner: S) -> Sniff<S, P> {
        let scoped = ScopedPolicy { policy: self.policy.clone(), predicate: self.predicate.clone() };
        Sniff::new(inner, scoped, self.probe.clone())
    }
}
