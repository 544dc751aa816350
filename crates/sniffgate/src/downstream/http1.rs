//! HTTP/1 towards a client.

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

use super::{
    Service,
    close::{close, reject},
    connection::Connection,
    request_body::RequestBody,
    sent_body::{Handover, Rest, SentBody},
    splice,
    timeouts::Timeout,
    timer::Timer,
    transfer::Transfer,
    tunnel,
};
use crate::message::{DirectBody, Rejection, Upgraded, hop};

/// The most that hyper reads from a client at once.
const MAX_READ: usize = 128 << 10;

/// Why hyper's part is over.
enum End<B> {
    Finished(hyper::Result<()>),
    TimedOut(Timeout),
    Departed,
    Splice(Box<Rest<B>>),
}

/// What a request leaves for the connection's task to act on.
struct Sequel<B> {
    handover: Handover<B>,
    upgraded: Cell<Option<Box<Upgraded>>>,
    /// Whether the connection closes after the response.
    closes: Cell<bool>,
}

/// Serves requests until the connection is over, or can go on without hyper and its buffers for now.
pub async fn serve<S: Service>(
    connection: &Rc<Connection>,
    service: &S,
    timer: &mut Timer<'_>,
) -> ControlFlow<()> {
    let sequel =
        Sequel { handover: Handover::default(), upgraded: Cell::new(None), closes: Cell::new(false) };
    match run_hyper(connection, service, timer, &sequel).await {
        End::TimedOut(Timeout::Park) => {
            connection.skip_line_ends();
            return ControlFlow::Continue(());
        }
        End::Splice(rest) => {
            splice::run(connection, *rest, timer).await?;
            if !sequel.closes.get() {
                return ControlFlow::Continue(());
            }
            Box::pin(close(connection, false)).await;
        }
        End::Finished(Ok(())) => match sequel.upgraded.take() {
            Some(origin) => Box::pin(tunnel::run(connection, *origin)).await,
            None => Box::pin(close(connection, connection.has_unread_body.get())).await,
        },
        End::Finished(Err(error)) if error.is_parse() => {
            let rejection =
                if error.is_parse_too_large() { Rejection::HeadTooLarge } else { Rejection::Malformed };
            connection.downstream.metrics.count_rejection(rejection);
            Box::pin(close(connection, true)).await;
        }
        End::TimedOut(Timeout::Idle) => Box::pin(close(connection, connection.has_unread_body.get())).await,
        End::TimedOut(Timeout::SlowHead) => {
            connection.downstream.metrics.count_rejection(Rejection::SlowHead);
            connection.resets_if_cut.set(false);
            Box::pin(reject(connection.socket.clone(), Rejection::SlowHead)).await;
        }
        // A reset frees what the kernel still holds for it.
        End::TimedOut(Timeout::Stalled) => connection.socket.reset_on_close(),
        End::Finished(Err(_)) | End::TimedOut(_) | End::Departed => {}
    }
    ControlFlow::Break(())
}

async fn run_hyper<S: Service>(
    connection: &Rc<Connection>,
    service: &S,
    timer: &mut Timer<'_>,
    sequel: &Sequel<S::Body>,
) -> End<S::Body> {
    let head_size = connection.downstream.limits.get().head_size;
    let mut hyper = Builder::new()
        .header_read_timeout(None)
        .max_header_size(head_size)
        .max_buf_size(head_size.max(MAX_READ))
        .serve_connection(
            connection.io(),
            service_fn(|request| answer(connection, service, sequel, request)),
        );

    let mut is_closing = false;
    let end = poll_fn(|cx| {
        loop {
            if let Poll::Ready(outcome) = Pin::new(&mut hyper).poll(cx) {
                return Poll::Ready(End::Finished(outcome));
            }
            if !connection.timeouts.borrow().is_blocked()
                && let Some(rest) = sequel.handover.take()
            {
                return Poll::Ready(End::Splice(rest));
            }
            let is_between_messages = !connection.has_unread_body.get();
            if is_between_messages
                && !connection.is_hyper_reading.get()
                && connection.poll_departure(cx).is_ready()
            {
                return Poll::Ready(End::Departed);
            }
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
    sequel: &'a Sequel<S::Body>,
    request: Request<Incoming>,
) -> impl Future<Output = Result<Response<SentBody<S::Body>>, Infallible>> + use<'a, S> {
    let transfer = Transfer::begin(connection);
    let request = request.map(|body| RequestBody::new(body, &transfer));
    let is_http_10 = request.version() == Version::HTTP_10;
    connection.resets_if_cut.set(is_http_10);
    sequel.closes.set(hop::has_token(request.headers(), header::CONNECTION, "close"));
    // With hyper out of the way, nobody would read the request's body.
    let may_splice = !is_http_10 && !connection.has_unread_body.get() && connection.socket.can_splice();

    service.call(request).map(move |mut response| {
        if response.status().is_informational() {
            sequel.upgraded.set(response.body_mut().take_upgraded().map(Box::new));
        } else if connection.downstream.is_draining() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            sequel.closes.set(true);
        }
        let handover = may_splice.then(|| Rc::clone(&sequel.handover));
        Ok(response.map(|body| SentBody::new(body, transfer, handover)))
    })
}
