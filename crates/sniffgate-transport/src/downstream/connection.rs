//! The state of one client's connection, which its task, its requests and hyper's I/O share.

use std::{
    cell::{Cell, RefCell},
    io::{self, IoSlice},
    mem::MaybeUninit,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker, ready},
};

use bytes::{Buf, Bytes};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::{
    frames::Frames,
    loans::Loans,
    shared::Downstream,
    splice::Splice,
    timeouts::{ConnectionTimeouts, Timeout, Timer, without_line_ends},
    turn::Turn,
};
use crate::net::Socket;

/// The most that is read behind a request, to see whether the client has closed.
const MAX_AHEAD: usize = 32 << 10;

pub struct Connection {
    pub downstream: Rc<Downstream>,
    pub socket: Socket,
    pub timeouts: RefCell<ConnectionTimeouts>,
    pub is_http2: Cell<bool>,
    pub splice: Splice,
    pub loans: Loans,
    /// Read from the socket, but not yet by hyper.
    pub ahead: RefCell<Bytes>,
    /// Whether hyper is waiting for bytes, and so would notice a close.
    is_hyper_reading: Cell<bool>,
    /// HTTP/1: the latest request's body has not been read to its end.
    pub has_unread_body: Cell<bool>,
    /// How many requests have had a body.
    pub bodies: Cell<u64>,
    /// The connection's task, while it waits for the latest one's end.
    awaits_body_end: Cell<Option<Waker>>,
    /// To HTTP/1.0, a close can mean that the body is complete. Only a reset says that it is not.
    pub resets_if_cut: Cell<bool>,
    /// How many times the client has taken a piece of any response.
    pub turns: Cell<u64>,
    /// Only HTTP/2 has frames.
    pub frames: RefCell<Frames>,
}

impl Connection {
    pub fn new(downstream: Rc<Downstream>, socket: Socket, timeouts: ConnectionTimeouts) -> Rc<Self> {
        Rc::new(Self {
            downstream,
            socket,
            timeouts: RefCell::new(timeouts),
            is_http2: Cell::new(false),
            splice: Splice::default(),
            loans: Loans::default(),
            ahead: RefCell::default(),
            is_hyper_reading: Cell::new(false),
            has_unread_body: Cell::new(false),
            bodies: Cell::new(0),
            awaits_body_end: Cell::new(None),
            resets_if_cut: Cell::new(false),
            turns: Cell::new(0),
            frames: RefCell::new(Frames::new()),
        })
    }

    /// The socket as hyper sees it.
    pub fn io(self: &Rc<Self>) -> TokioIo<ConnectionIo> {
        TokioIo::new(ConnectionIo {
            socket: self.socket.clone(),
            connection: Rc::clone(self),
            is_congested: false,
            turn: Turn::default(),
        })
    }

    /// Reads ahead while `needs_more`, holding no buffer as it waits. False if the client closes first.
    pub fn poll_read_ahead(&self, cx: &mut Context<'_>, needs_more: impl Fn(&[u8]) -> bool) -> Poll<bool> {
        let mut ahead = self.ahead.borrow_mut();
        while needs_more(&ahead) {
            let mut space = [MaybeUninit::uninit(); 4096];
            let mut buf = ReadBuf::uninit(&mut space);
            let read = ready!(Pin::new(&mut self.socket.clone()).poll_read(cx, &mut buf));
            if read.is_err() || buf.filled().is_empty() {
                return Poll::Ready(false);
            }
            *ahead = [&ahead, buf.filled()].concat().into();
        }
        Poll::Ready(true)
    }

    /// Puts back what hyper had read and not used.
    pub fn unread(&self, bytes: &[u8]) {
        self.ahead.replace_with(|ahead| [bytes, ahead].concat().into());
    }

    /// Between HTTP/1 requests, forgets the empty lines that were read ahead.
    pub fn skip_line_ends(&self) {
        self.ahead.replace_with(|ahead| Bytes::copy_from_slice(without_line_ends(ahead)));
    }

    /// Ready with the connection's next timeout.
    pub fn poll_timeout(&self, cx: &mut Context<'_>, timer: &mut Timer<'_>, may_park: bool) -> Poll<Timeout> {
        timer.poll(cx, &mut self.timeouts.borrow_mut(), may_park, || self.socket.backlog())
    }

