//! The sniffgate program: a reverse proxy for upload hosts, and tools that explain MIME sniffing.

#![forbid(unsafe_code)]

// Each module uses only those above it.

mod duration;
mod encoding;
mod rejection;
mod text;

mod tls;
mod watched;

mod s3;

mod telemetry;

mod route;

mod config;

mod directory;

mod proxy;

mod server;

mod inspect;

mod commands;

mod cli;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::CommandFactory;

use crate::{
    cli::{Cli, Command},
    commands::{check, demo, explain, is_broken_pipe, link, scan, serve},
};

/// The exit status for bad usage or unreadable input.
const EXIT_ERROR: u8 = 2;

fn main() -> ExitCode {
    match run(cli::parse()) {
        Ok(status) => status,
        // A reader such as `head` closes the pipe once it has read enough. That is no failure.
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "sniffgate: {}", text::Printable(format!("{error:#}")));
            ExitCode::from(EXIT_ERROR)
        }
    }
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Demo(options) => demo::run(&options)?,
        Command::Serve(args) => serve::run(&args)?,
        Command::Check(options) => check::run(&options)?,
        Command::Link(args) => link::run(&args)?,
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
