//! What parking and splicing assume of hyper's HTTP/1 server, and hyper does not promise.
//!
//! Each test drives hyper alone, under our options. If one fails with a new version, its comment names the code
//! that no longer holds.

use std::{
    cell::RefCell,
    convert::Infallible,
    future::{Ready, ready},
    io::{self, IoSlice},
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};

use bytes::Buf;
use http::{Request, Response};
use http_body_util::Full;
use hyper::{body::Incoming, server::conn::http1::Connection, service::Service};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::{downstream::http1::builder, tests::LIMITS};

const REQUEST: &str = "GET / HTTP/1.1\r\nHost: a\r\n\r\n";

/// Every response's body. It is so small that copying it behind the head would be tempting.
static BODY: [u8; 10] = *b"0123456789";

/// The socket and the service of one connection, which take note of what hyper does to them.
#[derive(Clone, Default)]
struct Peer(Rc<RefCell<Seen>>);

#[derive(Default)]
struct Seen {
    unread: Vec<u8>,
    /// How many more bytes the socket takes.
    room: usize,
    written: Vec<u8>,
    /// The address and length of each slice in the last write.
    offered: Vec<(*const u8, usize)>,
    /// How far hyper has advanced the body, and whether it has dropped it.
    advanced: usize,
    is_dropped: bool,
}

struct Rig {
    hyper: Connection<TokioIo<Peer>, Peer>,
    seen: Rc<RefCell<Seen>>,
}

impl Rig {
    /// hyper has read `input`, and written as much of its answer as there is `room` for.
    fn after(input: &str, room: usize) -> Self {
        let peer = Peer(Rc::new(RefCell::new(Seen { unread: input.into(), room, ..Seen::default() })));
        let hyper = builder(LIMITS.head_size).serve_connection(TokioIo::new(peer.clone()), peer.clone());
        let mut rig = Self { hyper, seen: peer.0 };
        assert!(!rig.has_ended());
        rig
    }

    /// hyper has written the answer's head, and none of its body.
    fn after_the_head() -> Self {
        let whole = Self::after(REQUEST, usize::MAX).seen.borrow().written.len();
        Self::after(REQUEST, whole - BODY.len())
    }

    /// Polls it once.
    fn has_ended(&mut self) -> bool {
        Pin::new(&mut self.hyper).poll(&mut Context::from_waker(Waker::noop())).map(Result::unwrap).is_ready()
    }

    fn has_ended_with_room_for(&mut self, bytes: usize) -> bool {
        self.seen.borrow_mut().room = bytes;
        self.has_ended()
    }

    fn shut_down(&mut self) {
        Pin::new(&mut self.hyper).graceful_shutdown();
    }
}

/// `http1::run_hyper` parks a connection by shutting hyper down, which the client must not notice.
#[test]
fn between_messages_a_graceful_shutdown_ends_hyper_at_once_and_writes_nothing() {
    let mut rig = Rig::after(REQUEST, usize::MAX);
    let answer = rig.seen.borrow().written.clone();
    assert!(answer.ends_with(&BODY));
    rig.shut_down();
    assert!(rig.has_ended());
    assert_eq!(rig.seen.borrow().written, answer);
}

/// `http1::run_hyper` takes an end at once as proof that hyper held no part of a response.
#[test]
fn a_graceful_shutdown_does_not_end_hyper_while_a_response_is_unwritten() {
    let mut rig = Rig::after_the_head();
    rig.shut_down();
    assert!(!rig.has_ended());
    assert!(rig.has_ended_with_room_for(BODY.len()));
    assert!(rig.seen.borrow().written.ends_with(&BODY));
}

/// `Connection::unread` keeps these bytes for the next hyper, or for a tunnel.
#[test]
fn hyper_gives_back_what_it_has_read_and_not_used() {
    let mut rig = Rig::after(&format!("{REQUEST}GET /ne"), usize::MAX);
    assert!(rig.seen.borrow().unread.is_empty());
    rig.shut_down();
    assert!(rig.has_ended());
    assert_eq!(rig.hyper.into_parts().read_buf, "GET /ne");
}

/// `Splice::poll_write` knows a stand-in by its address. A copy would send the client blanks.
#[test]
fn a_piece_of_a_body_reaches_the_socket_uncopied_in_a_slice_of_its_own() {
    let rig = Rig::after(REQUEST, 0);
    assert_eq!(rig.seen.borrow().offered[1..], [(BODY.as_ptr(), BODY.len())]);

    let mut rig = Rig::after_the_head();
    assert!(!rig.has_ended_with_room_for(3));
    assert_eq!(rig.seen.borrow().offered, [(BODY[3..].as_ptr(), BODY.len() - 3)]);
}

/// `Splice::verify_advance` holds the count against the pipe's, and `Transfer` takes the drop for delivery.
#[test]
fn a_piece_is_advanced_by_just_what_the_socket_took_and_dropped_with_its_last_byte() {
    let mut rig = Rig::after_the_head();
    for (room, advanced) in [(0, 0), (3, 3), (6, 9)] {
        assert!(!rig.has_ended_with_room_for(room));
        let seen = rig.seen.borrow();
        assert_eq!((seen.advanced, seen.is_dropped), (advanced, false));
    }
    assert!(!rig.has_ended_with_room_for(1));
    let seen = rig.seen.borrow();
    assert_eq!((seen.advanced, seen.is_dropped), (BODY.len(), true));
}

impl AsyncRead for Peer {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let unread = std::mem::take(&mut self.0.borrow_mut().unread);
        buf.put_slice(&unread);
        if unread.is_empty() { Poll::Pending } else { Poll::Ready(Ok(())) }
    }
}

impl AsyncWrite for Peer {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, _: &[u8]) -> Poll<io::Result<usize>> {
        panic!("a stand-in is looked for only in vectored writes")
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let mut seen = self.0.borrow_mut();
        seen.offered = slices.iter().map(|slice| (slice.as_ptr(), slice.len())).collect();
        let taken: Vec<u8> = slices.iter().flat_map(|slice| slice.iter().copied()).take(seen.room).collect();
        seen.room -= taken.len();
        seen.written.extend(&taken);
        if taken.is_empty() { Poll::Pending } else { Poll::Ready(Ok(taken.len())) }
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

impl Service<Request<Incoming>> for Peer {
    type Response = Response<Full<Piece>>;
    type Error = Infallible;
    type Future = Ready<Result<Self::Response, Infallible>>;

    fn call(&self, _: Request<Incoming>) -> Self::Future {
        ready(Ok(Response::new(Full::new(Piece(self.clone())))))
    }
}

/// [`BODY`], in hyper's hands.
struct Piece(Peer);

impl Buf for Piece {
    fn remaining(&self) -> usize {
        self.chunk().len()
    }

    fn chunk(&self) -> &[u8] {
        &BODY[self.0.0.borrow().advanced..]
    }

    fn advance(&mut self, count: usize) {
        self.0.0.borrow_mut().advanced += count;
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.0.0.borrow_mut().is_dropped = true;
    }
}
