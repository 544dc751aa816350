//! The response side: hold the head, peek at the body, apply the decision.

mod future;
mod layer;
mod probe;
mod service;
mod wait;

pub use self::{
    future::ResponseFuture,
    layer::SniffLayer,
    probe::{NoProbe, RangeProbe},
    service::Sniff,
};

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
