//! TCP in memory, with the parts of a kernel that lose data: queues, resets, and the end of a machine.

use std::{
    cell::RefCell,
    collections::VecDeque,
    io,
    pin::Pin,
    rc::{Rc, Weak},
    task::{Context, Poll, Waker, ready},
    time::Duration,
};

use sniffgate_transport::net::Transport;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    time::{Instant, Sleep, sleep},
};

/// What a receiver's kernel takes while its program reads nothing.
const WINDOW: usize = 64 << 10;
/// What a sender's kernel queues beyond that.
const QUEUE: usize = 128 << 10;
/// A slow reader takes this much, and then pauses.
const SIP: usize = 4 << 10;

/// The bytes from one end to the other. The first [`WINDOW`] of them have arrived.
#[derive(Default)]
struct Way {
    bytes: VecDeque<u8>,
    is_shut: bool,
    is_sender_gone: bool,
    reader: Option<Waker>,
    writer: Option<Waker>,
}

#[derive(Default)]
struct Link {
    /// By the end that sends.
    ways: [Way; 2],
    is_reset: bool,
}

impl Link {
    fn reset(&mut self) {
        self.is_reset = true;
        self.ways.iter_mut().for_each(|way| way.bytes.truncate(WINDOW));
        self.wake();
    }

    fn close(&mut self, side: usize) {
        (self.ways[side].is_shut, self.ways[side].is_sender_gone) = (true, true);
        if !self.ways[1 - side].bytes.is_empty() {
            self.reset();
        }
        self.wake();
    }

    fn wake(&mut self) {
        self.ways
            .iter_mut()
            .flat_map(|way| [way.reader.take(), way.writer.take()])
            .flatten()
            .for_each(Waker::wake);
    }
}

/// The ends that one program has had.
#[derive(Default)]
pub struct Machine(RefCell<Vec<(Weak<RefCell<Link>>, usize)>>);

impl Machine {
    /// Our end of a new connection, and the other's.
    pub fn connect(&self, other: &Self) -> (End, End) {
        let link = Rc::default();
        let end = |machine: &Self, side| {
            machine.0.borrow_mut().push((Rc::downgrade(&link), side));
            End { link: Rc::clone(&link), side, pace: None, reads_after_reset: true }
        };
        (end(self, 0), end(other, 1))
    }

    pub fn open_connections(&self) -> usize {
        self.links().iter().filter(|(link, side)| !link.borrow().ways[*side].is_sender_gone).count()
    }

    /// As when a container ends: its sockets close, and what its kernel had yet to send is lost.
    pub fn halt(&self) {
        for (link, side) in self.links() {
            let mut link = link.borrow_mut();
            link.close(side);
            if link.ways[side].bytes.len() > WINDOW {
                link.reset();
            }
        }
    }

    fn links(&self) -> Vec<(Rc<RefCell<Link>>, usize)> {
        self.0.borrow().iter().filter_map(|(link, side)| Some((link.upgrade()?, *side))).collect()
    }
}

pub struct End {
    link: Rc<RefCell<Link>>,
    side: usize,
    /// Linux still gives a program what had arrived before a reset. Windows does not.
    pub reads_after_reset: bool,
    /// For a slow reader: the pause after each [`SIP`], and its timer.
    pace: Option<(Duration, Pin<Box<Sleep>>)>,
}

impl End {
    pub fn read_slowly(&mut self, pause: Duration) {
        self.pace = Some((pause, Box::pin(sleep(Duration::ZERO))));
    }

    pub fn has_peer_closed(&self) -> bool {
        self.link.borrow().ways[1 - self.side].is_shut
    }
}

impl Transport for End {
    fn backlog(&self) -> Option<u32> {
        let link = self.link.borrow();
        (!link.is_reset).then(|| link.ways[self.side].bytes.len().saturating_sub(WINDOW) as u32)
    }
}

impl Drop for End {
    fn drop(&mut self) {
        self.link.borrow_mut().close(self.side);
    }
}

impl AsyncRead for End {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let Self { link, side, pace, reads_after_reset } = self.get_mut();
        if let Some((_, timer)) = pace {
            ready!(timer.as_mut().poll(cx));
        }
        let mut link = link.borrow_mut();
        let (is_reset, is_gone) = (link.is_reset, link.ways[*side].is_sender_gone);
        let way = &mut link.ways[1 - *side];
        if is_gone || (is_reset && (way.bytes.is_empty() || !*reads_after_reset)) {
            return Poll::Ready(Err(io::ErrorKind::ConnectionReset.into()));
        }
        if way.bytes.is_empty() && !way.is_shut {
            way.reader = Some(cx.waker().clone());
            return Poll::Pending;
        }
        let (front, _) = way.bytes.as_slices();
        let length = front.len().min(buf.remaining()).min(if pace.is_some() { SIP } else { WINDOW });
        buf.put_slice(&front[..length]);
        way.bytes.drain(..length);
        way.writer.take().into_iter().for_each(Waker::wake);
        if let Some((pause, timer)) = pace {
            timer.as_mut().reset(Instant::now() + pause.mul_f64(length as f64 / SIP as f64));
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for End {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        let mut link = self.link.borrow_mut();
        if link.is_reset || link.ways[self.side].is_shut {
            return Poll::Ready(Err(io::ErrorKind::BrokenPipe.into()));
        }
        if link.ways[1 - self.side].is_sender_gone {
            link.reset();
            return Poll::Ready(Ok(buf.len()));
        }
        let way = &mut link.ways[self.side];
        let length = buf.len().min(WINDOW + QUEUE - way.bytes.len());
        if length == 0 && !buf.is_empty() {
            way.writer = Some(cx.waker().clone());
            return Poll::Pending;
        }
        way.bytes.extend(&buf[..length]);
        way.reader.take().into_iter().for_each(Waker::wake);
        Poll::Ready(Ok(length))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut link = self.link.borrow_mut();
        link.ways[self.side].is_shut = true;
        link.wake();
        Poll::Ready(Ok(()))
    }
}
