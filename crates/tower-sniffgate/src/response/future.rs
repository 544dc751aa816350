//! The Layer's driver of an [`Exchange`]: it polls whatever the exchange waits for, and keeps the time.

use std::{
    fmt,
    pin::Pin,
    task::{Context, Poll, ready},
};

use http::{Response, StatusCode, response::Parts};
use http_body::Body;
use pin_project_lite::pin_project;
use sniffgate_policy::{Decision, Exchange, Step};
use tokio::time::{Instant, Sleep, sleep};

use super::predicate::{self, Predicate};
use crate::{
    body::{Replay, SniffBody},
    polling::poll_deadline,
};

const POLLED_AFTER_READY: &str = "a response future was polled after it had finished";

pin_project! {
    /// The response future of [`Sniff`](crate::Sniff). `F` is the inner service's future, `P` the probe's.
    pub struct ResponseFuture<F, B: Body, P> {
        #[pin]
        state: State<F, B>,
        exchange: Exchange,
        // It sends nothing until it is polled.
        probe: Option<Pin<Box<P>>>,
        predicate: Option<Predicate>,
    }
}

pin_project! {
    #[project = StateProjection]
    enum State<F, B: Body> {
        Calling { #[pin] future: F },
        Waiting { wait: Option<Box<Wait<B>>> },
    }
}

/// A response that is held back. One deadline covers its body and the probe.
struct Wait<B: Body> {
    head: Parts,
    body: SniffBody<B>,
    probe_body: Option<Pin<Box<Replay<B>>>>,
    started: Instant,
    deadline: Pin<Box<Sleep>>,
}

impl<F, B: Body, P> ResponseFuture<F, B, P> {
    pub(super) fn new(
        future: F,
        exchange: Exchange,
        probe: Option<Pin<Box<P>>>,
        predicate: Option<Predicate>,
    ) -> Self {
        Self { state: State::Calling { future }, exchange, probe, predicate }
    }
}

impl<F, B, P, E> Future for ResponseFuture<F, B, P>
where
    F: Future<Output = Result<Response<B>, E>>,
    P: Future<Output = Option<Response<B>>>,
    B: Body,
{
    type Output = Result<Response<SniffBody<B>>, E>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let exchange = this.exchange;
        loop {
            match this.state.as_mut().project() {
                StateProjection::Calling { future } => {
                    let (head, body) = ready!(future.poll(cx))?.into_parts();
                    if predicate::exempts(exchange.policy(), this.predicate.as_ref(), &head) {
                        return Poll::Ready(Ok(Response::from_parts(head, SniffBody::direct(body))));
                    }
                    exchange.response(head.status, &head.headers);
                    let body = read_ready_frames(body, exchange, cx);
                    let wait = match exchange.step() {
                        Step::Forward | Step::Pass => {
                            return Poll::Ready(Ok(Response::from_parts(head, body)));
                        }
                        Step::Refuse => return Poll::Ready(Ok(refuse(exchange, body))),
                        Step::Send => return Poll::Ready(Ok(send(exchange.decide(), head, body))),
                        Step::Read | Step::Probe | Step::ReadProbe => {
                            let deadline = Box::pin(sleep(exchange.policy().wait()));
                            Wait { head, body, probe_body: None, started: Instant::now(), deadline }
                        }
                    };
                    this.state.set(State::Waiting { wait: Some(Box::new(wait)) });
                }
                StateProjection::Waiting { wait } => {
                    let held = wait.as_mut().expect(POLLED_AFTER_READY);
                    if held.poll_steps(exchange, this.probe, cx).is_pending() {
                        ready!(poll_deadline(held.deadline.as_mut(), cx));
                        exchange.time_out();
                    }
                    *this.probe = None;
                    let Wait { head, body, started, .. } = *wait.take().expect(POLLED_AFTER_READY);
                    let decision = exchange.decide().with_waited(started.elapsed());
                    return Poll::Ready(Ok(send(decision, head, body)));
                }
            }
        }
    }
}

/// Feeds the frames that came with the head. They are usually enough, and then no timer is made.
fn read_ready_frames<B: Body>(body: B, exchange: &mut Exchange, cx: &mut Context<'_>) -> SniffBody<B> {
    match exchange.step() {
        Step::Read => {
            let mut replay = Replay::new(body);
            let _ = replay.as_mut().poll_peek(exchange, cx);
            SniffBody::replayed(replay)
        }
        Step::Refuse => SniffBody::withheld(body),
        _ => SniffBody::direct(body),
    }
}

impl<B: Body> Wait<B> {
    /// Ready once there is nothing left to wait for.
    fn poll_steps(
        &mut self,
        exchange: &mut Exchange,
        probe: &mut Option<Pin<Box<impl Future<Output = Option<Response<B>>>>>>,
        cx: &mut Context<'_>,
    ) -> Poll<()> {
        loop {
            match (exchange.step(), self.body.replay(), probe.as_mut(), self.probe_body.as_mut()) {
                (Step::Read, Some(body), ..) => ready!(body.poll_peek(exchange, cx)),
                (Step::Probe, _, Some(probe), _) => match ready!(probe.as_mut().poll(cx)) {
                    Some(answer) => {
                        exchange.probe_answered(answer.status(), answer.headers());
                        self.probe_body = Some(Replay::new(answer.into_body()));
                    }
                    None => exchange.probe_failed(),
                },
                (Step::ReadProbe, .., Some(body)) => ready!(body.as_mut().poll_peek(exchange, cx)),
                _ => return Poll::Ready(()),
            }
        }
    }
}

/// Edits the head, and reports the decision.
fn send<B>(decision: Decision, mut head: Parts, body: B) -> Response<B> {
    decision.apply(&mut head.headers);
    report(&decision, head.status);
    head.extensions.insert(decision);
    Response::from_parts(head, body)
}

fn refuse<B>(exchange: &Exchange, withheld: B) -> Response<B> {
    let refusal = exchange.refusal();
    report(&exchange.decide(), refusal.status());
    refusal.map(|()| withheld)
}

fn report(decision: &Decision, status: StatusCode) {
    tracing::debug!(
        target: "tower_sniffgate",
        status = status.as_u16(),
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
}

impl<F, B: Body, P> fmt::Debug for ResponseFuture<F, B, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseFuture").finish_non_exhaustive()
    }
}
