//! One request in flight, and the pieces of its response that hyper holds.
//!
//! hyper does not say when the client has taken a piece, but it advances the piece and then drops it. So
//! each [`Chunk`] reports both, which gives a response's true progress and bounds its memory.

use std::{
    cell::Cell,
    rc::Rc,
    task::{Context, Poll, Waker},
};

use bytes::{Buf, Bytes};
use tokio::{task::JoinHandle, time::Instant};

use super::connection::Connection;

/// No more is read from the origin while hyper holds this much of a response.
const MAX_QUEUED: usize = 16 << 10;
/// What a tiny piece counts as, since its allocations and its place in hyper's queue outweigh its bytes.
const MIN_COST: usize = 2 << 10;
/// HTTP/2 serves streams in turn. This is more turns than any other stream can take between two of ours.
const TURNS_PER_ROUND: u64 = 8;

/// The connection is not idle while one of these exists. Both bodies and every [`Chunk`] hold it.
pub struct Transfer {
    pub connection: Rc<Connection>,
    /// The cost of the chunks that exist.
    queued: Cell<usize>,
    /// Of the response's body, while it waits for the queue to shrink.
    waker: Cell<Option<Waker>>,
    /// HTTP/2: when bytes last moved, or began to wait.
    moved_at: Cell<Option<Instant>>,
    /// The connection's count of turns by which this should have had another.
    due_by_turn: Cell<u64>,
    /// HTTP/2: the task that runs the stream.
    task: Cell<Option<JoinHandle<()>>>,
    is_cut: Cell<bool>,
}

impl Transfer {
    pub fn begin(connection: &Rc<Connection>) -> Rc<Self> {
        connection.timeouts.borrow_mut().request_began();
        Rc::new(Self {
            connection: Rc::clone(connection),
            queued: Cell::new(0),
            waker: Cell::new(None),
            moved_at: Cell::new(None),
            due_by_turn: Cell::new(0),
            task: Cell::new(None),
            is_cut: Cell::new(false),
        })
    }

    /// Ready when there is room for another chunk.
    pub fn poll_room(&self, cx: &mut Context<'_>) -> Poll<()> {
        self.poll_queued_below(cx, MAX_QUEUED)
    }

    /// Ready when every chunk has been written.
    pub fn poll_written(&self, cx: &mut Context<'_>) -> Poll<()> {
        self.poll_queued_below(cx, 1)
    }

    fn poll_queued_below(&self, cx: &mut Context<'_>, limit: usize) -> Poll<()> {
        if self.queued.get() < limit {
            return Poll::Ready(());
        }
        self.waker.set(Some(cx.waker().clone()));
        Poll::Pending
    }

    pub fn chunk(self: &Rc<Self>, data: Bytes) -> Chunk {
        let cost = data.len().max(MIN_COST);
        if self.queued.replace(self.queued.get() + cost) == 0 {
            self.moved();
        }
        Chunk { data, cost, transfer: Rc::clone(self) }
    }

    /// Bytes have moved, in either direction.
    pub fn moved(&self) {
        // HTTP/1 has one transfer at a time, so the socket's progress says it all.
        if self.connection.is_http2.get() {
            self.moved_at.set(Some(Instant::now()));
            let streams = self.connection.timeouts.borrow().in_flight() as u64;
            self.due_by_turn.set(self.connection.turns.get() + TURNS_PER_ROUND * streams);
        }
    }

    /// Since when the response has waited for the client, if it does.
    pub fn waiting_since(&self) -> Option<Instant> {
        self.moved_at.get().filter(|_| self.queued.get() > 0)
    }

    /// Whether other streams have had so many turns that this one cannot just be waiting for its own.
    pub fn is_passed_over(&self) -> bool {
        self.connection.turns.get() > self.due_by_turn.get()
    }

    pub fn runs_in(&self, task: JoinHandle<()>) {
        self.task.set(Some(task));
    }

    /// Ends the stream's task, which resets the stream unless h2 already has the response's last chunk.
    pub fn cut(&self) {
        self.is_cut.set(true);
        if let Some(task) = self.task.take() {
            task.abort();
        }
    }

    pub fn is_cut(&self) -> bool {
        self.is_cut.get()
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        self.connection.timeouts.borrow_mut().request_ended();
    }
}

/// A piece of a response's body, in hyper's hands.
pub struct Chunk {
    data: Bytes,
    cost: usize,
    transfer: Rc<Transfer>,
}

impl Buf for Chunk {
    fn remaining(&self) -> usize {
        self.data.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.data
    }

    fn advance(&mut self, count: usize) {
        self.transfer.connection.splice.verify_advance(&self.data, count);
        self.data.advance(count);
        let turns = &self.transfer.connection.turns;
        turns.set(turns.get() + 1);
        self.transfer.moved();
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        self.transfer.queued.set(self.transfer.queued.get() - self.cost);
        if let Some(waker) = self.transfer.waker.take() {
            waker.wake();
        }
    }
}
