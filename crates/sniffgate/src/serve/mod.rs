//! The reverse proxy.
//!
//! The main thread accepts connections, answers the admin port and heeds signals. Each worker thread has
//! a runtime, routes, origin connections and counters of its own, so no request takes a shared lock.
//!
//! ```text
//! listeners -> client -> gateway -> route -> SniffLayer -> origin
//! ```

mod admin;
mod alarm;
mod client;
mod fields;
mod gateway;
mod listeners;
mod metrics;
mod origin;
mod refusal;
mod reply;
mod route;
mod server;
mod signals;
mod worker;

pub use self::{
    listeners::{accept, bind},
    route::{Router, Strictness},
    server::Server,
    signals::Signals,
};
use crate::config::Options;

/// Serves until told to stop.
pub fn run(options: &Options) -> anyhow::Result<()> {
    let config = options.load()?;
    let _flush = config.process.log.start()?;
    runtime()?.block_on(async {
        Server::start(config)?.run(options).await;
        Ok(())
    })
}

/// A runtime for one thread.
pub fn runtime() -> anyhow::Result<tokio::runtime::Runtime> {
    use anyhow::Context;
    tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start a runtime")
}
