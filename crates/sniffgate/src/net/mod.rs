//! Connections, with or without TLS.

mod endpoint;
mod stream;
pub mod tls;

pub use self::{endpoint::Endpoint, stream::Stream};
