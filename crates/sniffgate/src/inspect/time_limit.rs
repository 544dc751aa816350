//! One deadline for all the steps of fetching a URL.

use std::{io, time::Duration};

use tokio::time::{Instant, timeout_at};

#[derive(Clone, Copy)]
pub struct TimeLimit {
    allowed: Duration,
    deadline: Instant,
}

impl TimeLimit {
    pub fn starting_now(allowed: Duration) -> Self {
        Self { allowed, deadline: Instant::now() + allowed }
    }

    pub fn extended(self, by: Duration) -> Self {
        Self { allowed: self.allowed + by, deadline: self.deadline + by }
    }

    /// Runs `work`, or fails once the deadline has passed.
    pub async fn enforce<T>(self, work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        timeout_at(self.deadline, work).await.unwrap_or_else(|_| {
            let cause = format!("timed out after {}", humantime::format_duration(self.allowed));
            Err(io::Error::new(io::ErrorKind::TimedOut, cause))
        })
    }
}
