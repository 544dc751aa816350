//! Holding a head back until the evidence is in or the time is up.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use http::{Response, response::Parts};
use http_body::Body;
use sniffgate_policy::{Peeker, Policy};
use tokio::time::{Instant, Sleep, sleep};

use crate::{
    body::{Replay, SniffBody},
    polling::poll_deadline,
};

/// A response that cannot be decided yet. One deadline covers its body and the probe.
pub(super) struct Wait<B: Body, P> {
    head: Parts,
    body: SniffBody<B>,
    peeker: Peeker,
    stage: Stage<B, P>,
    started: Instant,
    deadline: Pin<Box<Sleep>>,
}

/// What is being waited for.
enum Stage<B: Body, P> {
    /// The response's own body. The probe, if there is one, has not been sent.
    Body(Option<Pin<Box<P>>>),
    ProbeHead(Pin<Box<P>>),
    ProbeBody(Pin<Box<Replay<B>>>),
}

impl<B, P, E> Wait<B, P>
where
    B: Body,
    P: Future<Output = Result<Response<B>, E>>,
{
    pub(super) fn new(
        head: Parts,
        body: SniffBody<B>,
        peeker: Peeker,
        probe: Option<Pin<Box<P>>>,
        limit: Duration,
    ) -> Self {
        let stage = Stage::Body(probe);
        Self { head, body, peeker, stage, started: Instant::now(), deadline: Box::pin(sleep(limit)) }
    }

    /// Ready, with the time that it took, once there is nothing left to wait for.
    pub(super) fn poll(&mut self, policy: &Policy, cx: &mut Context<'_>) -> Poll<Duration> {
        if self.poll_evidence(policy, cx).is_pending() {
            ready!(poll_deadline(self.deadline.as_mut(), cx));
            self.peeker.time_out();
        }
        Poll::Ready(self.started.elapsed())
    }

    fn poll_evidence(&mut self, policy: &Policy, cx: &mut Context<'_>) -> Poll<()> {
        loop {
            self.stage = match &mut self.stage {
                Stage::Body(probe) => {
                    if let Some(replay) = self.body.replay() {
                        ready!(replay.poll_peek(&mut self.peeker, cx));
                    }
                    match probe.take() {
                        Some(probe) if self.peeker.wants_probe() => Stage::ProbeHead(probe),
                        _ => return Poll::Ready(()),
                    }
                }
                Stage::ProbeHead(probe) => {
                    let Ok(answer) = ready!(probe.as_mut().poll(cx)) else {
                        self.peeker.probe_failed();
                        return Poll::Ready(());
                    };
                    policy.peek_probe(&mut self.peeker, answer.status(), answer.headers());
                    Stage::ProbeBody(Replay::new(answer.into_body()))
                }
                Stage::ProbeBody(body) => return body.as_mut().poll_peek(&mut self.peeker, cx),
            };
        }
    }

    pub(super) fn into_parts(self) -> (Parts, SniffBody<B>, Peeker) {
        (self.head, self.body, self.peeker)
    }
}
