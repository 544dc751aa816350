use std::{
    future::poll_fn,
    mem,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use http::{header, response::Parts};
use http_body::{Body, Frame, SizeHint};
use hyper::body::Incoming;
use tokio::{task::spawn_local, time::Instant};

use super::{Connection, Failure, Origin, Upload};

/// A response's body. Dropped before its end, it closes the origin's connection.
pub struct Download(State);

enum State {
    Streaming(Streaming),
    /// A text of our own.
    Text(Bytes),
    Ended,
    Failed,
}

struct Streaming {
    body: Incoming,
    connection: Box<Connection>,
    upload: Upload,
    origin: Rc<Origin>,
    is_success: bool,
    /// How long it may be silent, and since when it has been.
    patience: Duration,
    silent_since: Option<Instant>,
}

impl Download {
    pub(super) fn new(
        head: &Parts,
        body: Incoming,
        connection: Box<Connection>,
        upload: Upload,
        origin: &Rc<Origin>,
    ) -> Self {
        const EVENTS: &[u8] = b"text/event-stream";
        let label =
            head.headers.get(header::CONTENT_TYPE).and_then(|label| label.as_bytes().get(..EVENTS.len()));
        let is_event_stream = label.is_some_and(|label| label.eq_ignore_ascii_case(EVENTS));
        let patience = if is_event_stream { origin.timeouts.stream } else { origin.timeouts.body };
        let (origin, is_success) = (Rc::clone(origin), head.status.is_success());
        let streaming =
            Streaming { body, connection, upload, origin, is_success, patience, silent_since: None };
        if streaming.body.is_end_stream() {
            streaming.release();
            return Self(State::Ended);
        }
        Self(State::Streaming(streaming))
    }
}

impl From<&'static str> for Download {
    fn from(text: &'static str) -> Self {
        Self(if text.is_empty() { State::Ended } else { State::Text(text.into()) })
    }
}

impl Body for Download {
    type Data = Bytes;
    type Error = Failure;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Failure>>> {
        let State::Streaming(streaming) = &mut self.0 else {
            return Poll::Ready(match mem::replace(&mut self.0, State::Ended) {
                State::Text(text) => Some(Ok(Frame::data(text))),
                _ => None,
            });
        };
        let frame = std::task::ready!(streaming.poll_frame(cx));
        match &frame {
            Some(Ok(frame)) if frame.is_data() && !streaming.body.is_end_stream() => {}
            Some(Ok(_)) | None => {
                if let State::Streaming(streaming) = mem::replace(&mut self.0, State::Ended) {
                    streaming.release();
                }
            }
            Some(Err(failure)) => {
                failure.report(&streaming.origin);
                self.0 = State::Failed;
            }
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        matches!(self.0, State::Ended)
    }

    fn size_hint(&self) -> SizeHint {
        match &self.0 {
            State::Streaming(streaming) => streaming.body.size_hint(),
            State::Text(text) => SizeHint::with_exact(text.len() as u64),
            State::Ended => SizeHint::with_exact(0),
            State::Failed => SizeHint::new(),
        }
    }
}

impl Streaming {
    fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Failure>>> {
        let mut polled = Pin::new(&mut self.body).poll_frame(cx);
        if polled.is_pending() {
            self.connection.drive(cx);
            polled = Pin::new(&mut self.body).poll_frame(cx);
        }
        if polled.is_ready() {
            self.silent_since = None;
            return polled.map_err(|error| {
                if self.upload.is_broken() { Failure::BrokenUpload } else { Failure::Body(error) }
            });
        }
        let since = self.upload.progress_since(*self.silent_since.get_or_insert_with(Instant::now));
        self.connection.alarm.poll_until(since + self.patience, cx).map(|()| Some(Err(Failure::BodyTimeout)))
    }

    /// After the body's end: pools the connection if it can carry another request.
    fn release(mut self) {
        if self.connection.is_idle() {
            self.origin.pool.put(self.connection);
        } else if self.is_success && self.connection.is_open() {
            spawn_local(self.finish_upload());
        }
    }

    /// An origin may accept a request before it has all of it. One that refuses wants no more.
    async fn finish_upload(mut self) {
        let began = Instant::now();
        let is_idle = poll_fn(|cx| {
            self.connection.drive(cx);
            let is_idle = self.connection.is_ready();
            if is_idle || !self.connection.is_open() {
                return Poll::Ready(is_idle);
            }
            let deadline = self.upload.progress_since(began) + self.origin.timeouts.body;
            self.connection.alarm.poll_until(deadline, cx).map(|()| false)
        });
        if is_idle.await {
            self.origin.pool.put(self.connection);
        }
    }
}
