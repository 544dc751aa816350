//! A buffered byte stream in which a parser can look ahead before it consumes anything.

use std::io::{self, ErrorKind};

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt};

/// How much room each read of the stream gets, at least.
const READ_SIZE: usize = 8192;

/// It waits only for bytes that were asked about, so a parser can answer while a pipe is still open.
/// Offsets count from the first byte that has not been consumed.
pub struct Lookahead {
    buffer: BytesMut,
    stream: Box<dyn AsyncRead + Send + Unpin>,
    has_ended: bool,
}

impl Lookahead {
    pub fn new(stream: impl AsyncRead + Send + Unpin + 'static) -> Self {
        Self { buffer: BytesMut::new(), stream: Box::new(stream), has_ended: false }
    }

    /// The byte at `offset`, unless the stream ends first. All bytes before it stay buffered.
    pub(super) async fn peek(&mut self, offset: usize) -> io::Result<Option<u8>> {
        while self.buffer.len() <= offset && !self.has_ended {
            self.buffer.reserve(READ_SIZE);
            match self.stream.read_buf(&mut self.buffer).await {
                Ok(count) => self.has_ended = count == 0,
                // Many servers close without TLS's `close_notify`, and browsers take that for the end.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.has_ended = true,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.buffer.get(offset).copied())
    }

    /// Whether `expected` is at `offset`, in any letter case.
    pub(super) async fn has_at(&mut self, offset: usize, expected: &[u8]) -> io::Result<bool> {
        for (index, expected) in expected.iter().enumerate() {
            if !self.peek(offset + index).await?.is_some_and(|byte| byte.eq_ignore_ascii_case(expected)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The offset just after the bytes that `matches` accepts, from `offset` on and `limit` of them at most.
    pub(super) async fn end_of_run(
        &mut self,
        offset: usize,
        limit: usize,
        matches: fn(u8) -> bool,
    ) -> io::Result<usize> {
        let mut end = offset;
        while end < offset + limit && self.peek(end).await?.is_some_and(matches) {
            end += 1;
        }
        Ok(end)
    }

    /// Bytes that have been peeked at.
    pub(super) fn peeked(&self, start: usize, end: usize) -> &[u8] {
        &self.buffer[start..end]
    }

    /// Consumes bytes that have been peeked at.
    pub(super) fn skip(&mut self, count: usize) {
        self.buffer.advance(count);
    }

    /// Waits for one byte, and consumes up to `limit` of those at hand. They are empty at the stream's end.
    pub(super) async fn take(&mut self, limit: usize) -> io::Result<Bytes> {
        self.peek(0).await?;
        Ok(self.buffer.split_to(limit.min(self.buffer.len())).freeze())
    }
}
