use std::{
    collections::VecDeque,
    fmt, mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::{Bytes, BytesMut};
use http::HeaderMap;
use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;

use crate::Peeker;

/// Frames that one poll may take from a body that is always ready, before other tasks get a turn.
const FRAMES_PER_POLL: usize = 64;
/// Empty frames are kept only among this many, since no limit on bytes bounds their number.
const EMPTY_FRAMES_KEPT: usize = 1024;

pin_project! {
    /// The response body of [`Sniff`](crate::Sniff): the inner body's frames, trailers and error, as they came.
    pub struct SniffBody<B: Body> {
        #[pin]
        source: Source<B>,
    }
}

pin_project! {
    #[project = SourceProjection]
    enum Source<B: Body> {
        Direct { #[pin] body: B },
        // Boxed because a body that has been polled may not move, and a response does.
        Replayed { replay: Pin<Box<Replay<B>>> },
    }
}

impl<B: Body> SniffBody<B> {
    pub(crate) fn direct(body: B) -> Self {
        Self { source: Source::Direct { body } }
    }

    pub(crate) fn replayed(replay: Pin<Box<Replay<B>>>) -> Self {
        Self { source: Source::Replayed { replay } }
    }

    pub(crate) fn replay(&mut self) -> Option<Pin<&mut Replay<B>>> {
        match &mut self.source {
            Source::Direct { .. } => None,
            Source::Replayed { replay } => Some(replay.as_mut()),
        }
    }
}

impl<B: Body<Data = Bytes>> Body for SniffBody<B> {
    type Data = Bytes;
    type Error = B::Error;

    #[inline]
    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        match self.project().source.project() {
            SourceProjection::Direct { body } => body.poll_frame(cx),
            SourceProjection::Replayed { replay } => replay.as_mut().poll_frame(cx),
        }
    }

    fn is_end_stream(&self) -> bool {
        match &self.source {
            Source::Direct { body } => body.is_end_stream(),
            Source::Replayed { replay } => replay.is_drained() && replay.body.is_end_stream(),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.source {
            Source::Direct { body } => body.size_hint(),
            Source::Replayed { replay } if replay.is_drained() => replay.body.size_hint(),
            Source::Replayed { replay } => replay.held.hint(),
        }
    }
}

impl<B: Body + Default> Default for SniffBody<B> {
    fn default() -> Self {
        Self::direct(B::default())
    }
}

impl<B: Body> fmt::Debug for SniffBody<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SniffBody").finish_non_exhaustive()
    }
}

pin_project! {
    /// A body, and what was taken from it while peeking.
    pub(crate) struct Replay<B: Body> {
        #[pin]
        body: B,
        held: Held,
        then: Then<B::Error>,
    }
}

/// What follows the held frames.
enum Then<E> {
    Stream,
    Trailers(Box<HeaderMap>),
    Error(E),
    End,
}

impl<B: Body<Data = Bytes>> Replay<B> {
    pub(crate) fn new(body: B) -> Pin<Box<Self>> {
        let held = Held { whole: body.size_hint(), ..Held::default() };
        Box::pin(Self { body, held, then: Then::Stream })
    }

    /// Shows the peeker frame after frame, and holds them, until it wants no more.
    pub(crate) fn poll_peek(self: Pin<&mut Self>, peeker: &mut Peeker, cx: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        for _ in 0..FRAMES_PER_POLL {
            if !peeker.wants_bytes() {
                return Poll::Ready(());
            }
            if this.body.is_end_stream() {
                peeker.end();
                continue;
            }
            match ready!(this.body.as_mut().poll_frame(cx)).map(|frame| frame.map(Frame::into_data)) {
                Some(Ok(Ok(data))) => {
                    peeker.feed(&data);
                    this.held.push(data, !peeker.wants_bytes());
                }
                Some(Ok(Err(frame))) => {
                    peeker.end();
                    *this.then = frame.into_trailers().map_or(Then::Stream, |map| Then::Trailers(map.into()));
                }
                Some(Err(error)) => {
                    peeker.fail();
                    *this.then = Then::Error(error);
                }
                None => {
                    peeker.end();
                    *this.then = Then::End;
                }
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        let this = self.project();
        if let Some(data) = this.held.pop() {
            return Poll::Ready(Some(Ok(Frame::data(data))));
        }
        if let Then::Stream = this.then {
            return this.body.poll_frame(cx);
        }
        Poll::Ready(match mem::replace(this.then, Then::End) {
            Then::Trailers(trailers) => Some(Ok(Frame::trailers(*trailers))),
            Then::Error(error) => Some(Err(error)),
            Then::Stream | Then::End => None,
        })
    }

    fn is_drained(&self) -> bool {
        self.held.is_empty() && matches!(self.then, Then::Stream | Then::End)
    }
}

/// Data frames in waiting.
///
/// The frame that settled the matter is kept as it is. Those before it are small and are copied,
/// because each could keep a whole read buffer alive.
#[derive(Default)]
struct Held {
    copied: BytesMut,
    lengths: VecDeque<u32>,
    last: Option<Bytes>,
    /// The body's size hint from before it was polled.
    whole: SizeHint,
    replayed: u64,
}

impl Held {
    fn push(&mut self, data: Bytes, is_last: bool) {
        if is_last {
            self.last = Some(data);
        } else if !data.is_empty() || self.lengths.len() < EMPTY_FRAMES_KEPT {
            self.copied.extend_from_slice(&data);
            self.lengths.push_back(data.len() as u32);
        }
    }

    fn pop(&mut self) -> Option<Bytes> {
        let data = match self.lengths.pop_front() {
            Some(length) => self.copied.split_to(length as usize).freeze(),
            None => self.last.take()?,
        };
        self.replayed += data.len() as u64;
        Some(data)
    }

    fn is_empty(&self) -> bool {
        self.lengths.is_empty() && self.last.is_none()
    }

    fn hint(&self) -> SizeHint {
        let mut hint = SizeHint::new();
        hint.set_lower(self.whole.lower().saturating_sub(self.replayed));
        if let Some(upper) = self.whole.upper() {
            hint.set_upper(upper.saturating_sub(self.replayed));
        }
        hint
    }
}
