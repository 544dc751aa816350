//! Serves a client's HTTP/1 connection.

use std::{
    cell::Cell,
    convert::Infallible,
    future::poll_fn,
    ops::ControlFlow,
    pin::Pin,
    rc::Rc,
    task::{Poll, ready},
};

use futures_util::FutureExt;
use http::{HeaderValue, Request, Response, Version, header};
use hyper::{body::Incoming, server::conn::http1::Builder, service::service_fn};
use tokio::time::Instant;

use super::{
    Service,
    close::{close, reject},
    connection::Connection,
    request_body::RequestBody,
    sent_body::SentBody,
    shared::BadHead,
    timeouts::{Timeout, Timer},
    transfer::Transfer,
    tunnel,
};
use crate::message::{DirectBody, Upgraded};

/// The most that hyper reads from a client at once.
const MAX_READ: usize = 128 << 10;

/// Why hyper's part is over.
enum End {
    Finished(hyper::Result<()>),
    TimedOut(Timeout),
    Departed,
}

/// Where a 101 leaves the origin's connection, for the connection's task to join to the client's.
type Upgrade = Cell<Option<Box<Upgraded>>>;

/// Serves requests until the connection is over, or can go on without hyper and its buffers for now.
pub async fn serve<S: Service>(
    connection: &Rc<Connection>,
    service: &S,
    timer: &mut Timer<'_>,
) -> ControlFlow<()> {
    let upgrade = Upgrade::default();
    let if_uploading = || connection.has_unread_body.get().then(Instant::now);
    match run_hyper(connection, service, timer, &upgrade).await {
        End::TimedOut(Timeout::Park) => {
            connection.skip_line_ends();
            return ControlFlow::Continue(());
        }
        End::Finished(Ok(())) => match upgrade.take() {
            Some(origin) => Box::pin(tunnel::run(connection, *origin)).await,
            None => Box::pin(close(connection, if_uploading())).await,
        },
        End::Finished(Err(error)) if error.is_parse() => {
            let fault = if error.is_parse_too_large() { BadHead::TooLarge } else { BadHead::Malformed };
            (connection.downstream.on_bad_head)(fault);
            Box::pin(close(connection, Some(Instant::now()))).await;
        }
        End::TimedOut(Timeout::Idle) => Box::pin(close(connection, if_uploading())).await,
        End::TimedOut(Timeout::SlowHead) => {
            let response = (connection.downstream.on_bad_head)(BadHead::Slow);
            connection.resets_if_cut.set(false);
            Box::pin(reject(connection.socket.clone(), response)).await;
        }
        // A reset frees what the kernel still holds for it.
        End::TimedOut(Timeout::Stalled) => connection.socket.reset_on_close(),
        End::Finished(Err(_)) | End::TimedOut(_) | End::Departed => {}
    }
    ControlFlow::Break(())
}

pub fn builder(head_size: usize) -> Builder {
    let mut builder = Builder::new();
    builder
        .header_read_timeout(None)
        // We watch for the close ourselves.
        .half_close(true)
        // Splicing depends on hyper not copying a body.
        .writev(true)
        .max_header_size(head_size)
        .max_buf_size(head_size.max(MAX_READ));
    builder
}

async fn run_hyper<S: Service>(
    connection: &Rc<Connection>,
    service: &S,
    timer: &mut Timer<'_>,
    upgrade: &Upgrade,
) -> End {
    let head_size = connection.downstream.limits.get().head_size;
    let service = service_fn(|request| answer(connection, service, upgrade, request));
    let mut hyper = builder(head_size).serve_connection(connection.io(), service);

    let mut is_closing = false;
    let end = poll_fn(|cx| {
        loop {
            let was_blocked = connection.timeouts.borrow().is_blocked();
            if let Poll::Ready(outcome) = Pin::new(&mut hyper).poll(cx) {
                return Poll::Ready(End::Finished(outcome));
            }
            // hyper may have read the next request while the last response was stuck. It does not go back to it.
            if was_blocked && !connection.timeouts.borrow().is_blocked() {
                continue;
            }
            if connection.poll_departure(cx).is_ready() {
                return Poll::Ready(End::Departed);
            }
            let is_between_messages = !connection.has_unread_body.get();
            match ready!(connection.poll_timeout(cx, timer, is_between_messages && !is_closing)) {
                Timeout::Check => {}
                Timeout::Park => {
                    // hyper has the last word: it lets go at once only if it, too, is between messages.
                    Pin::new(&mut hyper).graceful_shutdown();
                    match Pin::new(&mut hyper).poll(cx) {
                        Poll::Ready(Ok(())) => return Poll::Ready(End::TimedOut(Timeout::Park)),
                        Poll::Ready(failure) => return Poll::Ready(End::Finished(failure)),
                        Poll::Pending => is_closing = true,
                    }
                }
                timeout => return Poll::Ready(End::TimedOut(timeout)),
            }
        }
    })
    .await;
    connection.unread(&hyper.into_parts().read_buf);
    end
}

fn answer<'a, S: Service>(
    connection: &'a Rc<Connection>,
    service: &S,
    upgrade: &'a Upgrade,
    request: Request<Incoming>,
) -> impl Future<Output = Result<Response<SentBody<S::Body>>, Infallible>> + use<'a, S> {
    let transfer = Transfer::begin(connection);
    let request = request.map(|body| RequestBody::new(body, &transfer));
    connection.resets_if_cut.set(request.version() == Version::HTTP_10);

    service.call(request).map(move |mut response| {
        // Nobody will read the rest of a refused upload. Unless told, a client would send its next request after it.
        let cuts_upload = connection.has_unread_body.get() && !response.status().is_success();
        if response.status().is_informational() {
            upgrade.set(response.body_mut().take_upgraded().map(Box::new));
        } else if cuts_upload || connection.downstream.is_draining() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response.map(|body| SentBody::new(body, transfer)))
    })
}
