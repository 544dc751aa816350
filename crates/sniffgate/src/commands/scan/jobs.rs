//! Runs several jobs at once: as many as were asked for, if the process may open enough file descriptors.

use std::{io, iter, sync::Arc};

use futures_util::{Stream, StreamExt};
use tokio::sync::Semaphore;

/// How many jobs may be under way or waiting to be printed. It is larger than `--jobs`, so that one slow
/// target does not hold up the next ones, and bounded, so that memory does not grow meanwhile.
const BACKLOG: usize = 512;

/// An audit holds one file or socket. The rest is for the system's resolver, which opens one for each name
/// server, and keeps them for a while after the audit has timed out.
const PER_JOB: usize = 4;

/// For the directory that is being listed, and for reading the system's root certificates.
const RESERVED: usize = 4;

/// The results of `jobs` in their own order, of which `at_once` run at a time.
pub fn in_order<J>(jobs: impl Stream<Item = J>, at_once: u16) -> impl Stream<Item = anyhow::Result<J::Output>>
where
    J: Future<Output: Send> + Send + 'static,
{
    let slots = Arc::new(Semaphore::new(within_descriptor_limit(at_once.into())));
    let run = move |job: J| {
        let slots = Arc::clone(&slots);
        async move {
            let slot = slots.acquire_owned().await?;
            // In a task of its own, a job goes on while this thread waits for a pager or a slow directory.
            let task = tokio::spawn(async move {
                let result = job.await;
                drop(slot);
                result
            });
            Ok(task.await?)
        }
    };
    jobs.map(run).buffered(BACKLOG)
}

/// `wanted`, or fewer if that many could run out of descriptors. A scan that is slower beats one that calls
/// healthy files unreadable.
fn within_descriptor_limit(wanted: usize) -> usize {
    // The soft limit is often far below the hard one. If it cannot be raised, the count below shows that.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let free = free_descriptors(wanted * PER_JOB + RESERVED);
    (free.saturating_sub(RESERVED) / PER_JOB).max(1)
}

/// Counts up to `enough` by opening them, since the limit does not tell how many were inherited.
fn free_descriptors(enough: usize) -> usize {
    let Ok((pipe, _)) = io::pipe() else { return 0 };
    let copies: Vec<_> = iter::from_fn(|| pipe.try_clone().ok()).take(enough).collect();
    copies.len()
}
