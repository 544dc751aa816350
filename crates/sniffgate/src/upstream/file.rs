//! A body that comes from a local file in an origin's place.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http_body::Body;

use super::error::UpstreamError;

/// It gives exactly the length that the head stated, or fails, though the file may grow or shrink meanwhile.
pub struct FileReader {
    body: Pin<Box<dyn Body<Data = Bytes, Error = io::Error>>>,
    pub remaining: u64,
}

impl FileReader {
    pub fn new(body: impl Body<Data = Bytes, Error = io::Error> + 'static, length: u64) -> Self {
        Self { body: Box::pin(body), remaining: length }
    }

    pub fn poll_read(&mut self, cx: &mut Context<'_>) -> Poll<Result<Bytes, UpstreamError>> {
        let frame = ready!(self.body.as_mut().poll_frame(cx));
        let frame = frame.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into())).map_err(|error| {
            tracing::warn!(cause = %error, "a file could not be read to its end");
            UpstreamError::Body(error)
        })?;
        let mut data = frame.into_data().unwrap_or_default();
        data.truncate(self.remaining.try_into().unwrap_or(usize::MAX));
        self.remaining -= data.len() as u64;
        Poll::Ready(Ok(data))
    }
}
