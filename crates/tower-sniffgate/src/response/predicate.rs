//! Which responses the layer leaves alone.

use std::{fmt, sync::Arc};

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
/// It is not a type parameter, so that a layer's type does not depend on it.
#[derive(Clone)]
pub(super) struct Predicate(pub(super) Arc<Function>);

impl fmt::Debug for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predicate").finish_non_exhaustive()
    }
}

/// Whether the response is not for this layer: it is the application's own, or an inner guard has dealt with it.
pub(super) fn exempts(policy: &Policy, predicate: Option<&Predicate>, head: &Parts) -> bool {
    let Parts { status, version, headers, extensions, .. } = head;
    extensions.get::<Trusted>().is_some()
        || extensions.get::<Decision>().is_some_and(|inner| policy.defers_to(inner, headers))
        || predicate.is_some_and(|Predicate(chooses)| !chooses(*status, *version, headers, extensions))
}
