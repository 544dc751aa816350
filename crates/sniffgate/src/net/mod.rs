//! Sockets, TLS, buffers and timers, for both sides of the proxy. Nothing here knows HTTP messages.

mod backlog;
pub mod buffer;
mod deadline;
pub mod descriptors;
mod endpoint;
mod listener;
mod pipe;
mod progress;
mod resolver;
mod socket;
mod stream;
mod tcp;
pub mod tls;

pub use self::{
    deadline::Deadline,
    endpoint::Endpoint,
    listener::{BACKLOG, accept, bind},
    pipe::Pipe,
    progress::Progress,
    socket::{Socket, Transport},
    stream::Stream,
    tcp::configure,
};
