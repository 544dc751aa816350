//! A shared handle on a connection (TCP, TLS or in memory), for the tasks of one thread.

mod batch;

use std::{
    any::Any,
    cell::RefCell,
    future::poll_fn,
    io::{self, IoSlice},
    pin::{Pin, pin},
    rc::Rc,
    task::{Context, Poll, Waker, ready},
};

use bytes::{Buf, Bytes};
use tokio::{
    io::{AsyncRead, AsyncWrite, Interest, ReadBuf},
    net::TcpStream,
    task::unconstrained,
};

use super::{
    Pipe, backlog,
    stream::{Stream, Transport},
    tcp,
};

/// A peer that fills this much of a pipe at once is ahead of whoever empties it.
const AHEAD: usize = Pipe::CAPACITY / 4;

/// A handle on a [`Transport`], which closes with the last handle. One task may read while another writes.
#[derive(Clone)]
pub struct Socket(Rc<RefCell<Shared<dyn Transport>>>);

opaque_debug::implement!(Socket);

struct Shared<T: ?Sized> {
    unsent: Unsent,
    transport: T,
}

/// What a writer takes for written, and the transport has yet to send. It goes before any later write.
enum Unsent {
    Nothing,
    InBatch,
    /// What the transport did not take from the batch. It must be flushed too.
    LeftOver(Bytes),
}

impl Socket {
    /// The first handle on a transport.
    pub fn new(transport: impl Transport) -> Self {
        Self(Rc::new(RefCell::new(Shared { unsent: Unsent::Nothing, transport })))
    }

    /// See [`Transport::backlog`]. It takes several system calls, so it is for when a timeout draws near.
    pub(crate) fn backlog(&self) -> Option<u32> {
        self.0.borrow().transport.backlog()
    }

    /// Whether the peer is known not to have all that was written.
    pub(crate) fn has_backlog(&self) -> bool {
        self.backlog().is_some_and(|bytes| bytes > 0)
    }

    /// See [`backlog::held_for_peer`]. `None` unless the connection is plain TCP.
    pub(crate) fn held_for_peer(&self) -> Option<u64> {
        backlog::held_for_peer(plain_tcp(&self.0.borrow().transport).ok()?)
    }

    /// Lets the kernel queue as much as it likes for this peer, if [`backlog`](Self::backlog) shows its progress.
    pub(crate) fn lift_queue_limit(&self) {
        if let Some(tcp) =
            stream(&self.0.borrow().transport).and_then(Stream::tcp).filter(|_| self.backlog().is_some())
        {
            tcp::lift_queue_limit(tcp);
        }
    }

    /// Makes the close a reset, which no peer takes for the end of a message.
    pub(crate) fn reset_on_close(&self) {
        if let Some(tcp) = stream(&self.0.borrow().transport).and_then(Stream::tcp) {
            let _ = tcp.set_zero_linger();
        }
    }

    /// Whether the peer has neither closed the connection nor sent anything. What it did send is lost.
    pub(crate) fn is_open_and_silent(&mut self) -> bool {
        let mut byte = [0];
        // This is the cheaper way, since it leaves the socket's waker alone.
        if let Ok(tcp) = plain_tcp(&self.0.borrow().transport) {
            return tcp.try_read(&mut byte).is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        }
        let mut buf = ReadBuf::new(&mut byte);
        poll_once(Waker::noop(), |cx| Pin::new(&mut *self).poll_read(cx, &mut buf)).is_pending()
    }

