//! `SniffLayer`, and its builder methods.

use std::{marker::PhantomData, sync::Arc};

use http::{Extensions, HeaderMap, StatusCode, Version};
use sniffgate_policy::{Mode, Policy, PolicyBuilder};
use tower::Layer;

use super::{
    lending::Lender,
    predicate::Predicate,
    probe::{DefaultProbe, RangeProbe},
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
///     .remove_passive("application/pdf")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SniffLayer<P = DefaultProbe> {
    builder: PolicyBuilder,
    predicate: Option<Predicate>,
    probe: PhantomData<P>,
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

    /// Lets the guard [probe](Self::probe) with a request body of your own type, which must be `Default`. The
    /// service must be `Clone`.
    ///
    /// Every layer probes without this if the body is axum's, an [`OptionalBody`](crate::OptionalBody), `Full<Bytes>`,
    /// `Empty<Bytes>`, `Bytes`, `Vec<u8>`, `String` or `()`.
    pub fn probe_ranges(self) -> SniffLayer<RangeProbe> {
        SniffLayer { builder: self.builder, predicate: self.predicate, probe: PhantomData }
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
            probe: PhantomData,
        }
    }
}

impl<S, P> Layer<S> for SniffLayer<P> {
    type Service = Sniff<S, P>;

    fn layer(&self, inner: S) -> Sniff<S, P> {
        let policy = self.builder.clone().build();
        Sniff { inner: Lender::new(inner), policy, predicate: self.predicate.clone(), probe: PhantomData }
    }
}
