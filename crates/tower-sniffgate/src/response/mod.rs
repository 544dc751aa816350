//! The response side: hold the head, peek at the body, apply the decision.

mod future;
mod layer;
mod lending;
mod optional_body;
mod predicate;
mod probe;
mod service;

pub use self::{
    future::ResponseFuture,
    layer::SniffLayer,
    optional_body::OptionalBody,
    predicate::Trusted,
    probe::{DefaultProbe, RangeProbe},
    service::Sniff,
};
