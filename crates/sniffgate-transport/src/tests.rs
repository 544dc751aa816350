//! What the tests of both sides share.

use std::{
    cell::Cell,
    io,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, DuplexStream, ReadBuf, duplex},
    task::LocalSet,
    time::timeout,
};

use crate::{Limits, Timeouts, net::Transport};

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

/// A connection in memory that shows what a kernel and hyper would keep to themselves.
pub struct Watched {
    stream: DuplexStream,
    seen: Rc<Seen>,
}

#[derive(Default)]
pub struct Seen {
    pub backlog: Cell<Option<u32>>,
    /// The size of the buffer that was last offered for reading.
    pub read_buffer: Cell<usize>,
}

pub fn watched(capacity: usize) -> (DuplexStream, Watched, Rc<Seen>) {
    let (client, stream) = duplex(capacity);
    let seen = Rc::<Seen>::default();
    (client, Watched { stream, seen: Rc::clone(&seen) }, seen)
}

impl Transport for Watched {
    fn backlog(&self) -> Option<u32> {
        self.seen.backlog.get()
    }
}

impl AsyncRead for Watched {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.seen.read_buffer.set(buf.remaining());
        Pin::new(&mut self.stream).poll_read(cx, buf)
    }
}

impl AsyncWrite for Watched {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, buf)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
