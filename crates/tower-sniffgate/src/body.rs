//! Holds the frames that an exchange has seen, and replays them as they came.

use std::{
    collections::VecDeque,
    fmt, mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::{Buf, Bytes, BytesMut};
use http::HeaderMap;
use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;
use sniffgate_policy::Exchange;

use crate::polling::FRAMES_PER_POLL;

/// Once this many frames are held, empty ones are dropped: the limit on bytes does not bound their number.
const EMPTY_FRAMES_KEPT: usize = 1024;

pin_project! {
    /// The response body of [`Sniff`](crate::Sniff): the inner body's frames, trailers and error, as they came.
    ///
    /// The inner body's data may be any `Buf`. It comes out as `Bytes`, which copies all but `Bytes` and `BytesMut`.
    pub struct SniffBody<B: Body> {
        #[pin]
        kind: Kind<B>,
    }
}

pin_project! {
    #[project = KindProjection]
    enum Kind<B: Body> {
        Direct { #[pin] body: B },
        // Boxed because a body that has been polled may not move, and a response does.
        Replayed { replay: Pin<Box<Replay<B>>> },
        // It is never polled, and is kept only for `get_ref`.
        Withheld { #[pin] body: B },
    }
}

impl<B: Body> SniffBody<B> {
    /// The inner body. Frames that were peeked at and not yet replayed are no longer in it.
    pub fn get_ref(&self) -> &B {
        match &self.kind {
            Kind::Direct { body } | Kind::Withheld { body } => body,
            Kind::Replayed { replay } => &replay.body,
        }
    }

    /// The inner body, mutably.
    pub fn get_mut(&mut self) -> &mut B
    where
        B: Unpin,
    {
        Pin::new(self).get_pin_mut().get_mut()
    }

    /// The inner body, pinned.
    pub fn get_pin_mut(self: Pin<&mut Self>) -> Pin<&mut B> {
        match self.project().kind.project() {
            KindProjection::Direct { body } | KindProjection::Withheld { body } => body,
            KindProjection::Replayed { replay } => replay.as_mut().project().body,
        }
    }

    pub(crate) fn direct(body: B) -> Self {
        Self { kind: Kind::Direct { body } }
    }

    pub(crate) fn withheld(body: B) -> Self {
        Self { kind: Kind::Withheld { body } }
    }

    pub(crate) fn replayed(replay: Pin<Box<Replay<B>>>) -> Self {
        Self { kind: Kind::Replayed { replay } }
    }

    pub(crate) fn replay(&mut self) -> Option<Pin<&mut Replay<B>>> {
        match &mut self.kind {
            Kind::Direct { .. } | Kind::Withheld { .. } => None,
            Kind::Replayed { replay } => Some(replay.as_mut()),
        }
    }
}

impl<B: Body> Body for SniffBody<B> {
    type Data = Bytes;
    type Error = B::Error;

    #[inline]
    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        match self.project().kind.project() {
            KindProjection::Direct { body } => poll_bytes(body, cx),
            KindProjection::Replayed { replay } => replay.as_mut().poll_frame(cx),
            KindProjection::Withheld { .. } => Poll::Ready(None),
        }
    }

    fn is_end_stream(&self) -> bool {
        match &self.kind {
            Kind::Direct { body } => body.is_end_stream(),
            Kind::Replayed { replay } => replay.is_drained() && replay.body.is_end_stream(),
            Kind::Withheld { .. } => true,
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.kind {
            Kind::Direct { body } => body.size_hint(),
            Kind::Replayed { replay } if replay.is_drained() => replay.body.size_hint(),
            Kind::Replayed { replay } => replay.held.size_hint(),
            Kind::Withheld { .. } => SizeHint::with_exact(0),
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

#[inline]
fn poll_bytes<B: Body>(
    body: Pin<&mut B>,
    cx: &mut Context<'_>,
) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
    body.poll_frame(cx).map_ok(|frame| frame.map_data(|mut data| data.copy_to_bytes(data.remaining())))
}

pin_project! {
    /// A body, and what was taken from it while peeking.
    pub(crate) struct Replay<B: Body> {
        #[pin]
        body: B,
        held: HeldFrames,
        tail: Tail<B::Error>,
    }
}

/// What follows the held frames.
enum Tail<E> {
    Stream,
    Trailers(Box<HeaderMap>),
    Error(E),
    End,
}

impl<B: Body> Replay<B> {
    pub(crate) fn new(body: B) -> Pin<Box<Self>> {
        let held = HeldFrames { initial_hint: body.size_hint(), ..HeldFrames::default() };
        Box::pin(Self { body, held, tail: Tail::Stream })
    }

    /// Feeds the exchange frame after frame, and holds them, until it wants no more.
    pub(crate) fn poll_peek(self: Pin<&mut Self>, exchange: &mut Exchange, cx: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        for _ in 0..FRAMES_PER_POLL {
            if !exchange.wants_bytes() {
                return Poll::Ready(());
            }
            if this.body.is_end_stream() {
                exchange.end();
                continue;
            }
            match ready!(poll_bytes(this.body.as_mut(), cx)).map(|frame| frame.map(Frame::into_data)) {
                Some(Ok(Ok(data))) => {
                    exchange.feed(&data);
                    // So the last frame of a short body is not copied, which saves two allocations.
                    if exchange.wants_bytes() && this.body.is_end_stream() {
                        exchange.end();
                    }
                    this.held.push(data, !exchange.wants_bytes());
                }
                Some(Ok(Err(frame))) => {
                    exchange.end();
                    *this.tail = frame.into_trailers().map_or(Tail::Stream, |map| Tail::Trailers(map.into()));
                }
                Some(Err(error)) => {
                    exchange.fail();
                    *this.tail = Tail::Error(error);
                }
                None => {
                    exchange.end();
                    *this.tail = Tail::End;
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
        if let Tail::Stream = this.tail {
            return poll_bytes(this.body, cx);
        }
        Poll::Ready(match mem::replace(this.tail, Tail::End) {
            Tail::Trailers(trailers) => Some(Ok(Frame::trailers(*trailers))),
            Tail::Error(error) => Some(Err(error)),
            Tail::Stream | Tail::End => None,
        })
    }

    fn is_drained(&self) -> bool {
        self.held.is_empty() && matches!(self.tail, Tail::Stream | Tail::End)
    }
}

/// The data frames that were taken from a body.
///
/// The last one, which gave the exchange its answer, is kept as it is. Those before it are small and are
/// copied, because each could keep a whole read buffer alive.
#[derive(Default)]
struct HeldFrames {
    copied: BytesMut,
    lengths: VecDeque<u32>,
    last: Option<Bytes>,
    /// The body's size hint from before it was polled.
    initial_hint: SizeHint,
    replayed: u64,
}

impl HeldFrames {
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

    fn size_hint(&self) -> SizeHint {
        let mut hint = SizeHint::new();
        hint.set_lower(self.initial_hint.lower().saturating_sub(self.replayed));
        if let Some(upper) = self.initial_hint.upper() {
            hint.set_upper(upper.saturating_sub(self.replayed));
        }
        hint
    }
}
