//! The threads that wait for one root's disk. Each root has its own, so one that hangs holds up no other.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use tokio::{
    runtime::{Builder, Handle, Runtime},
    sync::Semaphore,
    time::timeout,
};

/// For each root. They start on demand, and end when they have been idle for a while.
const MAX_THREADS: usize = 32;

/// Workers, routes and reloads share a root's threads. Otherwise each would add to those that hang.
static BY_ROOT: Mutex<BTreeMap<PathBuf, Weak<Threads>>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
pub struct Pool {
    threads: Arc<Threads>,
    timeout: Duration,
}

struct Threads {
    /// Only its blocking pool is used. It is always there, but for the drop.
    runtime: Option<Runtime>,
    handle: Handle,
    /// Jobs wait here and not in the runtime's queue, so that one whose client has left takes no memory.
    turns: Arc<Semaphore>,
}

impl Pool {
    pub fn of(root: &Path, timeout: Duration) -> Self {
        let mut by_root = BY_ROOT.lock().unwrap_or_else(PoisonError::into_inner);
        by_root.retain(|_, threads| threads.strong_count() > 0);
        let threads = by_root.get(root).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(Threads::new()));
        by_root.insert(root.to_owned(), Arc::downgrade(&threads));
        Self { threads, timeout }
    }

    /// Runs a job that may block. The timeout includes the wait for a thread.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let in_turn = async {
            let turn = Arc::clone(&self.threads.turns).acquire_owned().await.map_err(io::Error::other)?;
            let job = move || {
                let _turn = turn;
                job()
            };
            self.threads.handle.spawn_blocking(job).await?
        };
        timeout(self.timeout, in_turn).await?
    }

    pub fn has_free_thread(&self) -> bool {
        self.threads.turns.available_permits() > 0
    }

    /// Drops something whose drop may block.
    pub fn discard(&self, value: impl Send + 'static) {
        self.threads.handle.spawn_blocking(move || drop(value));
    }
}

impl Threads {
    fn new() -> Self {
        let runtime =
            Builder::new_current_thread().max_blocking_threads(MAX_THREADS).thread_name("disk").build();
        let runtime = runtime.expect("a runtime without drivers asks nothing of the system");
        let turns = Arc::new(Semaphore::new(MAX_THREADS));
        Self { handle: runtime.handle().clone(), runtime: Some(runtime), turns }
    }
}

impl Drop for Threads {
    /// A runtime's own drop would wait for threads that hang.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::RwLock;

    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn a_root_that_hangs_fills_its_own_threads_and_no_others() {
        static DISK: RwLock<()> = RwLock::const_new(());
        let (brief, patient) = (Duration::from_millis(50), Duration::from_secs(30));
        let pool = |root, timeout| Pool::of(Path::new(root), timeout);
        let (hung, hang) = (pool("hung", brief), DISK.write().await);

        join_all((0..MAX_THREADS).map(|_| hung.run(|| Ok(DISK.blocking_read())))).await;
        let late = pool("hung", brief).run(|| Ok(())).await;
        assert_eq!(late.unwrap_err().kind(), io::ErrorKind::TimedOut);
        pool("healthy", patient).run(|| Ok(())).await.unwrap();

        drop(hang);
        pool("hung", patient).run(|| Ok(())).await.unwrap();
    }
}
