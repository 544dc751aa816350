//! The response side: hold the head, peek at the body, apply the decision.

mod future;
mod layer;
mod optional_body;
mod predicate;
mod probe;
mod service;

pub use self::{
    future::ResponseFuture,
    layer::SniffLayer,
    optional_body::OptionalBody,
    predicate::Trusted,
    probe::{NoProbe, RangeProbe},
    service::Sniff,
};
