//! `sniffgate scan`: an audit of files and URLs.
//!
//! ```text
//! target -> audit, on a few threads -> report, in the order of the targets
//! ```

mod audit;
mod report;
mod target;

use std::{
    path::PathBuf,
    process::ExitCode,
    sync::{Mutex, mpsc},
    thread,
};

use anyhow::{Context, ensure};

use self::{report::Report, target::Target};
use crate::inspect::Client;

/// How many targets may be under way or waiting to be printed. This is what keeps memory flat.
const BACKLOG: usize = 512;

#[derive(clap::Args)]
pub struct Options {
    /// Directories, files, or http:// and https:// URLs
    #[arg(value_name = "DIR|URL", required_unless_present = "urls")]
    inputs: Vec<PathBuf>,

    /// A file with one URL a line, or - for standard input
    #[arg(long, value_name = "FILE")]
    urls: Option<PathBuf>,

    /// List what is clean too
    #[arg(long)]
    all: bool,

    /// Print one JSON object a line, and the summary on standard error
    #[arg(long)]
    json: bool,

    /// How many files or URLs are read at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,

    #[command(flatten)]
    client: Client,
}

pub fn run(options: &Options) -> anyhow::Result<ExitCode> {
    let list = options.urls.as_deref().map(target::read_list).transpose()?.unwrap_or_default();
    let mut listed = target::listed(&list).peekable();
    ensure!(!options.inputs.is_empty() || listed.peek().is_some(), "the list holds no URL");
    let targets = options.inputs.iter().flat_map(|input| target::named(input)).chain(listed);

    let mut report = Report::new(options);
    let audit = |target: Target| target.audit(&options.client);
    let printed = in_order(targets, options.jobs, audit, |entry| report.add(&entry));
    match printed.and_then(|()| report.summarize()) {
        // A reader that has left, as `head` does, must not turn a finding into success.
        Err(error) if !super::is_broken_pipe(&error) => Err(error),
        _ => report.status(),
    }
}

/// Does `work` on `jobs` threads, and hands the results to `take` in the order of the `items`.
fn in_order<T, R: Send>(
    items: impl Iterator<Item = T> + Send,
    jobs: u16,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (promise, promises) = mpsc::sync_channel(BACKLOG);
    // A place in the queue is taken together with the item, under one lock. The queue closes with the last.
    let queue = Mutex::new(Some((items, promise)));
    let next = || {
        let mut queue = queue.lock().ok()?;
        let (items, promise) = queue.as_mut()?;
        let (answer, answered) = mpsc::sync_channel(1);
        let job = items.next().filter(|_| promise.send(answered).is_ok());
        if job.is_none() {
            *queue = None;
        }
        job.map(|item| (item, answer))
    };
    thread::scope(|scope| {
        let promises = promises;
        for _ in 0..jobs {
            let worker = || {
                while let Some((item, answer)) = next() {
                    let _ = answer.send(work(item));
                }
            };
            thread::Builder::new().spawn_scoped(scope, worker).context("cannot start a thread")?;
        }
        promises.into_iter().try_for_each(|answered| take(answered.recv()?))
    })
}
