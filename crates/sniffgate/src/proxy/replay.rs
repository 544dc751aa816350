//! A request's body that can be sent again, as long as little of it has been read.

use std::{
    cell::RefCell,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use tokio::time::Instant;

/// The largest body of which a copy is kept.
const MAX_COPY: usize = 64 << 10;

/// Clones share one body. One is read, and another is kept to [`rewind`](Self::rewind).
pub struct ReplayBody<B>(Option<Rc<RefCell<Shared<B>>>>);

struct Shared<B> {
    body: B,
    has_ended: bool,
    /// All that has been read. `None` once that is more than `max_copy`, or more than data.
    copy: Option<Vec<u8>>,
    max_copy: usize,
    /// Whether the copy is the next frame.
    replays: bool,
    awaits_client: bool,
    /// When the client last gave something, or the wait for it began.
    moved_at: Option<Instant>,
}

impl<B: Body> ReplayBody<B> {
    /// Without `keeps_copy`, it can be rewound only until it is first read.
    pub fn new(body: B, keeps_copy: bool) -> Self {
        Self((!body.is_end_stream()).then(|| {
            let fits = body.size_hint().lower() <= MAX_COPY as u64;
            let max_copy = if keeps_copy && fits { MAX_COPY } else { 0 };
            Rc::new(RefCell::new(Shared {
                body,
                has_ended: false,
                copy: Some(Vec::new()),
                max_copy,
                replays: false,
                awaits_client: false,
                moved_at: None,
            }))
        }))
    }

    /// The body from its start again, if all that was read has been kept.
    pub fn rewind(self) -> Option<Self> {
        if let Some(shared) = &self.0 {
            let mut shared = shared.borrow_mut();
            shared.replays = !shared.copy.as_ref()?.is_empty();
        }
        Some(self)
    }
}

impl<B> ReplayBody<B> {
    /// Whether the request has no body.
    pub fn is_absent(&self) -> bool {
        self.0.is_none()
    }

    /// Whether its reader is waiting for the client to send more, or the client has broken it off.
    pub fn awaits_client(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.borrow().awaits_client)
    }

    /// For how long it has waited, for the client or else for the origin. `None` until it is first read.
    pub fn waited(&self) -> Option<Duration> {
        Some(self.0.as_ref()?.borrow().moved_at?.elapsed())
    }
}

impl<B> Clone for ReplayBody<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: Body<Data = Bytes> + Unpin> Body for ReplayBody<B> {
    type Data = Bytes;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        self.0.as_ref().map_or(Poll::Ready(None), |shared| shared.borrow_mut().poll_frame(cx))
    }

    fn size_hint(&self) -> SizeHint {
        let Some(shared) = &self.0 else { return SizeHint::with_exact(0) };
        let shared = shared.borrow();
        let replayed = shared.copy.as_ref().filter(|_| shared.replays).map_or(0, Vec::len);
        let rest = if shared.has_ended { Some(0) } else { shared.body.size_hint().exact() };
        rest.map_or_else(SizeHint::new, |rest| SizeHint::with_exact(replayed as u64 + rest))
    }
}

impl<B: Body<Data = Bytes> + Unpin> Shared<B> {
    fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        if std::mem::take(&mut self.replays) {
            return Poll::Ready(self.copy.clone().map(|copy| Ok(Frame::data(copy.into()))));
        }
        if self.has_ended {
            return Poll::Ready(None);
        }
        let polled = Pin::new(&mut self.body).poll_frame(cx);
        if polled.is_ready() || !self.awaits_client {
            self.moved_at = Some(Instant::now());
        }
        self.awaits_client = matches!(polled, Poll::Pending | Poll::Ready(Some(Err(_))));
        let Some(frame) = ready!(polled) else {
            self.has_ended = true;
            return Poll::Ready(None);
        };
        match (&mut self.copy, frame.as_ref().ok().and_then(Frame::data_ref)) {
            (Some(copy), Some(data)) if copy.len() + data.len() <= self.max_copy => {
                copy.extend_from_slice(data)
            }
            _ => self.copy = None,
        }
        Poll::Ready(Some(frame))
    }
}
