use std::{cell::RefCell, collections::VecDeque, time::Duration};

use tokio::time::Instant;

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
    pub fn take(&self) -> Option<Box<Connection>> {
        let mut newest_first = std::iter::from_fn(|| self.0.borrow_mut().pop_back());
        newest_first.find_map(|(mut connection, _)| connection.is_idle().then_some(connection))
    }

    pub fn sweep(&self, limit: Duration) {
        let now = Instant::now();
        self.0.borrow_mut().retain_mut(|(connection, since)| {
            now - *since.get_or_insert(now) < limit && connection.is_idle()
        });
    }
}
