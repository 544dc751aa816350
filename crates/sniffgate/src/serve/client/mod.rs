//! A client's connection, from its first byte to its last.

mod http1;
mod http2;
mod io;
mod state;
mod watchdog;

use std::{future::poll_fn, rc::Rc, sync::Arc, task::Poll, time::Duration};

use rustls::ServerConfig;
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

pub use self::state::{Busy, Client};
use self::{
    io::ClientIo,
    watchdog::{Lapse, Watchdog},
};
use super::{listeners::Accepted, refusal::Refusal, worker::Worker};
use crate::net::Stream;

/// The most that hyper reads from a client at once, and that it queues before it stops taking frames.
const BUFFER: usize = 256 << 10;
/// How HTTP/2 starts. No HTTP/1 request does.
const PREFACE: &[u8] = b"PRI * HTTP/2.0";
/// How long a closing connection listens to a client that is still sending.
const LINGER: Duration = Duration::from_secs(5);

/// Serves a connection. While it is idle, this task holds little more than the socket.
pub async fn serve(worker: Rc<Worker>, accepted: Accepted) {
    let Accepted { socket, peer, tls, slot: _slot } = accepted;
    let Ok(tcp) = socket.set_nodelay(true).and_then(|()| TcpStream::from_std(socket)) else { return };
    let client = Client::new(worker, peer.ip(), tls.is_some());
    let mut watchdog = Watchdog::new(&client);
    let stream = match tls {
        None => Stream::Plain(tcp),
        Some(config) => match Box::pin(handshake(tcp, config, &mut watchdog)).await {
            Some(stream) => stream,
            None => return,
        },
    };

    let mut io = Box::new(ClientIo::new(stream, Rc::clone(&client)));
    loop {
        let is_new = client.is_new();
        let needs_more = |ahead: &[u8]| {
            ahead.is_empty() || (is_new && ahead.len() < PREFACE.len() && PREFACE.starts_with(ahead))
        };
        let arrival = poll_fn(|cx| match io.poll_read_ahead(cx, needs_more) {
            Poll::Ready(has_bytes) => Poll::Ready(Ok(has_bytes)),
            Poll::Pending => watchdog.poll(cx, false).map(Err),
        });
        match arrival.await {
            Ok(true) if is_new && io.ahead.starts_with(PREFACE) => {
                return Box::pin(http2::serve(io, &mut watchdog)).await;
            }
            Ok(true) => match Box::pin(http1::serve(io, &mut watchdog)).await {
                Some(resting) => io = resting,
                None => return,
            },
            Ok(false) => return,
            Err(Lapse::Stalled) => return,
            Err(_) => return Box::pin(close(&mut io, false)).await,
        }
    }
}

async fn handshake(tcp: TcpStream, config: Arc<ServerConfig>, watchdog: &mut Watchdog<'_>) -> Option<Stream> {
    tokio::select! {
        tls = TlsAcceptor::from(config).accept(tcp) => Some(Stream::Tls(Box::new(tls.ok()?.into()))),
        _ = poll_fn(|cx| watchdog.poll(cx, false)) => None,
    }
}

/// Answers in HTTP/1.1 without having read a request, and closes.
pub async fn refuse(io: &mut (impl AsyncRead + AsyncWrite + Unpin), refusal: Refusal) {
    if let Ok(Ok(())) = timeout(LINGER, io.write_all(refusal.to_wire().as_bytes())).await {
        close(io, true).await;
    }
}

/// Closes in good order. With unread input the system would send a reset, which can overtake the response.
async fn close(io: &mut (impl AsyncRead + AsyncWrite + Unpin), has_unread_input: bool) {
    let closed = async {
        if io.shutdown().await.is_ok() && has_unread_input {
            let _ = tokio::io::copy(io, &mut tokio::io::sink()).await;
        }
    };
    let _ = timeout(LINGER, closed).await;
}
