//! `sniffgate scan`: audits many files, URLs and objects.
//!
//! ```text
//! directories, lists and buckets -> targets -> audits, several at once -> report, in the targets' order
//! ```

mod audit;
mod bucket;
mod jobs;
mod list;
mod mismatch;
mod report;
mod safe_label;
mod summary;
mod target;
mod walk;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::{bail, ensure};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::Semaphore;

use self::{bucket::StoreArgs, report::ScanReport, target::ScanTarget};
use crate::inspect::{Fetcher, GuardArgs, Guards, runtime, url};

/// How many targets may be under way or waiting to be printed. It is larger than `--jobs`, so that one slow
/// target does not hold up the next ones, and bounded, so that memory does not grow meanwhile.
const BACKLOG: usize = 512;

/// The flags of `scan`.
#[derive(clap::Args)]
#[command(after_long_help = include_str!("help.txt"))]
pub struct ScanArgs {
    /// Directories, files, http:// and https:// URLs, or s3://BUCKET/PREFIX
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

    /// How many files, URLs or objects are read at once
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,

    #[command(flatten)]
    store: StoreArgs,

    #[command(flatten)]
    guards: GuardArgs,

    #[command(flatten)]
    fetcher: Fetcher,
}

pub fn run(args: &ScanArgs) -> anyhow::Result<ExitCode> {
    let list = args.urls.as_deref().map(list::read).transpose()?.unwrap_or_default();
    ensure!(!args.inputs.is_empty() || list::urls(&list).next().is_some(), "the list holds no URL");
    let mut texts = args.inputs.iter().filter_map(|input| input.to_str()).chain(list::urls(&list));
    let has_buckets = texts.any(|text| bucket::address(text).is_some());
    ensure!(
        has_buckets || args.store.endpoint.is_none(),
        "--endpoint is for a bucket, given as s3://BUCKET/PREFIX"
    );
    // Only a bucket makes the AWS_* variables count.
    let store = has_buckets.then(|| args.store.open(args.fetcher.clone())).transpose()?.map(Arc::new);
    let targets = stream::iter(&args.inputs)
        .flat_map(|input| target::expand(input, store.as_ref()))
        .chain(stream::iter(list::urls(&list)).flat_map(|url| target::expand_url(url, store.as_ref())));

    let are_urls =
        !has_buckets && args.inputs.iter().all(|input| input.to_str().is_some_and(url::looks_like_url));
    let guards = Arc::new(args.guards.load(are_urls)?);
    let notes = notes_on_lists(args)?;
    let mut report = ScanReport::new(args, notes);
    let printed = runtime::block_on(audit_all(targets, args, &guards, &mut report));
    match printed.and_then(|()| report.summarize()) {
        Err(error) if !super::is_broken_pipe(&error) => Err(error),
        // Also when a reader such as `head` has closed the pipe: that must not turn a finding into success.
        _ => report.status(),
    }
}

/// A list that is given as a file would pass for one clean file. That is an error if it is all there is to scan.
fn notes_on_lists(args: &ScanArgs) -> anyhow::Result<Vec<String>> {
    let advice =
        |path: &PathBuf| format!("{0} is a list of URLs; to scan them, give --urls {0}", path.display());
    match &args.inputs[..] {
        [only] if only.as_os_str() == "-" => {
            bail!("to read a list of URLs from standard input, give --urls -")
        }
        [only] if args.urls.is_none() && list::is_list(only) => bail!(advice(only)),
        inputs => Ok(inputs.iter().filter(|input| list::is_list(input)).map(advice).collect()),
    }
}

async fn audit_all(
    targets: impl Stream<Item = ScanTarget> + Unpin,
    args: &ScanArgs,
    guards: &Arc<Guards>,
    report: &mut ScanReport<'_>,
) -> anyhow::Result<()> {
    let slots = Arc::new(Semaphore::new(jobs::within_descriptor_limit(args.jobs.into())));
    let fetcher = Arc::new(args.fetcher.clone());
    let audit = async |target: ScanTarget| {
        let slot = Arc::clone(&slots).acquire_owned().await?;
        let fetcher = Arc::clone(&fetcher);
        let guards = Arc::clone(guards);
        // In a task of its own, a fetch goes on while this thread waits for a pager or a slow directory.
        let task = tokio::spawn(async move {
            let entry = target.audit(&fetcher, guards).await;
            drop(slot);
            entry
        });
        anyhow::Ok(task.await?)
    };
    let mut entries = targets.map(audit).buffered(BACKLOG);
    while let Some(entry) = entries.next().await {
        report.add(&entry?)?;
    }
    Ok(())
}
