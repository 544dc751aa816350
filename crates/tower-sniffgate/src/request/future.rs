//! The response future: read until the upload's start has passed, call the inner service, and answer a refusal.

use std::{
    fmt,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, Version, header, request::Parts};
use http_body::Body;
use pin_project_lite::pin_project;
use sniffgate_policy::{Refusal, RefusalReason};
use tokio::time::{Sleep, sleep};
use tower::{BoxError, Service};

use super::{
    body::{LateRefusal, Refused, UploadBody},
    found::FoundFiles,
    gate::{Gate, Stop},
    response_body::{Drain, UploadResponseBody},
};
use crate::polling::poll_deadline;

const POLLED_AFTER_READY: &str = "an upload's future was polled after it had finished";

/// HTTP/2 resets a stream that nobody reads right behind its response. Some clients, curl 7.88 among them, then
/// report the reset and not the response. They need only a moment to stop sending.
const HTTP2_LINGER: Duration = Duration::from_secs(1);

/// The fields are described at the methods of [`UploadLayer`](crate::UploadLayer) that set them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timeouts {
    pub(super) stall: Duration,
    pub(super) linger: Duration,
}

pin_project! {
    /// The response future of [`Upload`](crate::Upload). `S` is the inner service, `R` the request's body.
    pub struct UploadFuture<S, R>
    where
        S: Service<Request<UploadBody<R>>>,
    {
        #[pin]
        state: State<S, S::Future, R>,
        version: Version,
        timeouts: Timeouts,
    }
}

pin_project! {
    #[project = StateProjection]
    enum State<S, F, R> {
        Reading { waiting: Option<Box<Waiting<S, R>>> },
        Calling { #[pin] future: F, late: Option<LateRefusal<R>> },
        Refusing { refused: Option<Refused<R>> },
    }
}

/// A request that waits for the verdict on its first bytes, with the service that was ready for it.
struct Waiting<S, R> {
    service: S,
    head: Parts,
    gate: Box<Gate<R>>,
    /// Runs while the client sends nothing.
    stall: Option<Pin<Box<Sleep>>>,
}

impl<S: Service<Request<UploadBody<R>>>, R> UploadFuture<S, R> {
    pub(super) fn unchecked(service: &mut S, mut request: Request<R>, timeouts: Timeouts) -> Self {
        // Without the extension, any client could make a handler that extracts it fail with a 500.
        if !request.method().is_safe() {
            request.extensions_mut().get_or_insert_default::<FoundFiles>();
        }
        let version = request.version();
        let future = service.call(request.map(UploadBody::unchecked));
        Self { state: State::Calling { future, late: None }, version, timeouts }
    }

    pub(super) fn calling(service: &mut S, head: Parts, gate: Box<Gate<R>>, timeouts: Timeouts) -> Self {
        Self { version: head.version, state: Self::call(service, head, gate), timeouts }
    }

    pub(super) fn reading(service: S, head: Parts, gate: Box<Gate<R>>, timeouts: Timeouts) -> Self {
        let version = head.version;
        let waiting = Some(Box::new(Waiting { service, head, gate, stall: None }));
        Self { state: State::Reading { waiting }, version, timeouts }
    }

    pub(super) fn refusing(refused: Refused<R>, version: Version, timeouts: Timeouts) -> Self {
        Self { state: State::Refusing { refused: Some(refused) }, version, timeouts }
    }

    fn call(service: &mut S, mut head: Parts, gate: Box<Gate<R>>) -> State<S, S::Future, R> {
        head.extensions.insert(gate.found());
        let (body, late) = UploadBody::checked(gate);
        State::Calling { future: service.call(Request::from_parts(head, body)), late: Some(late) }
    }
}

impl<S, R, B> Future for UploadFuture<S, R>
where
    S: Service<Request<UploadBody<R>>, Response = Response<B>>,
    R: Body<Data = Bytes, Error: Into<BoxError>>,
{
    type Output = Result<Response<UploadResponseBody<B, R>>, S::Error>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        loop {
            let next = match this.state.as_mut().project() {
                StateProjection::Reading { waiting } => {
                    let verdict =
                        ready!(waiting.as_mut().expect(POLLED_AFTER_READY).poll(this.timeouts.stall, cx));
                    let Waiting { mut service, head, gate, .. } = *waiting.take().expect(POLLED_AFTER_READY);
                    match verdict {
                        Ok(()) => Self::call(&mut service, head, gate),
                        Err(refusal) => {
                            State::Refusing { refused: Some(Refused { refusal, unread: gate.into_unread() }) }
                        }
                    }
                }
                // After a late refusal the inner service still runs to its end, so that it can clean up.
                // Whatever it then makes of its broken body, the client gets the refusal.
                StateProjection::Calling { future, late } => {
                    let outcome = ready!(future.poll(cx));
                    match late.as_ref().and_then(LateRefusal::take) {
                        None => return Poll::Ready(Ok(outcome?.map(UploadResponseBody::inner))),
                        refused => State::Refusing { refused },
                    }
                }
                StateProjection::Refusing { refused } => {
                    let refused = refused.take().expect(POLLED_AFTER_READY);
                    return Poll::Ready(Ok(answer(refused, *this.version, this.timeouts.linger)));
                }
            };
            this.state.set(next);
        }
    }
}

impl<S, R: Body<Data = Bytes, Error: Into<BoxError>>> Waiting<S, R> {
    fn poll(&mut self, timeout: Duration, cx: &mut Context<'_>) -> Poll<Result<(), Refusal>> {
        let held_before = self.gate.held_length();
        match self.gate.poll_verdict(cx) {
            Poll::Ready(verdict) => Poll::Ready(verdict.map_err(|stop| match stop {
                Stop::Refused(refusal) => refusal,
                Stop::Broken(_) => Refusal::new(RefusalReason::Broken, "The request's body broke off."),
            })),
            Poll::Pending => {
                // An empty frame is no progress.
                if self.gate.held_length() > held_before {
                    self.stall = None;
                }
                let stall = self.stall.get_or_insert_with(|| Box::pin(sleep(timeout)));
                ready!(poll_deadline(stall.as_mut(), cx));
                Poll::Ready(Err(Refusal::new(RefusalReason::Timeout, "The request's body stalled.")))
            }
        }
    }
}

fn answer<B, R: Body>(
    refused: Refused<R>,
    version: Version,
    linger: Duration,
) -> Response<UploadResponseBody<B, R>> {
    let Refused { refusal, unread } = refused;
    tracing::debug!(
        target: "tower_sniffgate",
        reason = refusal.reason().name(),
        essence = refusal.essence(),
        "refused an upload",
    );
    let is_sending = !matches!(refusal.reason(), RefusalReason::Broken | RefusalReason::Timeout);
    let unread = unread.filter(|body| !body.is_end_stream());
    let is_http1 = version < Version::HTTP_2;
    let linger = if is_http1 { linger } else { linger.min(HTTP2_LINGER) };
    let mut response = refusal.into_response();
    if is_http1 && unread.is_some() {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    let drain = unread.filter(|_| is_sending && !linger.is_zero()).map(|body| Drain::new(body, linger));
    response.map(|text| UploadResponseBody::refusal(text, drain))
}

impl<S: Service<Request<UploadBody<R>>>, R> fmt::Debug for UploadFuture<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UploadFuture").finish_non_exhaustive()
    }
}
