use std::{sync::Arc, time::Duration};

use sniffgate_engine::{Profile, Window};
use tower::Layer;

use crate::{Active, InvalidPassiveType, Mode, NoProbe, Policy, RangeProbe, Sniff};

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
        Self { policy: Policy::new(mode), probe: NoProbe(()) }
    }

    /// Lets the guard ask the service once more, for the window alone, when a 206 does not show what
    /// the file is. A player then sees one type for every range of a carelessly labelled file.
    ///
    /// The service must be `Clone`, its request body `Default`, and its responses need a strong `ETag`.
    pub fn probe_ranges(self) -> SniffLayer<RangeProbe> {
        SniffLayer { policy: self.policy, probe: RangeProbe(()) }
    }
}

impl<P> SniffLayer<P> {
    /// Whose sniffing `Sniffed-Type` and [`rewrite`](SniffLayer::rewrite) follow. The default is today's
    /// standard. What the guard sends does not depend on it.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.policy.profile = profile;
        self
    }

    /// How many decoded bytes count. The default is 512.
    pub fn window(mut self, window: Window) -> Self {
        self.policy.window = window;
        self
    }

    /// How long a head is held back for bytes, in all. The default is one second.
    pub fn wait(mut self, limit: Duration) -> Self {
        self.policy.wait = limit;
        self
    }

    /// Whether to send `Sniffed-Type` and `Sniff-Status`. They are sent by default.
    pub fn annotate(mut self, enabled: bool) -> Self {
        self.policy.annotate = enabled;
        self
    }

    /// How many bytes all waiting decoders of the process may hold before this layer judges an encoded
    /// response by its label instead of waiting too. The default is 64 MiB.
    pub fn decoder_memory(mut self, bytes: usize) -> Self {
        self.policy.decoder_memory = bytes;
        self
    }

    /// What the guard does with HTML and XML. The default is [`Active::Download`].
    pub fn active(mut self, active: Active) -> Self {
        self.policy.active = active;
        self
    }

    /// With `false`, the guard drops `If-None-Match` and `If-Modified-Since` from GET and HEAD, so that
    /// browsers replace the copies that they cached before it was switched on.
    pub fn revalidate(mut self, enabled: bool) -> Self {
        self.policy.revalidate = enabled;
        self
    }

    /// Adds an essence to the passive list: the guard will serve it inline and **without a sandbox**.
    ///
    /// # Errors
    ///
    /// If it is no plain `type/subtype`, or is an active, script, multipart or vague type.
    pub fn trust_as_passive(mut self, essence: &str) -> Result<Self, InvalidPassiveType> {
        self.policy.passive.add(essence)?;
        Ok(self)
    }

    /// Takes an essence off the passive list: the guard will serve it as a sandboxed attachment.
    ///
    /// # Errors
    ///
    /// If it is not on the list, which is most likely a slip of the pen.
    pub fn remove_passive(mut self, essence: &str) -> Result<Self, InvalidPassiveType> {
        self.policy.passive.remove(essence)?;
        Ok(self)
    }

    /// These settings as a synchronous policy, which decides just as the layer does.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }
}

impl<S, P: Clone> Layer<S> for SniffLayer<P> {
    type Service = Sniff<S, P>;

    fn layer(&self, inner: S) -> Sniff<S, P> {
        Sniff { inner, policy: Arc::new(self.policy.clone()), probe: self.probe.clone() }
    }
}
