use std::{
    io::{self, IoSlice},
    mem::MaybeUninit,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
};

use bytes::{Buf, Bytes};
use http::Version;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::Client;
use crate::net::Stream;

/// A client's stream, which reports its progress to the [`Client`].
pub struct ClientIo {
    stream: Stream,
    /// Read from the stream, but not yet by hyper.
    pub ahead: Bytes,
    pub client: Rc<Client>,
    is_shut_down: bool,
}

impl ClientIo {
    pub fn new(stream: Stream, client: Rc<Client>) -> Self {
        Self { stream, ahead: Bytes::new(), client, is_shut_down: false }
    }

    /// Reads ahead while `needs_more`, holding no buffer as it waits. False if the stream ends first.
    pub fn poll_read_ahead(
        &mut self,
        cx: &mut Context<'_>,
        needs_more: impl Fn(&[u8]) -> bool,
    ) -> Poll<bool> {
        while needs_more(&self.ahead) {
            let mut space = [MaybeUninit::uninit(); 4096];
            let mut buf = ReadBuf::uninit(&mut space);
            if ready!(Pin::new(&mut self.stream).poll_read(cx, &mut buf)).is_err() || buf.filled().is_empty()
            {
                return Poll::Ready(false);
            }
            self.ahead = [&self.ahead, buf.filled()].concat().into();
        }
        Poll::Ready(true)
    }

    /// Puts back what hyper had read and not used.
    pub fn unread(&mut self, bytes: &[u8]) {
        self.ahead = [bytes, &self.ahead].concat().into();
    }

    fn write<T>(&mut self, write: impl FnOnce(Pin<&mut Stream>) -> Poll<T>) -> Poll<T> {
        let polled = write(Pin::new(&mut self.stream));
        self.client.has_written(polled.is_pending());
        polled
    }
}

impl AsyncRead for ClientIo {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.ahead.is_empty() {
            ready!(Pin::new(&mut self.stream).poll_read(cx, buf))?;
        } else {
            let length = self.ahead.len().min(buf.remaining());
            buf.put_slice(&self.ahead[..length]);
            self.ahead.advance(length);
        }
        self.client.has_read();
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for ClientIo {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        self.write(|stream| stream.poll_write(cx, buf))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.write(|stream| stream.poll_write_vectored(cx, bufs))
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.write(|stream| stream.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.is_shut_down = true;
        self.write(|stream| stream.poll_shutdown(cx))
    }
}

impl Drop for ClientIo {
    /// To HTTP/1.0, a close can mean that the body is complete. Only a reset says that it is not.
    fn drop(&mut self) {
        if !self.is_shut_down && self.client.version.get() == Some(Version::HTTP_10) {
            let _ = self.stream.tcp().set_zero_linger();
        }
    }
}
