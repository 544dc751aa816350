//! `sniffgate serve`: runs the reverse proxy.

use crate::{
    config::Options,
    server::{self, Server},
};

/// Serves until told to stop.
pub fn run(options: &Options) -> anyhow::Result<()> {
    let config = options.load()?;
    let _flush = config.process.log.start();
    server::runtime()?.block_on(async {
        Server::start(config)?.run(options).await;
        Ok(())
    })
}
