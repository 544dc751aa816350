//! What happens to a request between the client's connection and the origin's. Start at [`stack`].

mod bucket;
mod check_uploads;
mod counted_body;
mod destination;
mod errors;
mod failover;
mod forwarded;
mod real_client;
mod replay;
mod request_log;
mod response_body;
mod resume;
mod retry;
mod stack;
mod validate;

pub use self::{forwarded::Client, stack::RouteTable};
