//! A scripted body, and ways to send it through the layer.

#[allow(dead_code, reason = "the policy's own tests use the rest")]
#[path = "../../../sniffgate-policy/tests/policy/support.rs"]
mod heads;

use std::{
    collections::VecDeque,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderMap, Response};
use http_body::{Body, Frame, SizeHint};
use tokio::time::{Sleep, sleep};
use tower::{Layer, ServiceExt, service_fn};
use tower_sniffgate::{SniffBody, SniffLayer};

pub use self::heads::*;

impl Origin {
    pub fn response(&self, body: Script) -> Response<Script> {
        let mut response = Response::new(body);
        *response.status_mut() = self.status;
        *response.headers_mut() = self.headers.clone();
        response
    }

    /// What the client gets through the layer.
    pub async fn streams(&self, layer: &SniffLayer, body: Script) -> (Sent, SniffBody<Script>) {
        let mut response = Some(self.response(body));
        let service = layer.layer(service_fn(|_| std::future::ready(response.take().ok_or("called twice"))));
        Sent::of(service.oneshot(self.request()).await.unwrap())
    }
}

impl Sent {
    pub fn of<B>(response: Response<B>) -> (Self, B) {
        let (mut head, body) = response.into_parts();
        (Self { headers: head.headers, decision: head.extensions.remove().unwrap() }, body)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Data(Bytes),
    Pause(Duration),
    Trailers(HeaderMap),
    Fail,
}

pub fn data(bytes: &[u8]) -> Step {
    Step::Data(Bytes::copy_from_slice(bytes))
}

pub fn pause(milliseconds: u64) -> Step {
    Step::Pause(Duration::from_millis(milliseconds))
}

/// A body that plays steps, counts its polls, and minds being polled after its end.
#[derive(Debug)]
pub struct Script {
    steps: VecDeque<Step>,
    sleep: Option<Pin<Box<Sleep>>>,
    is_sized: bool,
    is_over: bool,
    pub polls: Arc<AtomicUsize>,
}

impl Script {
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        Self {
            steps: steps.into_iter().collect(),
            sleep: None,
            is_sized: false,
            is_over: false,
            polls: Arc::default(),
        }
    }

    /// Gives it an exact size hint, as a body with a `Content-Length` has.
    pub fn sized(self) -> Self {
        Self { is_sized: true, ..self }
    }
}

impl Body for Script {
    type Data = Bytes;
    type Error = &'static str;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        assert!(!self.is_over, "polled after its end");
        self.polls.fetch_add(1, Relaxed);
        loop {
            if let Some(sleep) = &mut self.sleep {
                ready!(sleep.as_mut().poll(cx));
                self.sleep = None;
            }
            let step = self.steps.pop_front();
            self.is_over = matches!(step, None | Some(Step::Fail));
            match step {
                Some(Step::Pause(time)) => self.sleep = Some(Box::pin(sleep(time))),
                Some(Step::Data(bytes)) => return Poll::Ready(Some(Ok(Frame::data(bytes)))),
                Some(Step::Trailers(trailers)) => return Poll::Ready(Some(Ok(Frame::trailers(trailers)))),
                Some(Step::Fail) => return Poll::Ready(Some(Err("broke off"))),
                None => return Poll::Ready(None),
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.is_sized && self.steps.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        let left =
            self.steps.iter().map(|step| if let Step::Data(bytes) = step { bytes.len() as u64 } else { 0 });
        if self.is_sized { SizeHint::with_exact(left.sum()) } else { SizeHint::new() }
    }
}

/// All that a body yields, as the steps that would yield it.
pub async fn drain(mut body: SniffBody<Script>) -> Vec<Step> {
    let mut steps = Vec::new();
    while let Some(frame) = http_body_util::BodyExt::frame(&mut body).await {
        let Ok(frame) = frame else { return [steps, vec![Step::Fail]].concat() };
        steps.push(
            frame.into_data().map_or_else(|frame| Step::Trailers(frame.into_trailers().unwrap()), Step::Data),
        );
    }
    steps
}
