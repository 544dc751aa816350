//! Tells a peer that takes our bytes very slowly from one that has stopped.

use std::time::Duration;

use tokio::time::Instant;

/// How often the kernel's backlog is looked at within one timeout.
const LOOKS_PER_TIMEOUT: u32 = 4;

/// When a peer last took bytes: by a write that succeeded, or out of the kernel's backlog.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    moved_at: Instant,
    looked_at: Instant,
    /// At the last look, if there has been one since the last write.
    backlog: Option<u32>,
}

impl Progress {
    /// The peer took bytes at `now`.
    pub fn at(now: Instant) -> Self {
        Self { moved_at: now, looked_at: now, backlog: None }
    }

    pub fn moved_at(&self) -> Instant {
        self.moved_at
    }

    /// The time between two looks, under this timeout.
    pub fn look_period(timeout: Duration) -> Duration {
        timeout / LOOKS_PER_TIMEOUT
    }

    /// When to call [`look`](Self::look).
    pub fn next_look(&self, timeout: Duration) -> Instant {
        (self.looked_at + Self::look_period(timeout)).min(self.moved_at + timeout)
    }

    /// Takes note of the [backlog](super::Socket::backlog). One that has shrunk is progress.
    pub fn look(&mut self, now: Instant, backlog: Option<u32>) {
        if self.backlog.zip(backlog).is_some_and(|(before, after)| after < before) {
            self.moved_at = now;
        }
        self.looked_at = now;
        self.backlog = backlog;
    }

    /// Whether, at the last look, nothing had moved for `timeout`.
    pub fn has_stalled(&self, timeout: Duration) -> bool {
        self.looked_at >= self.moved_at + timeout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second at which a peer with these backlogs is given up, under a timeout of a minute.
    fn stalls_at(backlogs: &[Option<u32>]) -> Option<u64> {
        let timeout = Duration::from_secs(60);
        let start = Instant::now();
        let mut progress = Progress::at(start);
        backlogs.iter().find_map(|&backlog| {
            let now = progress.next_look(timeout);
            progress.look(now, backlog);
            progress.has_stalled(timeout).then(|| (now - start).as_secs())
        })
    }

    #[test]
    fn the_timeout_runs_from_when_the_backlog_last_shrank() {
        assert_eq!(stalls_at(&[None; 9]), Some(60));
        assert_eq!(stalls_at(&[Some(9); 9]), Some(60));
        assert_eq!(stalls_at(&[9, 9, 8, 8, 8, 8, 8, 8, 8].map(Some)), Some(105));
        assert_eq!(stalls_at(&[9, 9, 9, 8, 8, 8, 8, 7, 7].map(Some)), None);
    }
}
