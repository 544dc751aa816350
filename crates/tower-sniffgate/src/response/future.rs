//! The response future: wait for the head, gather evidence, then apply the decision.

use std::{
    fmt,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use http::{Response, response::Parts};
use http_body::Body;
use pin_project_lite::pin_project;
use sniffgate_policy::{Peeker, Policy, RequestInfo};

use super::{predicate::ScopedPolicy, wait::Wait};
use crate::body::{Replay, SniffBody};

const POLLED_AFTER_READY: &str = "a response future was polled after it had finished";

pin_project! {
    /// The response future of [`Sniff`](crate::Sniff). `F` is the inner service's future, `P` the probe's.
    pub struct ResponseFuture<F, B: Body, P = F> {
        #[pin]
        state: State<F, B, P>,
        scoped: Arc<ScopedPolicy>,
    }
}

pin_project! {
    #[project = StateProjection]
    enum State<F, B: Body, P> {
        Calling {
            #[pin]
            future: F,
            request: RequestInfo,
            probe: Option<Pin<Box<P>>>,
        },
        Waiting { wait: Option<Box<Wait<B, P>>> },
    }
}

impl<F, B: Body, P> ResponseFuture<F, B, P> {
    pub(super) fn new(
        future: F,
        request: RequestInfo,
        scoped: Arc<ScopedPolicy>,
        probe: Option<Pin<Box<P>>>,
    ) -> Self {
        Self { state: State::Calling { future, request, probe }, scoped }
    }
}

impl<F, B, P, E> Future for ResponseFuture<F, B, P>
where
    F: Future<Output = Result<Response<B>, E>>,
    P: Future<Output = Result<Response<B>, E>>,
    B: Body,
{
    type Output = Result<Response<SniffBody<B>>, E>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let policy = &this.scoped.policy;
        loop {
            match this.state.as_mut().project() {
                StateProjection::Calling { future, request, probe } => {
                    let (head, body) = ready!(future.poll(cx))?.into_parts();
                    if this.scoped.exempts(&head) {
                        return Poll::Ready(Ok(Response::from_parts(head, SniffBody::direct(body))));
                    }
                    let mut peeker = policy.peek_response(request, head.status, &head.headers);
                    let body = peek_at_ready_frames(body, &mut peeker, cx);
                    let must_wait = peeker.wants_bytes() || (probe.is_some() && peeker.wants_probe());
                    if !must_wait {
                        return Poll::Ready(Ok(finish(policy, head, body, &peeker, Duration::ZERO)));
                    }
                    let wait = Wait::new(head, body, peeker, probe.take(), policy.wait());
                    this.state.set(State::Waiting { wait: Some(Box::new(wait)) });
                }
                StateProjection::Waiting { wait } => {
                    let waited = ready!(wait.as_mut().expect(POLLED_AFTER_READY).poll(policy, cx));
                    let (head, body, peeker) = wait.take().expect(POLLED_AFTER_READY).into_parts();
                    return Poll::Ready(Ok(finish(policy, head, body, &peeker, waited)));
                }
            }
        }
    }
}

/// Shows the peeker the frames that came with the head. They are usually enough, and then no timer is made.
fn peek_at_ready_frames<B: Body>(body: B, peeker: &mut Peeker, cx: &mut Context<'_>) -> SniffBody<B> {
    if !peeker.wants_bytes() {
        return SniffBody::direct(body);
    }
    let mut replay = Replay::new(body);
    let _ = replay.as_mut().poll_peek(peeker, cx);
    SniffBody::replayed(replay)
}

/// Decides, edits the head, and reports.
fn finish<B>(policy: &Policy, mut head: Parts, body: B, peeker: &Peeker, waited: Duration) -> Response<B> {
    let decision = policy.decide(peeker).with_waited(waited);
    decision.apply(&mut head.headers);
    tracing::debug!(
        target: "tower_sniffgate",
        status = head.status.as_u16(),
        mode = decision.mode().name(),
        profile = decision.profile().name(),
        rule = decision.rule().name(),
        supplied = decision.supplied_type(),
        sniffed = decision.sniffed_type(),
        served = decision.served_type(),
        skipped = decision.skipped().map(|skipped| skipped.name()),
        format = decision.format(),
        action = decision.action().name(),
        witness = decision.witness().map(|witness| witness.name()),
        attachment = decision.is_attachment(),
        no_store = decision.is_no_store(),
        waited = ?decision.waited(),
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
