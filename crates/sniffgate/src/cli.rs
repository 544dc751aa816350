//! The command line. Each command's flags live beside its code.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process,
};

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    commands::{demo, explain, link, scan, serve},
    config,
    text::Printable,
};

/// Decides on the server what browsers would sniff, and serves strangers' files safely.
#[derive(Parser)]
#[command(name = "sniffgate", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Try the guard on sample files and your own, with no set-up
    Demo(demo::DemoArgs),
    /// Run the reverse proxy
    Serve(serve::ServeArgs),
    /// Check a configuration as `serve` would load it, and print its routes
    Check(config::Options),
    /// Sign a link to a private file, and print its path and query
    Link(link::LinkArgs),
    /// Tell what a browser makes of a file, a URL or a saved response, and why
    Explain(explain::ExplainArgs),
    /// Find what can run script, what browsers disagree on, and what is mislabelled
    Scan(scan::ScanArgs),
    /// Print a shell's completion script
    Completions {
        /// The shell to write for
        shell: clap_complete::Shell,
    },
    /// Write the man pages
    Man {
        /// Where to put them, such as ~/.local/share/man/man1
        directory: PathBuf,
    },
}

/// Reads the arguments. For `--help`, `--version` or a mistake, it prints clap's message and ends the process.
pub fn parse() -> Command {
    let error = match Cli::try_parse() {
        Ok(cli) => return cli.command,
        Err(error) => error,
    };
    if !error.use_stderr() {
        error.exit();
    }
    // The message may quote an argument, and `scan *` makes arguments of strangers' file names.
    for line in error.to_string().lines() {
        let _ = writeln!(io::stderr(), "{}", Printable(line));
    }
    process::exit(error.exit_code())
}

pub fn write_man_pages(directory: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(directory)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), directory))
        .with_context(|| format!("cannot write to {}", directory.display()))
}
