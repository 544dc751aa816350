//! `sniffgate serve`: runs the reverse proxy.

use crate::{
    config::Options,
    server::{self, Server, TakeOver},
};

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    options: Options,

    /// Replace the sniffgate that has these addresses, without refusing a connection (Linux)
    #[arg(long)]
    take_over: bool,
}

/// Serves until told to stop.
pub fn run(ServeArgs { options, take_over }: &ServeArgs) -> anyhow::Result<()> {
    let take_over = if *take_over { TakeOver::FromAny } else { TakeOver::FromDraining };
    let config = options.load()?;
    let _flush = config.process.log.start();
    let runtime = server::runtime()?;
    let outcome = runtime.block_on(async {
        Server::start(config, take_over)?.run(options).await;
        Ok(())
    });
    // Dropping it would wait for a reload that still reads.
    runtime.shutdown_background();
    outcome
}
