//! The HTTP/1.1 client that talks to origins.
//!
//! A connection has no task of its own. The request's future reads the head, and then the response's body
//! reads the rest, so a client that goes away takes the connection with it. Only an upload gets a task,
//! because it must keep moving while the response waits for its reader.

mod body;
mod error;
mod exchange;
mod framing;
mod origin;
mod send;
#[cfg(test)]
mod tests;
mod upload;

pub use self::{
    body::UpstreamBody,
    error::UpstreamError,
    framing::Invalid,
    origin::{Origin, Pool},
    send::{Reuse, send},
};
