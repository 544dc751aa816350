//! The bounds that connections are kept within.

use std::time::Duration;

/// Bounds on sizes and counts.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The bytes of a request's head, and of a response's head or trailers.
    pub head_size: usize,
    /// The connections of one pool.
    pub origin_connections: usize,
    /// The streams at once on one HTTP/2 connection.
    pub streams: usize,
}

/// Bounds on waiting.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    /// For a request's whole head, and for a client's TLS handshake.
    pub client_head: Duration,
    /// For a connection to an origin, and for a place in its pool.
    pub connect: Duration,
    /// From the end of the request to the origin's head.
    pub origin_head: Duration,
    /// For a body that makes no progress, in either direction.
    pub body: Duration,
    /// For silence on an upgraded connection, or in a body that is a stream of events.
    pub stream: Duration,
    /// For a connection between requests.
    pub idle: Duration,
}
