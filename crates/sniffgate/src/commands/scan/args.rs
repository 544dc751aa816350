//! The command line of `scan`.

use std::path::PathBuf;

use super::bucket::StoreArgs;
use crate::inspect::{Fetcher, GuardArgs};

/// The flags of `scan`.
#[derive(clap::Args)]
#[command(after_long_help = include_str!("help.txt"))]
pub struct ScanArgs {
    /// Directories, files, http:// and https:// URLs, or s3://BUCKET/PREFIX
    #[arg(value_name = "DIR|URL", required_unless_present_any = ["urls", "undo"])]
    pub(super) inputs: Vec<PathBuf>,

    /// A file with one URL a line, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub(super) urls: Option<PathBuf>,

    /// List what is clean too
    #[arg(long)]
    pub(super) all: bool,

    /// Print one JSON object a line, and the summary on standard error
    #[arg(long)]
    pub(super) json: bool,

    /// How many files, URLs or objects are read at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub(super) jobs: u16,

    /// Show the Content-Type and Content-Disposition that would repair each finding in a bucket
    #[arg(long, conflicts_with = "urls")]
    pub(super) fix: bool,

    /// Carry out what --fix shows, and write a journal of it into the current directory
    #[arg(long)]
    pub(super) yes: bool,

    /// Restore the labels that these journals record; with s3://BUCKET/PREFIX, only those under the prefix
    #[arg(long, value_name = "JOURNAL", num_args = 1.., conflicts_with = "urls")]
    pub(super) undo: Vec<PathBuf>,

    #[command(flatten)]
    pub(super) store: StoreArgs,

    #[command(flatten)]
    pub(super) guards: GuardArgs,

    #[command(flatten)]
    pub(super) fetcher: Fetcher,
}
