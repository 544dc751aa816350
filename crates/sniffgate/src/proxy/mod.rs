//! What happens to a request between the client's connection and the origin's. Start at [`stack`].

mod access_log;
mod admission;
mod bucket;
mod destination;
mod failover;
mod forwarded;
mod health;
mod if_range;
mod links;
mod node;
mod origin_body;
mod overlay;
mod preview;
mod real_client;
mod redirect;
mod replay;
mod response_body;
mod resume;
mod stack;
mod tracker;
mod validate;
mod watch;
mod way_back;

pub use self::{forwarded::Client, health::HealthBoard, node::Pools, stack::RouteTable};
