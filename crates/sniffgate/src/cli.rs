//! The command line. Each command's flags live beside its code.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};
use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};

use crate::{
    commands::{demo, explain, scan},
    config,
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
    Demo(demo::Options),
    /// Run the reverse proxy
    Serve(config::Options),
    /// Check a configuration as `serve` would load it, and print its routes
    Check(config::Options),
    /// Tell what a browser makes of a file, a URL or a saved response, and why
    Explain(explain::Options),
    /// Find what can run script, what browsers disagree on, and what is mislabelled
    Scan(scan::Options),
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

/// Reads the arguments. Help and the version end the process; a mistake is an error of one line.
pub fn parse() -> anyhow::Result<Command> {
    Cli::try_parse().map(|cli| cli.command).map_err(|error| {
        if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
            error.exit();
        }
        let message = error.to_string();
        let lines =
            message.trim_start_matches("error: ").lines().map(str::trim).filter(|line| !line.is_empty());
        let cause = lines.take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
        anyhow!("{} (see --help)", cause.collect::<Vec<_>>().join(" ").replace(" tip: ", "; "))
    })
}

pub fn write_man_pages(directory: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(directory)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), directory))
        .with_context(|| format!("cannot write to {}", directory.display()))
}
