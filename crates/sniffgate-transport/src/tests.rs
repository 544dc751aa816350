//! What the tests of both sides share.

use std::time::Duration;

use tokio::{
    io::{AsyncReadExt, DuplexStream},
    task::LocalSet,
    time::timeout,
};

use crate::{Limits, Timeouts};

pub const LIMITS: Limits = Limits { head_size: 64 << 10, origin_connections: 2, streams: 128 };
pub const TIMEOUTS: Timeouts = Timeouts {
    client_head: Duration::from_secs(15),
    connect: Duration::from_secs(10),
    origin_head: Duration::from_secs(60),
    body: Duration::from_secs(60),
    stream: Duration::from_secs(3600),
    idle: Duration::from_secs(75),
};

/// Runs a test with time paused. One that would hang fails after a paused day.
pub fn run_paused(test: impl Future<Output = ()>) {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    LocalSet::new().block_on(&runtime, async {
        timeout(Duration::from_secs(86_400), test).await.expect("the test hangs")
    });
}

/// The next message's head.
pub async fn head(peer: &mut DuplexStream) -> String {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(peer.read_u8().await.unwrap());
    }
    String::from_utf8(head).unwrap()
}

/// All that comes before the close.
pub async fn rest(peer: &mut DuplexStream) -> String {
    let mut rest = String::new();
    peer.read_to_string(&mut rest).await.unwrap();
    rest
}