    /// Leaves a small write to the thread's [batch], and gives its length. `None` if it must be made at once.
    ///
    /// If the transport then refuses any of it, this task is woken. Its next read tries again, and its next
    /// write or flush also reports the error.
    pub(crate) fn write_in_batch(&self, cx: &Context<'_>, pieces: &[IoSlice<'_>]) -> Option<usize> {
        let length = pieces.iter().map(|piece| piece.len()).sum();
        if length > batch::MAX_WRITE || !matches!(self.0.borrow().unsent, Unsent::Nothing) {
            return None;
        }
        batch::add(self, pieces, cx.waker());
        self.0.borrow_mut().unsent = Unsent::InBatch;
        Some(length)
    }

    /// Whether a write waits in the batch, which will flush it.
    pub(crate) fn is_in_batch(&self) -> bool {
        matches!(self.0.borrow().unsent, Unsent::InBatch)
    }

    fn write_from_batch(&self, mut bytes: &[u8], writer: &Waker) {
        let mut shared = self.0.borrow_mut();
        shared.unsent = match poll_once(writer, |cx| poll_write_all(cx, &mut shared.transport, &mut bytes)) {
            Poll::Ready(Ok(())) => Unsent::Nothing,
            Poll::Ready(Err(_)) | Poll::Pending => {
                writer.wake_by_ref();
                Unsent::LeftOver(Bytes::copy_from_slice(bytes))
            }
        };
    }

    /// Does something to the transport, once every earlier write has been made.
    fn poll_in_order<T>(
        &self,
        cx: &mut Context<'_>,
        action: impl FnOnce(&mut Context<'_>, &mut dyn Transport) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        if self.is_in_batch() {
            batch::send();
        }
        let mut shared = self.0.borrow_mut();
        ready!(shared.poll_left_over(cx))?;
        action(cx, &mut shared.transport)
    }

    /// Whether bytes can move between this socket and a [`Pipe`].
    pub(crate) fn can_splice(&self) -> bool {
        matches!(stream(&self.0.borrow().transport), Some(Stream::Plain(_) | Stream::Unwatched(_)))
    }

    /// Moves up to `limit` bytes from the socket into an empty pipe. Zero means that the peer has closed.
    ///
    /// While the pipe waits for a slower client, each packet that arrives here would wake the thread for nothing.
    /// So the socket of a peer that is ahead goes unwatched, until it runs dry.
    pub(crate) fn poll_fill(
        &self,
        cx: &mut Context<'_>,
        pipe: &mut Pipe,
        limit: u64,
    ) -> Poll<io::Result<usize>> {
        // Only a watched socket tells `is_open_and_silent` what follows the last byte.
        let may_be_last = limit <= Pipe::CAPACITY as u64;
        let transport: &mut dyn Any = &mut self.0.borrow_mut().transport;
        let stream = transport.downcast_mut::<Stream>().ok_or(io::ErrorKind::Unsupported)?;
        if !may_be_last && let Stream::Unwatched(Some(tcp)) = stream {
            match pipe.fill(tcp, limit) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                moved => return Poll::Ready(moved),
            }
        }
        stream.watch();
        let from = plain_tcp(stream)?;
        let moved = ready!(tcp::poll_io(cx, from, Interest::READABLE, || pipe.fill(from, limit)))?;
        // Another handle, such as an upload's, may be waiting for the socket.
        if moved >= AHEAD && !may_be_last && Rc::strong_count(&self.0) == 1 {
            stream.unwatch();
        }
        Poll::Ready(Ok(moved))
    }

    /// Moves bytes out of the pipe into the socket, and counts them.
    pub(crate) fn poll_drain(&self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<io::Result<usize>> {
        self.poll_in_order(cx, |cx, transport| pipe.poll_drain(cx, plain_tcp(transport)?))
    }

    /// Writes what goes right before a pipe's bytes, so that they can share a packet.
    pub(crate) fn poll_write_before_drain(
        &self,
        cx: &mut Context<'_>,
        pieces: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.poll_in_order(cx, |cx, transport| tcp::poll_write_more(cx, plain_tcp(transport)?, pieces))
    }
}

impl Shared<dyn Transport> {
    fn poll_left_over(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if let Unsent::LeftOver(bytes) = &mut self.unsent {
            ready!(poll_write_all(cx, &mut self.transport, bytes))?;
            self.unsent = Unsent::Nothing;
        }
        Poll::Ready(Ok(()))
    }
}

/// Writes and flushes `bytes`, and advances them by what has been written.
pub(crate) fn poll_write_all(
    cx: &mut Context<'_>,
    transport: &mut (impl AsyncWrite + Unpin + ?Sized),
    bytes: &mut impl Buf,
) -> Poll<io::Result<()>> {
    while bytes.has_remaining() {
        match ready!(Pin::new(&mut *transport).poll_write(cx, bytes.chunk()))? {
            0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
            written => bytes.advance(written),
        }
    }
    Pin::new(transport).poll_flush(cx)
}

/// `None` for a transport in memory.
fn stream(transport: &dyn Transport) -> Option<&Stream> {
    (transport as &dyn Any).downcast_ref()
}

