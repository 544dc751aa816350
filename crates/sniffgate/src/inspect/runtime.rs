//! The Tokio runtime that `explain` and `scan` run on.

use anyhow::Context;
use tokio::runtime::Builder;

/// Fetching is mostly waiting, and files are read on the blocking pool, so more would not help.
const WORKER_THREADS: usize = 2;

/// Runs a command's `work` on this thread. Tasks that it spawns run on others.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = Builder::new_multi_thread().worker_threads(WORKER_THREADS).enable_all().build();
    let runtime = runtime.context("cannot start the runtime")?;
    let result = runtime.block_on(work);
    // Dropping it would wait for a name lookup that has timed out, or for a read of an open pipe.
    runtime.shutdown_background();
    result
}
