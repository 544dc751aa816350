//! A connection of any kind, which the tasks of one thread can share.

use std::{
    cell::RefCell,
    future::poll_fn,
    io::{self, IoSlice},
    pin::{Pin, pin},
    rc::Rc,
    task::{Context, Poll, Waker},
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    task::unconstrained,
};

use super::{Pipe, backlog};

/// Carries a connection's bytes: TCP, TLS, or in tests a buffer in memory.
pub trait Transport: AsyncRead + AsyncWrite + Unpin + 'static {
    /// The TCP connection underneath, if there is one.
    fn tcp(&self) -> Option<&TcpStream> {
        None
    }

    /// Whether bytes pass to and from [`tcp`](Self::tcp) as they are.
    fn is_plain_tcp(&self) -> bool {
        false
    }

    /// The bytes written that the peer has yet to take, if that is known.
    fn backlog(&self) -> Option<u32> {
        self.tcp().and_then(backlog::of)
    }
}

#[cfg(test)]
impl Transport for tokio::io::DuplexStream {}

/// A handle on a [`Transport`], which closes with the last handle. One task may read while another writes.
#[derive(Clone)]
pub struct Socket(Rc<RefCell<dyn Transport>>);

impl Socket {
    pub fn new(transport: impl Transport) -> Self {
        Self(Rc::new(RefCell::new(transport)))
    }

    /// See [`Transport::backlog`]. It takes several system calls, so it is for when a timeout draws near.
    pub fn backlog(&self) -> Option<u32> {
        self.0.borrow().backlog()
    }

    /// Makes the close a reset, which no peer takes for the end of a message.
    pub fn reset_on_close(&self) {
        if let Some(tcp) = self.0.borrow().tcp() {
            let _ = tcp.set_zero_linger();
        }
    }

    /// Whether the peer has neither closed the connection nor sent anything. What it did send is lost.
    pub fn is_open_and_silent(&mut self) -> bool {
        let mut byte = [0];
        let mut buf = ReadBuf::new(&mut byte);
        poll_without_waker(|cx| Pin::new(&mut *self).poll_read(cx, &mut buf)).is_pending()
    }

    /// Whether bytes can move between this socket and a [`Pipe`].
    pub fn can_splice(&self) -> bool {
        self.0.borrow().is_plain_tcp()
    }

    /// Moves up to `limit` bytes from the socket into an empty pipe. Zero means that the peer has closed.
    pub fn poll_fill(&self, cx: &mut Context<'_>, pipe: &mut Pipe, limit: u64) -> Poll<io::Result<usize>> {
        pipe.poll_fill(cx, plain_tcp(&*self.0.borrow())?, limit)
    }

    /// Moves bytes out of the pipe into the socket.
    pub fn poll_drain(&self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<io::Result<()>> {
        pipe.poll_drain(cx, plain_tcp(&*self.0.borrow())?)
    }
}

fn plain_tcp(transport: &dyn Transport) -> io::Result<&TcpStream> {
    transport.tcp().filter(|_| transport.is_plain_tcp()).ok_or_else(|| io::ErrorKind::Unsupported.into())
}

/// Polls once, and asks for no wake-up.
///
/// Tokio's budget must not apply, or "pending" could mean "ask again" with nobody to do so.
fn poll_without_waker<T>(mut poll: impl FnMut(&mut Context<'_>) -> Poll<T>) -> Poll<T> {
    pin!(unconstrained(poll_fn(&mut poll))).poll(&mut Context::from_waker(Waker::noop()))
}

impl AsyncRead for Socket {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.borrow_mut()).poll_read(cx, buf)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.0.borrow_mut()).poll_write(cx, buf)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.0.borrow_mut()).poll_write_vectored(cx, bufs)
    }

    fn is_write_vectored(&self) -> bool {
        self.0.borrow().is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.borrow_mut()).poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.borrow_mut()).poll_shutdown(cx)
    }
}
