//! Reading a body that is always ready, without starving other tasks or a timer.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use tokio::time::{Instant, Sleep};

/// Frames that one poll may take from a body, before other tasks get a turn.
pub(crate) const FRAMES_PER_POLL: usize = 64;

/// Such a body can use up the task's Tokio budget. `Sleep` then stays pending even past its deadline, so the
/// clock is read first.
pub(crate) fn poll_deadline(timer: Pin<&mut Sleep>, cx: &mut Context<'_>) -> Poll<()> {
    if Instant::now() < timer.deadline() { timer.poll(cx) } else { Poll::Ready(()) }
}
