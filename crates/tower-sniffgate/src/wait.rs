//! Holding a head back until the evidence is in or the time is up.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::{Response, response::Parts};
use http_body::Body;
use tokio::time::{Instant, Sleep, sleep};

use crate::{Peeker, SniffBody, body::Replay, probe};

/// A response that cannot be decided yet. One deadline covers its body and the probe.
pub(crate) struct Wait<B: Body, P> {
    head: Parts,
    body: SniffBody<B>,
    peeker: Peeker,
    probe: Probing<B, P>,
    since: Instant,
    deadline: Pin<Box<Sleep>>,
}

enum Probing<B: Body, P> {
    /// The request is made when this future is first polled.
    Head(Pin<Box<P>>),
    Body(Pin<Box<Replay<B>>>, Box<Peeker>),
    Over,
}

impl<B, P, E> Wait<B, P>
where
    B: Body<Data = Bytes>,
    P: Future<Output = Result<Response<B>, E>>,
{
    pub(crate) fn new(
        head: Parts,
        body: SniffBody<B>,
        peeker: Peeker,
        probe: Option<Pin<Box<P>>>,
        limit: Duration,
    ) -> Self {
        let probe = probe.filter(|_| probe::validator(&head.headers).is_some());
        let probe = probe.map_or(Probing::Over, Probing::Head);
        Self { head, body, peeker, probe, since: Instant::now(), deadline: Box::pin(sleep(limit)) }
    }

    /// Ready, with the time that it took, once there is nothing left to wait for.
    pub(crate) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Duration> {
        if self.poll_evidence(cx).is_pending() {
            // A body that is always ready can use up the task's budget, and `Sleep` then says nothing.
            if Instant::now() < self.deadline.deadline() {
                ready!(self.deadline.as_mut().poll(cx));
            }
            self.peeker.time_out();
        }
        Poll::Ready(self.since.elapsed())
    }

    fn poll_evidence(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(replay) = self.body.replay() {
            ready!(replay.poll_peek(&mut self.peeker, cx));
        }
        while self.peeker.wants_probe() {
            match &mut self.probe {
                Probing::Head(future) => {
                    let answer = ready!(future.as_mut().poll(cx)).ok();
                    self.probe = match answer.map(Response::into_parts) {
                        Some((head, body)) if probe::is_same_file(&self.head, &head) => {
                            let peeker = self.peeker.for_probe(head.status, &head.headers);
                            Probing::Body(Replay::new(body), Box::new(peeker))
                        }
                        _ => Probing::Over,
                    };
                }
                Probing::Body(body, peeker) => {
                    ready!(body.as_mut().poll_peek(peeker, cx));
                    self.peeker.adopt(peeker);
                    self.probe = Probing::Over;
                }
                Probing::Over => break,
            }
        }
        Poll::Ready(())
    }

    pub(crate) fn into_parts(self) -> (Parts, SniffBody<B>, Peeker) {
        (self.head, self.body, self.peeker)
    }
}
