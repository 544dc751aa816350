//! The response body: the inner service's, or a refusal's, which waits for a client that is still sending.
//!
//! A server that closes a socket with unread bytes in it resets the connection, and the client loses the
//! response. hyper closes as soon as a response ends, so a refusal keeps its last byte back while it drains the upload.

use std::{
    fmt,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;
use tokio::time::{Instant, Sleep, sleep};

use crate::polling::FRAMES_PER_POLL;

/// A client that sends nothing for this long has stopped, and is reading.
const QUIET: Duration = Duration::from_secs(1);

pin_project! {
    /// The response body of [`Upload`](crate::Upload). `B` is the inner service's, `R` the request's.
    pub struct UploadResponseBody<B, R> {
        #[pin]
        kind: Kind<B, R>,
    }
}

pin_project! {
    #[project = KindProjection]
    enum Kind<B, R> {
        Inner { #[pin] body: B },
        Refusal { text: Bytes, drain: Option<Drain<R>> },
    }
}

impl<B, R> UploadResponseBody<B, R> {
    pub(super) fn inner(body: B) -> Self {
        Self { kind: Kind::Inner { body } }
    }

    pub(super) fn refusal(text: Bytes, drain: Option<Drain<R>>) -> Self {
        Self { kind: Kind::Refusal { text, drain } }
    }

    /// The inner service's body, for a server that drains connections by itself.
    ///
    /// # Errors
    ///
    /// If the upload was refused. The error is the text for the client.
    pub fn into_inner(self) -> Result<B, Bytes> {
        match self.kind {
            Kind::Inner { body } => Ok(body),
            Kind::Refusal { text, .. } => Err(text),
        }
    }
}

/// An empty body, for layers around this one that answer by themselves, as tower-http's `CorsLayer` does.
impl<B, R> Default for UploadResponseBody<B, R> {
    fn default() -> Self {
        Self::refusal(Bytes::new(), None)
    }
}

impl<B: Body<Data = Bytes>, R: Body> Body for UploadResponseBody<B, R> {
    type Data = Bytes;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        let (text, drain) = match self.project().kind.project() {
            KindProjection::Inner { body } => return body.poll_frame(cx),
            KindProjection::Refusal { text, drain } => (text, drain),
        };
        let length = match drain {
            Some(_) if text.len() > 1 => text.len() - 1,
            Some(draining) => {
                ready!(draining.poll(cx));
                *drain = None;
                text.len()
            }
            None => text.len(),
        };
        Poll::Ready((length > 0).then(|| Ok(Frame::data(text.split_to(length)))))
    }

    fn is_end_stream(&self) -> bool {
        match &self.kind {
            Kind::Inner { body } => body.is_end_stream(),
            Kind::Refusal { text, .. } => text.is_empty(),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.kind {
            Kind::Inner { body } => body.size_hint(),
            Kind::Refusal { text, .. } => SizeHint::with_exact(text.len() as u64),
        }
    }
}

impl<B, R> fmt::Debug for UploadResponseBody<B, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UploadResponseBody").finish_non_exhaustive()
    }
}

/// Reads a refused upload and throws it away, until it ends, goes quiet, or the time is up.
pub(super) struct Drain<R> {
    body: Pin<Box<R>>,
    limit: Duration,
    started: Instant,
    quiet: Pin<Box<Sleep>>,
}

impl<R: Body> Drain<R> {
    pub(super) fn new(body: Pin<Box<R>>, limit: Duration) -> Self {
        Self { body, limit, started: Instant::now(), quiet: Box::pin(sleep(QUIET.min(limit))) }
    }

    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        for _ in 0..FRAMES_PER_POLL {
            let left = self.limit.saturating_sub(self.started.elapsed());
            match self.body.as_mut().poll_frame(cx) {
                Poll::Ready(Some(Ok(_))) if !left.is_zero() && !self.body.is_end_stream() => {
                    self.quiet.as_mut().reset(Instant::now() + QUIET.min(left));
                }
                Poll::Ready(_) => return Poll::Ready(()),
                Poll::Pending => return self.quiet.as_mut().poll(cx),
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}
