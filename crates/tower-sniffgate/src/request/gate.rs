//! Reads a request's body through its check, and gives out only the bytes that the check has cleared.

use std::{
    collections::VecDeque,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::{Bytes, BytesMut};
use http_body::{Body, Frame, SizeHint};
use sniffgate_policy::{Refusal, UploadCheck};
use tower::BoxError;

use super::found::FoundFiles;
use crate::polling::FRAMES_PER_POLL;

pub(super) struct Gate<B> {
    /// Absent once it has ended.
    source: Option<Pin<Box<B>>>,
    check: UploadCheck,
    /// Cleared, and not yet asked for.
    ready: VecDeque<Frame<Bytes>>,
    /// Read, and not yet cleared. They are copied, since a tiny frame can keep a large buffer alive.
    held: BytesMut,
    /// How many bytes have gone to `ready`, ever.
    released: u64,
    found: FoundFiles,
}

/// Why no more of a body comes through.
pub(super) enum Stop {
    Refused(Refusal),
    Broken(BoxError),
}

impl<B> Gate<B> {
    pub(super) fn new(source: B, check: UploadCheck) -> Self {
        let found = FoundFiles::default();
        // An empty file has its verdict already.
        found.update(&check);
        Self {
            source: Some(Box::pin(source)),
            check,
            ready: VecDeque::new(),
            held: BytesMut::new(),
            released: 0,
            found,
        }
    }

    pub(super) fn check(&self) -> &UploadCheck {
        &self.check
    }

    /// How many bytes wait to be cleared.
    pub(super) fn held_length(&self) -> usize {
        self.held.len()
    }

    pub(super) fn found(&self) -> FoundFiles {
        self.found.clone()
    }

    /// The rest of the client's body, if there is any.
    pub(super) fn into_unread(self) -> Option<Pin<Box<B>>> {
        self.source
    }

    /// Moves what the check has cleared, of the held bytes and then of `data`, to `ready`, and holds the rest.
    fn release(&mut self, mut data: Bytes) {
        let newly_cleared = (self.check.cleared() - self.released) as usize;
        self.released = self.check.cleared();
        let from_held = newly_cleared.min(self.held.len());
        if from_held > 0 {
            self.ready.push_back(Frame::data(self.held.split_to(from_held).freeze()));
        }
        if newly_cleared > from_held {
            self.ready.push_back(Frame::data(data.split_to(newly_cleared - from_held)));
        }
        self.held.extend_from_slice(&data);
    }
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>>> Gate<B> {
    /// Reads while the check [wants bytes](UploadCheck::wants_bytes), which it must at the call.
    pub(super) fn poll_verdict(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Stop>> {
        for _ in 0..FRAMES_PER_POLL {
            ready!(self.poll_read(cx))?;
            if !self.check.wants_bytes() {
                return Poll::Ready(Ok(()));
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    /// Shows the check one more frame, or the body's end.
    fn poll_read(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Stop>> {
        let Some(source) = &mut self.source else { return Poll::Ready(Ok(())) };
        let frame = ready!(source.as_mut().poll_frame(cx)).transpose();
        let (data, trailers) = match frame.map_err(|error| Stop::Broken(error.into()))?.map(Frame::into_data)
        {
            Some(Ok(data)) => (Some(data), None),
            Some(Err(trailers)) => (None, Some(trailers)),
            None => (None, None),
        };
        // The verdict on the whole must come before the last bytes go, or the origin would have them all.
        let is_last = data.is_none() || source.is_end_stream();
        if is_last {
            self.source = None;
        }
        let data = data.unwrap_or_default();
        self.check.feed(&data).map_err(Stop::Refused)?;
        if is_last {
            self.check.end().map_err(Stop::Refused)?;
        }
        self.found.update(&self.check);
        self.release(data);
        self.ready.extend(trailers);
        Poll::Ready(Ok(()))
    }

    /// Bytes that come and are held make an empty frame, so that a reader with a timeout sees the client move.
    pub(super) fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Frame<Bytes>>, Stop>> {
        if self.ready.is_empty() {
            ready!(self.poll_read(cx))?;
        }
        let sign_of_life = || self.source.is_some().then(|| Frame::data(Bytes::new()));
        Poll::Ready(Ok(self.ready.pop_front().or_else(sign_of_life)))
    }

    pub(super) fn is_end_stream(&self) -> bool {
        self.ready.is_empty()
            && self.held.is_empty()
            && self.source.as_ref().is_none_or(|source| source.is_end_stream())
    }

    pub(super) fn size_hint(&self) -> SizeHint {
        let ready = self.ready.iter().filter_map(Frame::data_ref).map(Bytes::len);
        let here = (ready.sum::<usize>() + self.held.len()) as u64;
        let unread = self.source.as_ref().map_or(SizeHint::with_exact(0), |source| source.size_hint());
        let mut hint = SizeHint::new();
        hint.set_lower(unread.lower().saturating_add(here));
        if let Some(upper) = unread.upper() {
            hint.set_upper(upper.saturating_add(here));
        }
        hint
    }
}
