//! A client's connection, from its first byte to its last. It works on any socket and for any service.
//!
//! hyper speaks the protocols. This module adds the timeouts, the bounds on memory, and a careful close.

mod close;
mod connection;
mod frames;
mod http1;
mod http2;
mod loans;
mod request_body;
mod sent_body;
mod shared;
mod splice;
#[cfg(test)]
mod tests;
mod timeouts;
mod transfer;
mod tunnel;
mod turn;

use std::{error::Error, future::poll_fn, rc::Rc, task::Poll};

use http::{Request, Response};

pub use self::{
    close::reject,
    request_body::RequestBody,
    shared::{BadHead, Downstream},
};
use self::{
    connection::Connection,
    timeouts::{ConnectionTimeouts, Timeout, Timer},
};
use crate::{message::DirectBody, net::Socket};

/// How HTTP/2 starts. No HTTP/1 request does.
const PREFACE: &[u8] = b"PRI * HTTP/2.0";

/// Answers a connection's requests. It is always ready, and turns every failure into a response.
pub trait Service: 'static {
    /// A response's body.
    type Body: DirectBody<Error: Error + Send + Sync> + 'static;
    /// A response that is on its way.
    type Future: Future<Output = Response<Self::Body>> + 'static;

    /// Starts to answer a request.
    fn call(&self, request: Request<RequestBody>) -> Self::Future;
}

impl<S, F, B> Service for S
where
    S: Fn(Request<RequestBody>) -> F + 'static,
    F: Future<Output = Response<B>> + 'static,
    B: DirectBody<Error: Error + Send + Sync> + 'static,
{
    type Body = B;
    type Future = F;

    fn call(&self, request: Request<RequestBody>) -> F {
        self(request)
    }
}

/// Serves a connection. `opening` gives its socket, after a TLS handshake if there is one.
///
/// While the connection is idle, this future holds little more than the socket.
pub async fn serve(
    downstream: &Rc<Downstream>,
    opening: impl Future<Output = Option<Socket>>,
    service: impl Service,
) {
    let mut timer = Timer::new(downstream);
    let Some(connection) = Box::pin(open(downstream, opening, &mut timer)).await else { return };
    loop {
        match poll_fn(|cx| poll_arrival(cx, &connection, &mut timer)).await {
            Ok(Arrival::Http1) => {
                if Box::pin(http1::serve(&connection, &service, &mut timer)).await.is_break() {
                    return;
                }
            }
            Ok(Arrival::Http2) => return Box::pin(http2::serve(&connection, &service, &mut timer)).await,
            Err(Timeout::Idle) => return Box::pin(close::close(&connection, None)).await,
            Ok(Arrival::Closed) | Err(_) => return,
        }
    }
}

/// The handshake counts towards the time for the first request's head.
async fn open(
    downstream: &Rc<Downstream>,
    opening: impl Future<Output = Option<Socket>>,
    timer: &mut Timer<'_>,
) -> Option<Rc<Connection>> {
    let mut timeouts = ConnectionTimeouts::new();
    let socket = tokio::select! {
        biased;
        socket = opening => socket?,
        _ = poll_fn(|cx| timer.poll(cx, &mut timeouts, false, || None)) => return None,
    };
    Some(Connection::new(Rc::clone(downstream), socket, timeouts))
}

/// What ends the wait on a new or a parked connection.
enum Arrival {
    Http1,
    Http2,
    Closed,
}

fn poll_arrival(
    cx: &mut std::task::Context<'_>,
    connection: &Connection,
    timer: &mut Timer<'_>,
) -> Poll<Result<Arrival, Timeout>> {
    let is_new = !connection.timeouts.borrow().has_had_request();
    let needs_more = |ahead: &[u8]| {
        ahead.is_empty() || (is_new && ahead.len() < PREFACE.len() && PREFACE.starts_with(ahead))
    };
    match connection.poll_read_ahead(cx, needs_more) {
        Poll::Ready(true) if is_new && connection.ahead.borrow().starts_with(PREFACE) => {
            Poll::Ready(Ok(Arrival::Http2))
        }
        Poll::Ready(true) => Poll::Ready(Ok(Arrival::Http1)),
        Poll::Ready(false) => Poll::Ready(Ok(Arrival::Closed)),
        Poll::Pending => connection.poll_timeout(cx, timer, false).map(Err),
    }
}
