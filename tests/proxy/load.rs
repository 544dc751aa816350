//! Steady load, for tests in which no request may fail while something restarts or changes.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use crate::support::*;

/// Calls each of `clients` over and over on a thread of its own while `change` runs, and once more after it.
pub fn under_load<T>(
    clients: impl IntoIterator<Item = impl FnMut() + Send>,
    change: impl FnOnce() -> T,
) -> T {
    let is_over = &AtomicBool::new(false);
    thread::scope(|scope| {
        let _stop = Stop(is_over);
        for mut send_request in clients {
            scope.spawn(move || {
                while !is_over.load(Relaxed) {
                    send_request();
                }
                send_request();
            });
        }
        change()
    })
}

/// A client that reads `path` on one connection, and must get `expected`.
pub fn reader<'a>(proxy: &Proxy, path: &'a str, expected: &'a [u8]) -> impl FnMut() + Send + use<'a> {
    let mut wire = proxy.connect();
    move || {
        let response = wire.get(path);
        assert!(response.body == expected, "{path} gave {}", response.line);
    }
}

/// Stops the load even if the test panics.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
