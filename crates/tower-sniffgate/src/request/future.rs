//! The response future: read until the upload's start has passed, call the inner service, and answer a refusal.

use std::{
    fmt,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::{Request, Response, Version, request::Parts};
use http_body::Body;
use pin_project_lite::pin_project;
use sniffgate_policy::Refusal;
use tokio::time::{Sleep, sleep};
use tower::{BoxError, Service};

use super::{
    answer::{Answer, Hook},
    body::{LateRefusal, Refused, UploadBody},
    found::FoundFiles,
    gate::{Gate, Stop},
    response_body::UploadResponseBody,
};
use crate::polling::poll_deadline;

const POLLED_AFTER_READY: &str = "an upload's future was polled after it had finished";

/// The fields are described at the methods of [`UploadLayer`](crate::UploadLayer) that set them.
#[derive(Clone, Debug)]
pub(super) struct Options {
    pub(super) timeout: Duration,
    pub(super) linger: Duration,
    /// Most layers have none, and then a request clones nothing.
    pub(super) hook: Option<Hook>,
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
        options: Options,
    }
}

pin_project! {
    #[project = StateProjection]
    enum State<S, F, R> {
        Reading { waiting: Option<Box<Waiting<S, R>>> },
        Calling { #[pin] future: F, watch: Option<(LateRefusal<R>, FoundFiles)> },
        Refused { refused: Option<Box<Refused<R>>> },
        Answering { answer: Box<Answer<R>> },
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
    pub(super) fn unchecked(service: &mut S, request: Request<R>, options: Options) -> Self {
        let version = request.version();
        let future = service.call(request.map(UploadBody::unchecked));
        Self { state: State::Calling { future, watch: None }, version, options }
    }

    pub(super) fn calling(service: &mut S, head: Parts, gate: Box<Gate<R>>, options: Options) -> Self {
        Self { version: head.version, state: Self::call(service, head, gate), options }
    }

    pub(super) fn reading(service: S, head: Parts, gate: Box<Gate<R>>, options: Options) -> Self {
        let version = head.version;
        let waiting = Some(Box::new(Waiting { service, head, gate, stall: None }));
        Self { state: State::Reading { waiting }, version, options }
    }

    pub(super) fn refusing(refused: Refused<R>, version: Version, options: Options) -> Self {
        Self { state: State::Refused { refused: Some(Box::new(refused)) }, version, options }
    }

    fn call(service: &mut S, mut head: Parts, gate: Box<Gate<R>>) -> State<S, S::Future, R> {
        let found = gate.found();
        head.extensions.insert(found.clone());
        let (body, late) = UploadBody::checked(gate);
        State::Calling { future: service.call(Request::from_parts(head, body)), watch: Some((late, found)) }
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
                        ready!(waiting.as_mut().expect(POLLED_AFTER_READY).poll(this.options.timeout, cx));
                    let Waiting { mut service, head, gate, .. } = *waiting.take().expect(POLLED_AFTER_READY);
                    match verdict {
                        Ok(()) => Self::call(&mut service, head, gate),
                        Err(refusal) => State::Refused {
                            refused: Some(Box::new(Refused { refusal, unread: gate.into_unread() })),
                        },
                    }
                }
                // After a late refusal the inner service still runs to its end, so that it can clean up.
                // Whatever it then makes of its broken body, the client gets the refusal.
                StateProjection::Calling { future, watch } => {
                    let outcome = ready!(future.poll(cx));
                    let Some(refused) = watch.as_ref().and_then(|(late, _)| late.take()) else {
                        let mut response = outcome?.map(UploadResponseBody::inner);
                        if let Some(would_refuse) = watch.as_ref().and_then(|(_, found)| found.would_refuse())
                        {
                            response.extensions_mut().insert(would_refuse);
                        }
                        return Poll::Ready(Ok(response));
                    };
                    State::Refused { refused: Some(Box::new(refused)) }
                }
                StateProjection::Refused { refused } => {
                    let refused = *refused.take().expect(POLLED_AFTER_READY);
                    let hook = this.options.hook.take().unwrap_or_else(|| Hook::new(Refusal::into_response));
                    State::Answering {
                        answer: Box::new(Answer::new(refused, *this.version, &hook, this.options.linger)),
                    }
                }
                StateProjection::Answering { answer } => return answer.poll(cx).map(Ok),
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
                Stop::Broken(_) => self.gate.check().broke_off(),
            })),
            Poll::Pending => {
                // An empty frame is no progress.
                if self.gate.held_length() > held_before {
                    self.stall = None;
                }
                let stall = self.stall.get_or_insert_with(|| Box::pin(sleep(timeout)));
                ready!(poll_deadline(stall.as_mut(), cx));
                Poll::Ready(Err(self.gate.check().stalled()))
            }
        }
    }
}

impl<S: Service<Request<UploadBody<R>>>, R> fmt::Debug for UploadFuture<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UploadFuture").finish_non_exhaustive()
    }
}
