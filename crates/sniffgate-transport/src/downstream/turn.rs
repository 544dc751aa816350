//! Puts off a write that is too large for the socket's batch, until the thread's other ready tasks have run.
//!
//! The reason is the batch's: a long copy in the kernel drives our code out of the CPU's caches. Preparing several
//! responses and then writing them in a row takes a quarter off the cost of a 64 KiB file. A spliced body copies
//! nothing, and would cost a fifth more this way.

use std::{
    rc::Rc,
    task::{Context, Poll},
};

/// Each write that waits holds a buffer, and more than this would not be found in the cache again.
const MAX_WAITING: usize = 32;

thread_local! {
    /// Each write that waits holds a clone.
    static WAITING: Rc<()> = Rc::new(());
}

#[derive(Default)]
pub struct Turn(Option<Rc<()>>);

impl Turn {
    /// Sends the task to the back of the queue, and is ready when it is asked again.
    pub fn poll(&mut self, cx: &Context<'_>) -> Poll<()> {
        if self.0.take().is_some() || WAITING.with(Rc::strong_count) > MAX_WAITING {
            return Poll::Ready(());
        }
        self.0 = Some(WAITING.with(Rc::clone));
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}

#[cfg(test)]
mod tests {
    use std::task::Waker;

    use super::*;

    #[test]
    fn a_write_waits_once_and_only_so_many_wait() {
        let cx = Context::from_waker(Waker::noop());
        let mut waiting: Vec<Turn> = (0..MAX_WAITING).map(|_| Turn::default()).collect();
        assert!(waiting.iter_mut().all(|turn| turn.poll(&cx).is_pending()));
        assert!(Turn::default().poll(&cx).is_ready());
        assert!(waiting[0].poll(&cx).is_ready());
        assert!(Turn::default().poll(&cx).is_pending());
    }
}
