//! A response's body as it comes from the origin.

use std::{
    io, mem,
    ops::Range,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::HeaderMap;
use http_body::{Body, Frame, SizeHint};

use super::{
    error::UpstreamError,
    exchange::Exchange,
    framing::{BodyDecoder, Framing, Head},
    upload::UploadState,
};
use crate::{
    message::{DirectBody, Upgraded},
    net::{
        Pipe,
        buffer::{self, Buffer},
    },
};

/// A response's body as it comes from the origin.
///
/// Each frame is one read from the socket. Dropped before its end, the body closes the origin's connection,
/// once the origin has all of an upload that it has accepted.
pub struct UpstreamBody {
    /// Read, and not yet handed on.
    data: Bytes,
    then: Then,
    /// Whether the origin stated a length. If it did not, the client is told none either.
    has_length: bool,
}

opaque_debug::implement!(UpstreamBody);

/// What follows the data in hand.
enum Then {
    Read(Box<Reader>),
    Trailers(Box<HeaderMap>),
    Fail(UpstreamError),
    Upgrade(Box<Upgraded>),
    End,
}

/// The part of a body that has yet to arrive.
struct Reader {
    exchange: Exchange,
    decoder: BodyDecoder,
    is_reusable: bool,
    is_success: bool,
    /// How long the origin may be silent.
    timeout: Duration,
}

impl UpstreamBody {
    /// `first` is the part of `buffer` that came behind the head.
    pub(super) fn new(exchange: Exchange, head: &Head, buffer: Buffer, first: Range<usize>) -> Self {
        let mut reader = Reader {
            decoder: BodyDecoder::new(head.framing, exchange.origin.head_size),
            is_reusable: head.is_reusable,
            is_success: head.status.is_success(),
            timeout: exchange.origin.timeouts.body,
            exchange,
        };
        let (data, end) = reader.decode(buffer, first);
        let then = match end {
            Some(end) => reader.finish(end),
            None => Then::Read(Box::new(reader)),
        };
        Self { data, then, has_length: matches!(head.framing, Framing::Length(_)) }
    }

    pub(super) fn upgraded(upgraded: Upgraded) -> Self {
        Self { data: Bytes::new(), then: Then::Upgrade(Box::new(upgraded)), has_length: true }
    }

    /// Whether the origin has yet to send some of it.
    pub fn is_arriving(&self) -> bool {
        matches!(self.then, Then::Read(_))
    }

    /// For how long its reader has been waiting for the origin to send more.
    pub fn silent_for(&self) -> Duration {
        let Then::Read(reader) = &self.then else { return Duration::ZERO };
        reader.exchange.waiting_since().map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// Lets the origin be silent for `timeouts.stream`, in place of `timeouts.body`.
    pub fn allow_long_silence(&mut self) {
        if let Then::Read(reader) = &mut self.then {
            reader.timeout = reader.exchange.origin.timeouts.stream;
        }
    }

    /// Lets go of the connection, since the body has come to this end.
    fn finish(&mut self, end: End) {
        if let Then::Read(reader) = mem::replace(&mut self.then, Then::End) {
            self.then = reader.finish(end);
        }
    }
}

impl Drop for UpstreamBody {
    fn drop(&mut self) {
        if let Then::Read(reader) = mem::replace(&mut self.then, Then::End) {
            reader.exchange.finish(false, reader.is_success);
        }
    }
}

impl Body for UpstreamBody {
    type Data = Bytes;
    type Error = UpstreamError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, UpstreamError>>> {
        while self.data.is_empty() {
            let Then::Read(reader) = &mut self.then else {
                return Poll::Ready(match mem::replace(&mut self.then, Then::End) {
                    Then::Trailers(trailers) => Some(Ok(Frame::trailers(*trailers))),
                    Then::Fail(error) => Some(Err(error)),
                    _ => None,
                });
            };
            let (data, end) = ready!(reader.poll_read(cx));
            self.data = data;
            if let Some(end) = end {
                self.finish(end);
            }
        }
        Poll::Ready(Some(Ok(Frame::data(mem::take(&mut self.data)))))
    }

    fn is_end_stream(&self) -> bool {
        matches!(self.then, Then::End | Then::Upgrade(_)) && self.data.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        let to_come = match &self.then {
            Then::Read(reader) => reader.decoder.remaining(),
            Then::Fail(_) => None,
            _ => self.has_length.then_some(0),
        };
        to_come.map_or_else(SizeHint::new, |to_come| SizeHint::with_exact(self.data.len() as u64 + to_come))
    }
}

impl DirectBody for UpstreamBody {
    fn take_upgraded(&mut self) -> Option<Upgraded> {
        match mem::replace(&mut self.then, Then::End) {
            Then::Upgrade(upgraded) => Some(*upgraded),
            other => {
                self.then = other;
                None
            }
        }
    }

    fn can_splice(&self) -> bool {
        let Then::Read(reader) = &self.then else { return false };
        self.data.is_empty() && self.has_length && reader.exchange.connection.socket.can_splice()
    }

    fn poll_splice(&mut self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<Result<usize, UpstreamError>> {
        let mut moved = 0;
        if let Then::Read(reader) = &mut self.then {
            let end;
            (moved, end) = ready!(reader.poll_splice(cx, pipe));
            if let Some(end) = end {
                self.finish(end);
            }
        }
        match mem::replace(&mut self.then, Then::End) {
            Then::Fail(error) => return Poll::Ready(Err(error)),
            other => self.then = other,
        }
        Poll::Ready(Ok(moved))
    }
}

/// How a body ended: whole and perhaps with trailers, or not.
type End = Result<Option<Box<HeaderMap>>, UpstreamError>;

impl Reader {
    /// The data of one read, and the body's end if that has come.
    fn poll_read(&mut self, cx: &mut Context<'_>) -> Poll<(Bytes, Option<End>)> {
        let end = match self.exchange.poll_read(cx, buffer::SIZE) {
            Poll::Ready(Ok((_, 0))) => self.end_at_close(None),
            Poll::Ready(Ok((buffer, length))) => {
                self.exchange.end_wait();
                return Poll::Ready(self.decode(buffer, 0..length));
            }
            Poll::Ready(Err(error)) => self.end_at_close(Some(error)),
            Poll::Pending => Err(ready!(self.poll_failure(cx))),
        };
        Poll::Ready((Bytes::new(), Some(end)))
    }

    /// As [`poll_read`](Self::poll_read), with the data in `pipe`.
    fn poll_splice(&mut self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<(usize, Option<End>)> {
        let remaining = self.decoder.remaining().unwrap_or(0);
        let end = match self.exchange.connection.socket.poll_fill(cx, pipe, remaining) {
            Poll::Ready(Ok(0)) => self.end_at_close(None),
            Poll::Ready(Ok(moved)) => {
                self.exchange.end_wait();
                self.decoder.skip(moved);
                return Poll::Ready((moved, self.decoder.has_ended().then_some(Ok(None))));
            }
            Poll::Ready(Err(error)) => self.end_at_close(Some(error)),
            Poll::Pending => Err(ready!(self.poll_failure(cx))),
        };
        Poll::Ready((0, Some(end)))
    }

    fn poll_failure(&mut self, cx: &mut Context<'_>) -> Poll<UpstreamError> {
        self.exchange.poll_failure(cx, self.timeout, UpstreamError::BodyTimeout)
    }

    fn decode(&mut self, mut buffer: Buffer, read: Range<usize>) -> (Bytes, Option<End>) {
        let decoded = self.decoder.decode(&mut buffer[read.clone()]);
        self.is_reusable &= !decoded.has_surplus;
        let end = match decoded.error {
            Some(cause) => Some(Err(UpstreamError::Body(io::Error::other(cause.to_string())))),
            None => self.decoder.has_ended().then(|| Ok(decoded.trailers.map(Box::new))),
        };
        (buffer.freeze(read.start..read.start + decoded.data), end)
    }

    /// What it means that the connection has closed, in good order or with an `error`.
    fn end_at_close(&self, error: Option<io::Error>) -> End {
        // Closing in the middle of an upload resets the connection, and the upload's write may be the one to
        // hear of it. For a refusal that is the expected end. For a success, bytes may have been lost.
        let upload = self.exchange.upload_state();
        let is_whole = if self.is_success {
            error.is_none() && upload != UploadState::Refused
        } else {
            error.is_none() || upload != UploadState::Sent
        };
        if is_whole && self.decoder.ends_at_close() {
            return Ok(None);
        }
        Err(UpstreamError::Body(error.unwrap_or_else(|| io::ErrorKind::UnexpectedEof.into())))
    }

    fn finish(self, end: End) -> Then {
        match end {
            Ok(trailers) => {
                self.exchange.finish(self.is_reusable, self.is_success);
                trailers.map_or(Then::End, Then::Trailers)
            }
            Err(error) => {
                (self.exchange.origin.on_late_failure)(&error);
                Then::Fail(error)
            }
        }
    }
}
