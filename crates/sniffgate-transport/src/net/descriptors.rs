//! Closes idle connections when the process runs out of file descriptors.
//!
//! Descriptors belong to the whole process, so any thread's shortage reaches every thread's connections.

use std::{io, time::Duration};

use tokio::{
    sync::{Notify, futures::Notified},
    time::sleep,
};

/// Long enough for other threads to close what they were asked to.
const PAUSE: Duration = Duration::from_millis(20);
/// How many idle clients are asked to go at a time.
const CLIENTS_AT_ONCE: usize = 16;

static POOLS: Notify = Notify::const_new();
static CLIENTS: Notify = Notify::const_new();

/// Whether an operation failed for want of a descriptor.
pub fn is_shortage(error: &io::Error) -> bool {
    // ENFILE and EMFILE have these numbers on every Unix.
    cfg!(unix) && matches!(error.raw_os_error(), Some(23 | 24))
}

/// Asks for descriptors after `failures` attempts in a row have failed, and waits for them.
///
/// Idle connections to origins go first, since no client misses them.
pub async fn make_room(failures: usize) {
    POOLS.notify_waiters();
    if failures > 1 {
        (0..CLIENTS_AT_ONCE).for_each(|_| CLIENTS.notify_one());
    }
    sleep(PAUSE).await;
}

/// Completes when idle connections to origins should close.
pub fn wanted_from_pools() -> Notified<'static> {
    POOLS.notified()
}

/// Completes when an idle client should go. The one that has waited here longest goes first.
pub fn wanted_from_client() -> Notified<'static> {
    CLIENTS.notified()
}
