//! A file's body, of exactly the length that its head stated. The file may grow or shrink meanwhile.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use tower_http::services::fs::ServeFileSystemResponseBody;

pub struct FileBody {
    file: ServeFileSystemResponseBody,
    remaining: u64,
}

impl FileBody {
    pub(super) fn new(file: ServeFileSystemResponseBody, length: u64) -> Self {
        Self { file, remaining: length }
    }
}

impl Body for FileBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        if self.is_end_stream() {
            return Poll::Ready(None);
        }
        let frame = ready!(Pin::new(&mut self.file).poll_frame(cx));
        let frame =
            frame.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into())).inspect_err(|error| {
                tracing::warn!(cause = %error, "a file could not be read to its end");
            })?;
        let mut data = frame.into_data().unwrap_or_default();
        data.truncate(self.remaining.try_into().unwrap_or(usize::MAX));
        self.remaining -= data.len() as u64;
        Poll::Ready(Some(Ok(Frame::data(data))))
    }

    fn is_end_stream(&self) -> bool {
        self.remaining == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.remaining)
    }
}
