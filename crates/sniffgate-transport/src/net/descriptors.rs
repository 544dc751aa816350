//! Closes idle connections when the process runs out of file descriptors.
//!
//! Descriptors belong to the whole process, so any thread's shortage reaches every thread's connections.

use std::{io, time::Duration};

use futures_util::FutureExt;
use tokio::{
    net::TcpSocket,
    sync::{Notify, futures::Notified},
    time::sleep,
};

use super::{Pipe, backlog};

/// Long enough for other threads to close what they were asked to.
const PAUSE: Duration = Duration::from_millis(20);
/// How many idle clients are asked to go at a time.
const CLIENTS_AT_ONCE: usize = 16;

/// How often something is tried while descriptors are short.
const ATTEMPTS: usize = 5;

static POOLS: Notify = Notify::const_new();
static CLIENTS: Notify = Notify::const_new();

/// Whether an operation failed for want of a descriptor.
pub fn is_shortage(error: &io::Error) -> bool {
    // ENFILE and EMFILE have these numbers on every Unix.
    cfg!(unix) && matches!(error.raw_os_error(), Some(23 | 24))
}

/// Opens those that a thread keeps for good. They are needed most when no more can be had.
pub fn reserve() {
    drop(Pipe::take());
    backlog::prepare();
}

/// Fails unless a few descriptors are free. It is for work whose own errors would hide that cause.
pub fn check() -> io::Result<()> {
    let few = [(); 4].map(|()| TcpSocket::new_v4());
    few.into_iter().filter_map(Result::err).find(is_shortage).map_or(Ok(()), Err)
}

/// Opens something. If that fails for want of a descriptor, it has idle connections give way, and tries again.
pub async fn with_room<T, F: Future<Output = io::Result<T>>>(mut open: impl FnMut() -> F) -> io::Result<T> {
    for failures in 1..ATTEMPTS {
        match open().await {
            Err(error) if is_shortage(&error) => make_room(failures).await,
            outcome => return outcome,
        }
    }
    open().await
}

/// Asks for descriptors after `failures` attempts in a row have failed, and waits for them.
///
/// Idle connections to origins go first, since no client misses them.
pub(crate) async fn make_room(failures: usize) {
    POOLS.notify_waiters();
    if failures > 1 {
        wake_some(&CLIENTS);
    }
    sleep(PAUSE).await;
}

fn wake_some(clients: &Notify) {
    (0..CLIENTS_AT_ONCE).for_each(|_| clients.notify_one());
    // A call that finds nobody waiting is kept. It would evict the next idle client, long after the shortage.
    clients.notified().now_or_never();
}

/// Completes when idle connections to origins should close.
pub(crate) fn wanted_from_pools() -> Notified<'static> {
    POOLS.notified()
}

/// Completes when an idle client should go. The one that has waited here longest goes first.
pub(crate) fn wanted_from_client() -> Notified<'static> {
    CLIENTS.notified()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortage_reaches_only_the_clients_that_are_idle_at_the_time() {
        let clients = Notify::new();
        let mut idle = Box::pin(clients.notified());
        assert!(idle.as_mut().now_or_never().is_none());
        wake_some(&clients);
        assert!(idle.now_or_never().is_some());
        assert!(clients.notified().now_or_never().is_none());
    }
}