    /// The body with this number has been read to its end.
    pub fn note_body_end(&self, number: u64) {
        // After an early answer, hyper goes on to the next request while a body's last piece still waits for its reader.
        if number != self.bodies.get() {
            return;
        }
        self.has_unread_body.set(false);
        if let Some(task) = self.awaits_body_end.take() {
            task.wake();
        }
    }

    /// Ready if an HTTP/1 client has closed while it waits for a response, or in the middle of one.
    ///
    /// hyper would take a new buffer for each request to watch for that, and miss it behind a pipelined request.
    pub fn poll_departure(&self, cx: &mut Context<'_>) -> Poll<()> {
        if self.has_unread_body.get() {
            self.awaits_body_end.set(Some(cx.waker().clone()));
            return Poll::Pending;
        }
        if self.is_hyper_reading.get() {
            return Poll::Pending;
        }
        match self.poll_read_ahead(cx, |ahead| ahead.len() < MAX_AHEAD) {
            Poll::Ready(false) => Poll::Ready(()),
            _ => Poll::Pending,
        }
    }

    /// Takes note of the outcome of a write.
    fn note_write<T>(&self, polled: Poll<T>) -> Poll<T> {
        let mut timeouts = self.timeouts.borrow_mut();
        if polled.is_pending() {
            timeouts.write_blocked();
        } else {
            timeouts.wrote();
        }
        polled
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.resets_if_cut.get() {
            self.socket.reset_on_close();
        }
    }
}

/// Reads what was read ahead first, and reports progress to the connection's timeouts.
pub struct ConnectionIo {
    connection: Rc<Connection>,
    socket: Socket,
    /// Whether the last write fell short. Then the next stays out of the batch, where it would pass for progress.
    is_congested: bool,
    turn: Turn,
}

impl ConnectionIo {
    fn write<T>(&mut self, write: impl FnOnce(Pin<&mut Socket>) -> Poll<T>) -> Poll<T> {
        self.connection.note_write(write(Pin::new(&mut self.socket)))
    }
}

impl AsyncRead for ConnectionIo {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let Self { connection, socket, .. } = self.get_mut();
        let mut ahead = connection.ahead.borrow_mut();
        let polled = if ahead.is_empty() {
            Pin::new(socket).poll_read(cx, buf)
        } else {
            let length = ahead.len().min(buf.remaining());
            buf.put_slice(&ahead[..length]);
            ahead.advance(length);
            Poll::Ready(Ok(()))
        };
        connection.is_hyper_reading.set(polled.is_pending());
        if connection.is_http2.get() {
            connection.frames.borrow_mut().read(buf.filled());
        } else if polled.is_ready() {
            connection.timeouts.borrow_mut().read(buf.filled());
        }
        polled
    }
}

impl AsyncWrite for ConnectionIo {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        self.write(|socket| socket.poll_write(cx, buf))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let Self { connection, socket, is_congested, turn } = &mut *self;
        let polled = if let Some(spliced) = connection.splice.poll_write(cx, socket, bufs) {
            spliced
        } else if !*is_congested && let Some(length) = socket.write_in_batch(cx, bufs) {
            Poll::Ready(Ok(length))
        } else {
            // A lone slice is a later piece of a body, and HTTP/2 has gathered its streams' frames already.
            if !*is_congested && bufs.len() > 1 && !connection.is_http2.get() {
                ready!(turn.poll(cx));
            }
            Pin::new(socket).poll_write_vectored(cx, bufs)
        };
        let length: usize = bufs.iter().map(|buf| buf.len()).sum();
        *is_congested = !matches!(polled, Poll::Ready(Ok(written)) if written == length);
        connection.note_write(polled)
    }

    /// Otherwise hyper would copy each body into a buffer of its own, and we could not see it leave.
    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.socket.is_in_batch() {
            return Poll::Ready(Ok(()));
        }
        // A client that does not take its pages is under the same timeout as one that blocks a write.
        if self.connection.loans.is_recalling() {
            return self.connection.note_write(Poll::Pending);
        }
        self.write(|socket| socket.poll_flush(cx))
    }

    /// Only flushes. The connection may outlive hyper, and we close it ourselves.
    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}
