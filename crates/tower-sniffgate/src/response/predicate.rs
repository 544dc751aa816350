//! Which responses the layer leaves alone.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

use http::{Extensions, HeaderMap, StatusCode, Version, response::Parts};
use sniffgate_policy::{Decision, Policy};

/// A response extension that exempts the response: the layer passes it on untouched.
///
/// It is for pages that the application itself writes, never for anything that a user uploaded.
///
/// ```
/// use axum::{Extension, Router, response::Html, routing::get};
/// use tower_sniffgate::{SniffLayer, Trusted};
///
/// let index = || async { (Extension(Trusted), Html("<h1>Your files</h1>")) };
/// let uploads: Router = Router::new().route("/", get(index)).layer(SniffLayer::guard());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trusted;

type Function = dyn Fn(StatusCode, Version, &HeaderMap, &Extensions) -> bool + Send + Sync;

/// The argument of [`SniffLayer::sniff_when`](crate::SniffLayer::sniff_when).
///
/// It is not a type parameter, so that a layer's type does not depend on it. Nor does its unwind safety.
pub(super) struct Predicate(AssertUnwindSafe<Arc<Function>>);

impl Predicate {
    pub(super) fn new(function: Arc<Function>) -> Self {
        Self(AssertUnwindSafe(function))
    }
}

impl Clone for Predicate {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.0))
    }
}

impl fmt::Debug for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predicate").finish_non_exhaustive()
    }
}

/// A policy, and the responses that it is applied to.
#[derive(Clone, Debug)]
pub(super) struct ScopedPolicy {
    pub(super) policy: Policy,
    pub(super) predicate: Option<Predicate>,
}

impl ScopedPolicy {
    /// Whether the response passes untouched: it is a 101, the application's own, or an inner guard's.
    pub(super) fn exempts(&self, head: &Parts) -> bool {
        let Parts { status, version, headers, extensions, .. } = head;
        status.is_informational()
            || extensions.get::<Trusted>().is_some()
            || extensions.get::<Decision>().is_some_and(|inner| self.policy.defers_to(inner, headers))
            || self
                .predicate
                .as_ref()
                .is_some_and(|chooses| !chooses.0.0(*status, *version, headers, extensions))
    }
}
