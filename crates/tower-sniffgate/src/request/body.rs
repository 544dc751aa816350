//! The request body that the inner service gets.

use std::{
    fmt,
    pin::Pin,
    sync::{Arc, Mutex, PoisonError},
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;
use sniffgate_policy::Refusal;
use tower::BoxError;

use super::gate::{Gate, Stop};

pin_project! {
    /// A request's body behind an [`UploadLayer`](crate::UploadLayer): the same bytes, and the same trailers.
    ///
    /// If the upload is refused after it has begun, the body fails with the [`Refusal`] before its last byte.
    /// While bytes wait for a verdict, its frames are empty.
    pub struct UploadBody<B> {
        #[pin]
        kind: Kind<B>,
    }
}

pin_project! {
    #[project = KindProjection]
    enum Kind<B> {
        Unchecked { #[pin] body: B },
        Checked { gate: Option<Box<Gate<B>>>, late: LateRefusal<B> },
    }
}

/// A refusal, and what is still to come of the body that was refused.
pub(super) struct Refused<B> {
    pub(super) refusal: Refusal,
    pub(super) unread: Option<Pin<Box<B>>>,
}

/// Carries a refusal from the body, wherever the inner service has taken it, back to the response future.
pub(super) struct LateRefusal<B>(Arc<Mutex<Option<Refused<B>>>>);

impl<B> LateRefusal<B> {
    fn set(&self, refused: Refused<B>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(refused);
    }

    pub(super) fn take(&self) -> Option<Refused<B>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl<B> UploadBody<B> {
    pub(super) fn unchecked(body: B) -> Self {
        Self { kind: Kind::Unchecked { body } }
    }

    pub(super) fn checked(gate: Box<Gate<B>>) -> (Self, LateRefusal<B>) {
        let slot = Arc::default();
        let late = LateRefusal(Arc::clone(&slot));
        (Self { kind: Kind::Checked { gate: Some(gate), late } }, LateRefusal(slot))
    }
}

/// An empty body, which [`probe_ranges`](crate::SniffLayer::probe_ranges) needs inside this layer.
impl<B: Default> Default for UploadBody<B> {
    fn default() -> Self {
        Self::unchecked(B::default())
    }
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>>> Body for UploadBody<B> {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let (slot, late) = match self.project().kind.project() {
            KindProjection::Unchecked { body } => return body.poll_frame(cx).map_err(Into::into),
            KindProjection::Checked { gate, late } => (gate, late),
        };
        // A reader that polls on after an error must not take the body for whole.
        let Some(gate) = slot else { return Poll::Ready(Some(Err("the upload has failed".into()))) };
        let stop = match ready!(gate.poll_frame(cx)) {
            Ok(frame) => return Poll::Ready(frame.map(Ok)),
            Err(stop) => stop,
        };
        let unread = slot.take().and_then(|gate| gate.into_unread());
        Poll::Ready(Some(Err(match stop {
            Stop::Broken(error) => error,
            Stop::Refused(refusal) => {
                late.set(Refused { refusal: refusal.clone(), unread });
                refusal.into()
            }
        })))
    }

    fn is_end_stream(&self) -> bool {
        match &self.kind {
            Kind::Unchecked { body } => body.is_end_stream(),
            Kind::Checked { gate, .. } => gate.as_ref().is_some_and(|gate| gate.is_end_stream()),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.kind {
            Kind::Unchecked { body } => body.size_hint(),
            Kind::Checked { gate, .. } => gate.as_ref().map(|gate| gate.size_hint()).unwrap_or_default(),
        }
    }
}

impl<B> fmt::Debug for UploadBody<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UploadBody").finish_non_exhaustive()
    }
}
