use std::{
    fmt,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::{Method, Response, response::Parts};
use http_body::Body;
use pin_project_lite::pin_project;

use crate::{Peeker, Policy, SniffBody, Trusted, body::Replay, wait::Wait};

pin_project! {
    /// The response future of [`Sniff`](crate::Sniff). `F` is the inner service's future, `P` the probe's.
    pub struct ResponseFuture<F, B: Body, P = F> {
        #[pin]
        state: State<F, B, P>,
        policy: Arc<Policy>,
    }
}

pin_project! {
    #[project = StateProjection]
    enum State<F, B: Body, P> {
        Calling {
            #[pin]
            future: F,
            method: Method,
            probe: Option<Pin<Box<P>>>,
        },
        Waiting { wait: Option<Box<Wait<B, P>>> },
    }
}

impl<F, B: Body, P> ResponseFuture<F, B, P> {
    pub(crate) fn new(future: F, method: Method, policy: Arc<Policy>, probe: Option<Pin<Box<P>>>) -> Self {
        Self { state: State::Calling { future, method, probe }, policy }
    }
}

impl<F, B, P, E> Future for ResponseFuture<F, B, P>
where
    F: Future<Output = Result<Response<B>, E>>,
    P: Future<Output = Result<Response<B>, E>>,
    B: Body<Data = Bytes>,
{
    type Output = Result<Response<SniffBody<B>>, E>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let (mut state, policy) = (this.state, &**this.policy);
        loop {
            match state.as_mut().project() {
                StateProjection::Calling { future, method, probe } => {
                    let (head, body) = ready!(future.poll(cx))?.into_parts();
                    if head.status.is_informational() || head.extensions.get::<Trusted>().is_some() {
                        return Poll::Ready(Ok(Response::from_parts(head, SniffBody::direct(body))));
                    }
                    let mut peeker = policy.peek(method, head.status, &head.headers);
                    let body = if peeker.wants_bytes() {
                        let mut replay = Replay::new(body);
                        // Bytes that came with the head are judged here, before any timer exists.
                        let _ = replay.as_mut().poll_peek(&mut peeker, cx);
                        SniffBody::replayed(replay)
                    } else {
                        SniffBody::direct(body)
                    };
                    if !(peeker.wants_bytes() || (probe.is_some() && peeker.wants_probe())) {
                        return Poll::Ready(Ok(conclude(policy, head, body, &peeker, Duration::ZERO)));
                    }
                    let wait = Wait::new(head, body, peeker, probe.take(), policy.wait);
                    state.set(State::Waiting { wait: Some(Box::new(wait)) });
                }
                StateProjection::Waiting { wait } => {
                    let waited = ready!(wait.as_mut().expect(FINISHED).poll(cx));
                    let (head, body, peeker) = wait.take().expect(FINISHED).into_parts();
                    return Poll::Ready(Ok(conclude(policy, head, body, &peeker, waited)));
                }
            }
        }
    }
}

const FINISHED: &str = "a response future was polled after it had finished";

/// Decides, edits the head, and reports.
fn conclude<B>(policy: &Policy, mut head: Parts, body: B, peeker: &Peeker, waited: Duration) -> Response<B> {
    let mut decision = policy.decide(peeker);
    decision.waited = waited;
    decision.apply(&mut head.headers);
    tracing::debug!(
        target: "tower_sniffgate",
        status = head.status.as_u16(),
        rule = decision.rule().name(),
        supplied = decision.supplied_type(),
        sniffed = decision.sniffed_type(),
        served = decision.served_type(),
        skipped = decision.skipped().map(|skipped| skipped.name()),
        action = decision.action().name(),
        "decided",
    );
    head.extensions.insert(decision);
    Response::from_parts(head, body)
}

impl<F, B: Body, P> fmt::Debug for ResponseFuture<F, B, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseFuture").finish_non_exhaustive()
    }
}
