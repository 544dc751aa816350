//! The sniffgate program: a reverse proxy for upload hosts, and tools that explain MIME sniffing.

#![forbid(unsafe_code)]

mod cli;
mod config;
mod demo;
mod explain;
mod inspect;
mod logging;
mod net;
mod scan;
mod serve;
mod text;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::CommandFactory;

use crate::cli::{Cli, Command};

/// The exit status for bad usage or unreadable input.
const TROUBLE: u8 = 2;

fn main() -> ExitCode {
    match cli::parse().and_then(run) {
        Ok(status) => status,
        // The reader of our output has what it came for, as `head` does.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "sniffgate: {}", text::Printable(format!("{error:#}")));
            ExitCode::from(TROUBLE)
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Demo(options) => demo::run(&options)?,
        Command::Serve(options) => serve::run(&options)?,
        Command::Check(options) => write!(io::stdout(), "{}", options.load()?)?,
        Command::Explain(options) => explain::run(&options)?,
        Command::Scan(options) => return scan::run(&options),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sniffgate", &mut script);
            io::stdout().write_all(&script)?;
        }
        Command::Man { directory } => cli::write_man_pages(&directory)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Whether our own output has no reader. An error in reading an input has a context, and does not count.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let outermost = error.chain().next().and_then(|cause| cause.downcast_ref::<io::Error>());
    outermost.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
