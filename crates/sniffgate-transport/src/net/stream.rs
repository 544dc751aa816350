//! What carries a connection's bytes: TCP, in the clear or under TLS, or a buffer in memory.

use std::{
    any::Any,
    io::{self, IoSlice},
    mem,
    pin::Pin,
    task::{Context, Poll},
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
};
use tokio_rustls::TlsStream;

use super::backlog;

/// Carries a connection's bytes. Only a plain [`Stream`] can be spliced.
pub trait Transport: AsyncRead + AsyncWrite + Unpin + Any {
    /// The bytes written that the peer has yet to take, if that is known.
    fn backlog(&self) -> Option<u32> {
        None
    }
}

impl Transport for tokio::io::DuplexStream {}

/// A TCP connection.
#[derive(Debug)]
pub enum Stream {
    /// In the clear.
    Plain(TcpStream),
    /// A plain connection that the runtime does not watch. `None` if it was lost on the way there or back.
    Unwatched(Option<std::net::TcpStream>),
    /// Under TLS.
    Tls(Box<TlsStream<TcpStream>>),
}

macro_rules! either {
    ($self:ident, $stream:ident => $call:expr) => {{
        let this = $self.get_mut();
        this.watch();
        match this {
            Stream::Plain($stream) => $call,
            Stream::Tls($stream) => $call,
            Stream::Unwatched(_) => Poll::Ready(Err(io::ErrorKind::NotConnected.into())),
        }
    }};
}

impl Transport for Stream {
    fn backlog(&self) -> Option<u32> {
        self.tcp().and_then(backlog::of)
    }
}

impl Stream {
    pub(super) fn tcp(&self) -> Option<&TcpStream> {
        match self {
            Self::Plain(tcp) => Some(tcp),
            Self::Tls(tls) => Some(tls.get_ref().0),
            Self::Unwatched(_) => None,
        }
    }

    /// Takes a plain connection off the runtime's list, so that what arrives on it wakes nobody.
    pub(super) fn unwatch(&mut self) {
        *self = match mem::replace(self, Self::Unwatched(None)) {
            Self::Plain(tcp) => Self::Unwatched(tcp.into_std().ok()),
            other => other,
        };
    }

    /// Puts it back on the list, as any read or write does too.
    pub(super) fn watch(&mut self) {
        if let Self::Unwatched(tcp) = self
            && let Some(Ok(tcp)) = tcp.take().map(TcpStream::from_std)
        {
            *self = Self::Plain(tcp);
        }
    }
}

impl AsyncRead for Stream {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        either!(self, stream => Pin::new(stream).poll_read(cx, buf))
    }
}

impl AsyncWrite for Stream {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        either!(self, stream => Pin::new(stream).poll_write(cx, buf))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        // `send` is cheaper than `writev`, which goes through the file layer.
        if let [only] = bufs {
            return self.poll_write(cx, only);
        }
        either!(self, stream => Pin::new(stream).poll_write_vectored(cx, bufs))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        either!(self, stream => Pin::new(stream).poll_flush(cx))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        either!(self, stream => Pin::new(stream).poll_shutdown(cx))
    }
}
