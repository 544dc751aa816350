//! Sends pieces of an HTTP/1 body from the origin's socket or a file to the client's socket, without copying them.
//!
//! hyper writes only what is in memory. So for a piece that waits in a pipe it gets a stand-in: a slice of the
//! same length, which nobody reads. When hyper asks us to write that slice, we empty the pipe instead. Order,
//! counts, timeouts and the connection's fate are then just what they are for a piece that is copied.

use std::{
    cell::{Cell, RefCell},
    io::{self, IoSlice},
    sync::LazyLock,
    task::{Context, Poll, ready},
};

use bytes::Bytes;

use crate::{
    message::DirectBody,
    net::{Pipe, Socket},
};

/// With less than this to come, copying is cheaper.
const MIN_SPLICED: u64 = 32 << 10;
/// A client that has taken this much is worth a longer queue in the kernel.
const BULK: u64 = 4 << 20;

/// Stand-ins are slices of this. It is never touched, so it takes no memory.
static BLANK: LazyLock<Vec<u8>> = LazyLock::new(|| vec![0; Pipe::CAPACITY]);

fn is_stand_in(bytes: &[u8]) -> bool {
    BLANK.as_ptr_range().contains(&bytes.as_ptr())
}

/// A connection's piece in a pipe. It has at most one.
#[derive(Default)]
pub struct Splice {
    pipe: RefCell<Option<Pipe>>,
    total: Cell<u64>,
}

impl Splice {
    /// A pipe for the body's next piece, if that can be spliced and it pays.
    pub fn pipe_for(&self, body: &impl DirectBody, client: &Socket) -> Option<Pipe> {
        let pays = body.size_hint().lower() >= MIN_SPLICED;
        (pays && !self.is_pending() && client.can_splice() && body.can_splice()).then(Pipe::take)?
    }

    /// Keeps a pipe that has been filled, and gives the stand-in for its bytes.
    pub fn stand_in(&self, pipe: Pipe, client: &Socket) -> Bytes {
        let length = pipe.held();
        let before = self.total.replace(self.total.get() + length as u64);
        if before < BULK && self.total.get() >= BULK {
            client.lift_queue_limit();
        }
        self.pipe.replace(Some(pipe));
        Bytes::from_static(&BLANK[..length])
    }

    /// Whether a stand-in is among what hyper has to write.
    pub fn is_pending(&self) -> bool {
        self.pipe.borrow().is_some()
    }

    /// Writes the pieces before the stand-in or, if it comes first, the pipe's bytes.
    /// `None` if it is not among them.
    pub fn poll_write(
        &self,
        cx: &mut Context<'_>,
        client: &Socket,
        pieces: &[IoSlice<'_>],
    ) -> Option<Poll<io::Result<usize>>> {
        if !self.is_pending() {
            return None;
        }
        Some(match pieces.iter().position(|piece| is_stand_in(piece))? {
            0 => self.poll_drain(cx, client),
            index => client.poll_write_before_drain(cx, &pieces[..index]),
        })
    }

    fn poll_drain(&self, cx: &mut Context<'_>, client: &Socket) -> Poll<io::Result<usize>> {
        let mut slot = self.pipe.borrow_mut();
        let Some(pipe) = slot.as_mut() else { return Poll::Ready(Ok(0)) };
        let drained = ready!(client.poll_drain(cx, pipe));
        slot.take_if(|pipe| pipe.held() == 0);
        Poll::Ready(drained)
    }

    /// For when hyper says that `count` bytes of `piece` are written. We tell it never to copy a body. Should
    /// some version do so all the same, the connection must end before the client gets blanks.
    pub fn verify_advance(&self, piece: &[u8], count: usize) {
        if let Some(pipe) = self.pipe.borrow().as_ref().filter(|_| is_stand_in(piece)) {
            assert_eq!(piece.len() - count, pipe.held(), "hyper has copied a stand-in");
        }
    }
}
