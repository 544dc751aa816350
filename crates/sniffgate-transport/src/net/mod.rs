//! Sockets, in the clear or under TLS, for both sides of the proxy. Nothing here knows HTTP messages.

mod backlog;
pub(crate) mod buffer;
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

pub use self::{
    buffer::Buffer,
    endpoint::{Connector, Endpoint, InvalidEndpoint},
    listener::{BACKLOG, accept, adopt, bind, bind_among, has_left_ipv4, leaves_ipv4},
    pipe::Pipe,
    socket::Socket,
    stream::{Stream, Transport},
};
pub(crate) use self::{deadline::Deadline, progress::Progress, socket::poll_write_all};
