use std::{
    cell::RefCell,
    collections::VecDeque,
    future::poll_fn,
    task::{Context, Poll, Waker},
    time::Duration,
};

use tokio::{task::unconstrained, time::Instant};

use super::Connection;

/// The most idle connections that one worker keeps to one origin.
const CAPACITY: usize = 1024;

/// Idle connections, the oldest first. Nothing polls them here, so each is checked on its way out.
#[derive(Default)]
pub struct Pool(RefCell<VecDeque<(Box<Connection>, Option<Instant>)>>);

impl Pool {
    pub fn put(&self, connection: Box<Connection>) {
        let mut idle = self.0.borrow_mut();
        if idle.len() == CAPACITY {
            idle.pop_front();
        }
        // The next sweep notes the time, which spares a request the clock.
        idle.push_back((connection, None));
    }

    /// The connection that was used last, and so is least likely to have been closed.
    pub async fn take(&self) -> Option<Box<Connection>> {
        // Out of budget, a read would say "pending", and a closed connection would look open.
        unconstrained(poll_fn(|cx| {
            let mut newest_first = std::iter::from_fn(|| self.0.borrow_mut().pop_back());
            Poll::Ready(
                newest_first
                    .find_map(|(mut connection, _)| connection.poll_is_idle(cx).then_some(connection)),
            )
        }))
        .await
    }

    /// Run it [`unconstrained`], for the same reason.
    pub fn sweep(&self, limit: Duration) {
        let (now, mut cx) = (Instant::now(), Context::from_waker(Waker::noop()));
        self.0.borrow_mut().retain_mut(|(connection, since)| {
            now - *since.get_or_insert(now) < limit && connection.poll_is_idle(&mut cx)
        });
    }
}