fn plain_tcp(transport: &dyn Transport) -> io::Result<&TcpStream> {
    let Some(Stream::Plain(tcp)) = stream(transport) else { return Err(io::ErrorKind::Unsupported.into()) };
    Ok(tcp)
}

/// Polls outside tokio's budget, so that "pending" means that the socket is not ready, and never "ask again".
fn poll_once<T>(waker: &Waker, mut poll: impl FnMut(&mut Context<'_>) -> Poll<T>) -> Poll<T> {
    pin!(unconstrained(poll_fn(&mut poll))).poll(&mut Context::from_waker(waker))
}

impl AsyncRead for Socket {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let mut shared = self.0.borrow_mut();
        // The peer may be waiting for those bytes. If they cannot be written, the read finds out why.
        let _ = shared.poll_left_over(cx);
        Pin::new(&mut shared.transport).poll_read(cx, buf)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_in_order(cx, |cx, transport| Pin::new(transport).poll_write(cx, buf))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.poll_in_order(cx, |cx, transport| Pin::new(transport).poll_write_vectored(cx, bufs))
    }

    fn is_write_vectored(&self) -> bool {
        self.0.borrow().transport.is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_in_order(cx, |cx, transport| Pin::new(transport).poll_flush(cx))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_in_order(cx, |cx, transport| Pin::new(transport).poll_shutdown(cx))
    }
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt, duplex},
        task::LocalSet,
    };

    use super::*;

    async fn write_in_batch(socket: &Socket, bytes: &[u8]) -> Option<usize> {
        poll_fn(|cx| Poll::Ready(socket.write_in_batch(cx, &[IoSlice::new(bytes)]))).await
    }

    #[tokio::test]
    async fn a_write_in_the_batch_keeps_its_place_and_outlives_its_writer() {
        let test = async {
            let (ours, mut peer) = duplex(1 << 20);
            let mut socket = Socket::new(ours);
            assert_eq!(write_in_batch(&socket, &[0; batch::MAX_WRITE + 1]).await, None);
            assert_eq!(write_in_batch(&socket, b"one ").await, Some(4));
            assert_eq!(write_in_batch(&socket, b"two ").await, None);
            socket.write_all(b"two ").await.unwrap();
            assert_eq!(write_in_batch(&socket, b"three").await, Some(5));
            drop(socket);
            let mut text = String::new();
            peer.read_to_string(&mut text).await.unwrap();
            assert_eq!(text, "one two three");
        };
        LocalSet::new().run_until(test).await;
    }

    #[tokio::test]
    async fn a_batch_that_keeps_growing_is_sent_after_a_few_rounds() {
        let test = async {
            let mut peers = Vec::new();
            let mut write = async || {
                let (ours, peer) = duplex(9);
                peers.push(peer);
                let socket = Socket::new(ours);
                write_in_batch(&socket, b"hello").await;
                socket
            };
            let first = write().await;
            let mut rounds = 0;
            while first.is_in_batch() && rounds < 100 {
                write().await;
                tokio::task::yield_now().await;
                rounds += 1;
            }
            assert!((2..=batch::MAX_ROUNDS + 1).contains(&rounds), "{rounds}");
        };
        LocalSet::new().run_until(test).await;
    }

    #[tokio::test]
    async fn what_the_batch_leaves_over_goes_out_while_the_writer_only_reads() {
        let test = async {
            let (ours, mut peer) = duplex(2);
            let mut socket = Socket::new(ours);
            assert_eq!(write_in_batch(&socket, b"question").await, Some(8));
            let answer = async {
                let mut question = [0; 8];
                peer.read_exact(&mut question).await.unwrap();
                peer.write_u8(b'!').await.unwrap();
                question
            };
            let (read, question) = tokio::join!(socket.read_u8(), answer);
            assert_eq!((&question, read.unwrap()), (b"question", b'!'));
        };
        LocalSet::new().run_until(test).await;
    }

    #[tokio::test]
    async fn a_flush_reports_a_write_that_failed_in_the_batch() {
        let test = async {
            let mut socket = Socket::new(duplex(9).0);
            assert_eq!(write_in_batch(&socket, b"lost").await, Some(4));
            tokio::task::yield_now().await;
            assert_eq!(socket.flush().await.unwrap_err().kind(), io::ErrorKind::BrokenPipe);
        };
        LocalSet::new().run_until(test).await;
    }
}
