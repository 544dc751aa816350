//! `SniffLayer`, and its builder methods.

use std::sync::Arc;

use http::{Extensions, HeaderMap, StatusCode, Version};
use sniffgate_policy::{Mode, Policy, PolicyBuilder};
use tower::Layer;

use super::{
    predicate::Predicate,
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
    builder: PolicyBuilder,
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

    /// Makes the layer able to call its service a second time, so that the guard can [probe](Self::probe). A player
    /// or a link preview then sees the type that a GET gives.
    ///
    /// The service must be `Clone`, and its responses need a strong `ETag`. Its request body must be `Default`:
    /// on a bare hyper server, use [`OptionalBody`](crate::OptionalBody).
    pub fn probe_ranges(self) -> SniffLayer<RangeProbe> {
        SniffLayer { builder: self.builder, predicate: self.predicate, probe: RangeProbe(()) }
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
        Self { predicate: Some(Predicate(Arc::new(predicate))), ..self }
    }

    sniffgate_policy::setting_methods!(forward);
}

/// A layer with the policy's settings. Like every layer, it uses the process's one decoder budget.
impl From<Policy> for SniffLayer {
    fn from(policy: Policy) -> Self {
        Self {
            builder: policy.to_builder().decoder_budget(budget::of_process()),
            predicate: None,
            probe: NoProbe(()),
        }
    }
}

impl<S, P: Clone> Layer<S> for SniffLayer<P> {
    type Service = Sniff<S, P>;

    fn layer(&self, inner: S) -> Sniff<S, P> {
        let policy = self.builder.clone().build();
        Sniff { inner, policy, predicate: self.predicate.clone(), probe: self.probe.clone() }
    }
}
