//! The body of a route's response, whichever kind of origin it comes from.

use std::{
    io, mem,
    pin::Pin,
    task::{Context, Poll},
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use sniffgate_transport::{
    message::{DirectBody, Loan, Upgraded},
    net::Pipe,
};

use super::resume::ResumableBody;
use crate::directory::FileBody;

#[derive(Default)]
pub enum OriginBody {
    /// From an upstream, or from a bucket's store.
    Remote(ResumableBody),
    File(FileBody),
    /// A text of our own.
    Text(Bytes),
    /// No bytes, in a response whose length is another's, as a HEAD's or a 304's is.
    #[default]
    Omitted,
}

impl From<Bytes> for OriginBody {
    fn from(text: Bytes) -> Self {
        Self::Text(text)
    }
}

impl Body for OriginBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        match self.get_mut() {
            Self::Remote(body) => Pin::new(body).poll_frame(cx).map_err(io::Error::other),
            Self::File(body) => Pin::new(body).poll_frame(cx),
            Self::Text(text) if !text.is_empty() => Poll::Ready(Some(Ok(Frame::data(mem::take(text))))),
            Self::Text(_) | Self::Omitted => Poll::Ready(None),
        }
    }

    fn is_end_stream(&self) -> bool {
        match self {
            Self::Remote(body) => body.is_end_stream(),
            Self::File(body) => body.is_end_stream(),
            Self::Text(text) => text.is_empty(),
            Self::Omitted => true,
        }
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Remote(body) => body.size_hint(),
            Self::File(body) => body.size_hint(),
            Self::Text(text) => SizeHint::with_exact(text.len() as u64),
            Self::Omitted => SizeHint::new(),
        }
    }
}

impl DirectBody for OriginBody {
    fn take_upgraded(&mut self) -> Option<Upgraded> {
        if let Self::Remote(body) = self { body.take_upgraded() } else { None }
    }

    fn can_splice(&self) -> bool {
        matches!(self, Self::Remote(body) if body.can_splice())
    }

    fn poll_splice(&mut self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<io::Result<usize>> {
        let Self::Remote(body) = self else { return Poll::Ready(Ok(0)) };
        body.poll_splice(cx, pipe).map_err(io::Error::other)
    }

    fn can_lend(&self) -> bool {
        matches!(self, Self::File(body) if body.can_lend())
    }

    fn poll_loan(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Loan>> {
        if let Self::File(body) = self { body.poll_loan(cx) } else { Poll::Ready(Ok(Loan::None)) }
    }
}
