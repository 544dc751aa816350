//! A TCP connection, in the clear or under TLS.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll},
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
};
use tokio_rustls::TlsStream;

use super::Transport;

/// Sets the options that every connection of ours has.
pub fn configure(tcp: &TcpStream) -> io::Result<()> {
    // Unlimited, the kernel queues megabytes for a slow peer, and all that time a write says nothing of the
    // peer's progress. Bytes in flight do not count, so a long link stays full. Some sandboxes lack the option.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(tcp).set_tcp_notsent_lowat(128 << 10);
    tcp.set_nodelay(true)
}

/// Takes back the limit of [`configure`] on unsent bytes. It makes a fast peer's download cost a sixth more.
pub(super) fn lift_queue_limit(#[cfg_attr(not(target_os = "linux"), expect(unused))] tcp: &TcpStream) {
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(tcp).set_tcp_notsent_lowat(i32::MAX as u32);
}

/// Writes, and tells the kernel that more follows at once.
#[cfg(target_os = "linux")]
pub(super) fn poll_write_more(
    cx: &mut Context<'_>,
    tcp: &TcpStream,
    pieces: &[IoSlice<'_>],
) -> Poll<io::Result<usize>> {
    use rustix::net::{SendAncillaryBuffer, SendFlags, sendmsg};

    let flags = SendFlags::MORE | SendFlags::NOSIGNAL;
    let send = || Ok(sendmsg(tcp, pieces, &mut SendAncillaryBuffer::default(), flags)?);
    loop {
        std::task::ready!(tcp.poll_write_ready(cx))?;
        match tcp.try_io(tokio::io::Interest::WRITABLE, send) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            written => return Poll::Ready(written),
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn poll_write_more(
    _: &mut Context<'_>,
    _: &TcpStream,
    _: &[IoSlice<'_>],
) -> Poll<io::Result<usize>> {
    Poll::Ready(Err(io::ErrorKind::Unsupported.into()))
}

#[derive(Debug)]
pub enum Stream {
    Plain(TcpStream),
    Tls(Box<TlsStream<TcpStream>>),
}

macro_rules! either {
    ($self:ident, $stream:ident => $call:expr) => {
        match $self.get_mut() {
            Stream::Plain($stream) => $call,
            Stream::Tls($stream) => $call,
        }
    };
}

impl Transport for Stream {
    fn tcp(&self) -> Option<&TcpStream> {
        Some(match self {
            Self::Plain(tcp) => tcp,
            Self::Tls(tls) => tls.get_ref().0,
        })
    }

    fn is_plain_tcp(&self) -> bool {
        matches!(self, Self::Plain(_))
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
