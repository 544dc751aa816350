//! The running proxy: its threads, its listeners, and its life from start to drain.
//!
//! The main thread accepts connections, answers the admin port and heeds signals. Each worker thread has
//! a runtime, routes, origin connections and counters of its own, so no request waits for another worker.

mod admin;
#[cfg_attr(not(target_os = "linux"), path = "no_handover.rs")]
mod handover;
mod lifecycle;
mod listeners;
mod open_connections;
mod phase;
mod port;
mod signals;
#[cfg(test)]
mod simulation;
mod worker;
mod workers;

use anyhow::Context;

pub use self::{lifecycle::Server, port::TakeOver, signals::Signals};

/// A runtime for one thread.
pub fn runtime() -> anyhow::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start a runtime")
}
