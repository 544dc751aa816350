//! Holds small writes back until the thread's other ready tasks have run, and then makes them all in a row.
//!
//! Our code and the kernel's each fill the CPU's caches and branch predictors. Taking turns once for a batch
//! instead of once for each write saves a fifth of a small request's cost. Nothing waits for a timer: on a
//! quiet thread a batch is one write, and it goes out at once.

use std::{cell::RefCell, io::IoSlice, mem, ops::Range, task::Waker};

use tokio::task::{spawn_local, yield_now};

use super::Socket;

/// The largest write that is held back. Copying a larger one costs more than the batch saves.
pub const MAX_WRITE: usize = 4 << 10;
/// The most bytes in one batch.
const MAX_BYTES: usize = 256 << 10;
/// How many times a batch that keeps growing lets the runtime look for more ready tasks.
pub const MAX_ROUNDS: usize = 4;

thread_local! {
    static BATCH: RefCell<Batch> = RefCell::default();
}

#[derive(Default)]
struct Batch {
    writes: Vec<Write>,
    /// Those of all the writes, one after another.
    bytes: Vec<u8>,
}

struct Write {
    socket: Socket,
    range: Range<usize>,
    /// The task that is told if the socket does not take it all.
    writer: Waker,
}

/// Copies a write into the batch.
pub(super) fn add(socket: &Socket, pieces: &[IoSlice<'_>], writer: &Waker) {
    if BATCH.with_borrow(|batch| batch.bytes.len() + MAX_WRITE > MAX_BYTES) {
        send();
    }
    let is_first = BATCH.with_borrow_mut(|batch| {
        let start = batch.bytes.len();
        pieces.iter().for_each(|piece| batch.bytes.extend_from_slice(piece));
        let range = start..batch.bytes.len();
        batch.writes.push(Write { socket: socket.clone(), range, writer: writer.clone() });
        batch.writes.len() == 1
    });
    if is_first {
        // A new task stands at the back of the queue.
        spawn_local(gather(SendOnDrop));
    }
}

/// Yields while the batch keeps growing, so that newly ready tasks can add their writes. Returning sends the batch.
async fn gather(_send_on_drop: SendOnDrop) {
    // A lone write is the sign of a quiet thread, and waits for nothing.
    let mut writes = 1;
    for _ in 0..MAX_ROUNDS {
        let before = mem::replace(&mut writes, BATCH.with_borrow(|batch| batch.writes.len()));
        if writes <= before {
            return;
        }
        yield_now().await;
    }
}

/// Makes the writes now.
pub(super) fn send() {
    BATCH.with_borrow_mut(|Batch { writes, bytes }| {
        for write in writes.drain(..) {
            write.socket.write_from_batch(&bytes[write.range], &write.writer);
        }
        bytes.clear();
    });
}

/// Sends the batch even if the runtime ends before the task has had its turn.
struct SendOnDrop;

impl Drop for SendOnDrop {
    fn drop(&mut self) {
        send();
    }
}
