//! Closing a connection so that the client still gets all that we wrote.
//!
//! Bytes that arrive at a closed socket draw a reset, which destroys whatever the client has yet to receive.
//! So we shut down our side first, and discard what comes until it is safe to let go.

use std::{rc::Rc, time::Duration};

use bytes::Bytes;
use http::Response;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    time::{Instant, timeout, timeout_at},
};

use super::connection::Connection;
use crate::net::Progress;

/// A client that may be sending is listened to until it has been silent for this long.
const SILENCE: Duration = Duration::from_secs(5);
/// In a drain, the same for one that only sends a request which it was told we would not answer.
const DRAIN_SILENCE: Duration = Duration::from_millis(500);
/// A client is listened to for no longer than this, once it has everything and shows no sign of reading it.
const MAX_LINGER: Duration = Duration::from_secs(30);
/// How often we look whether the client has everything. Most have closed their side before the first look.
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// `heard_at` is given if the client may still be sending: it is its last sign of that.
///
/// Gives up on a client that takes nothing for `timeouts.body`.
pub async fn close(connection: &Rc<Connection>, mut heard_at: Option<Instant>) {
    connection.resets_if_cut.set(false);
    let stall = connection.downstream.timeouts.get().body;
    let mut socket = connection.socket.clone();
    if !matches!(timeout(stall, socket.shutdown()).await, Ok(Ok(()))) {
        return;
    }
    let mut input = connection.io().into_inner();
    let is_http2 = connection.is_http2.get();
    let mut progress = Progress::at(Instant::now());
    let may_be_sending = heard_at.is_some();
    loop {
        let look_at = Instant::now() + LOOK_EVERY;
        while let Ok(read) = timeout_at(look_at, discard_some(&mut input)).await {
            if !matches!(read, Ok(1..)) {
                return;
            }
            heard_at = Some(Instant::now());
            if Instant::now() >= look_at {
                break;
            }
        }
        if connection.frames.borrow_mut().take_grant() {
            progress = Progress::at(Instant::now());
        }
        let backlog = socket.backlog();
        progress.look(Instant::now(), backlog);
        let is_hurried = connection.downstream.is_draining() && !may_be_sending && !is_http2;
        let silence = if is_hurried { DRAIN_SILENCE } else { SILENCE };
        let is_done = if backlog.is_some_and(|bytes| bytes > 0) {
            // An HTTP/2 client that is this far behind will grant window as it catches up.
            if is_http2 {
                heard_at = Some(Instant::now());
            }
            progress.has_stalled(stall)
        } else {
            heard_at.is_none_or(|at| at.elapsed() >= silence) || progress.has_stalled(MAX_LINGER)
        };
        if is_done {
            return;
        }
    }
}

async fn discard_some(socket: &mut (impl AsyncRead + Unpin)) -> std::io::Result<usize> {
    socket.read(&mut [0; 8192]).await
}

/// Answers in HTTP/1.1 without having read a request, and closes.
pub async fn reject(mut io: impl AsyncRead + AsyncWrite + Unpin, response: Response<Bytes>) {
    let (head, text) = response.into_parts();
    let fields: String =
        head.headers.iter().map(|(n, v)| format!("{n}: {}\r\n", v.to_str().unwrap_or(""))).collect();
    let head = format!(
        "HTTP/1.1 {}\r\n{fields}connection: close\r\ncontent-length: {}\r\n\r\n",
        head.status,
        text.len()
    );
    let answer = async {
        io.write_all(&[head.as_bytes(), &text].concat()).await?;
        io.shutdown().await?;
        tokio::io::copy(&mut io, &mut tokio::io::sink()).await
    };
    let _ = timeout(SILENCE, answer).await;
}
