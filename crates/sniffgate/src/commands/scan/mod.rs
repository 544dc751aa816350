//! `sniffgate scan`: audits many files, URLs and objects, and [repairs](repair) those of a bucket.
//!
//! ```text
//! directories, lists and buckets -> targets -> audits, several at once -> report, in the targets' order
//! ```

mod args;
mod audit;
mod bucket;
mod jobs;
mod labels;
mod list;
mod mismatch;
mod remedy;
mod repair;
mod report;
mod summary;
mod target;
mod walk;

use std::{path::PathBuf, pin::pin, process::ExitCode, sync::Arc};

use anyhow::{bail, ensure};
use futures_util::{Stream, StreamExt, stream};

pub use self::args::ScanArgs;
use self::{report::ScanReport, target::ScanTarget};
use crate::inspect::{Guards, runtime, url};

pub fn run(args: &ScanArgs) -> anyhow::Result<ExitCode> {
    if !args.undo.is_empty() {
        return repair::undo(args);
    }
    if args.fix {
        return repair::fix(args);
    }
    ensure!(!args.yes, "--yes carries out what --fix shows, so give both");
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
    let fetcher = Arc::new(args.fetcher.clone());
    let audit = |target: ScanTarget| {
        let (fetcher, guards) = (Arc::clone(&fetcher), Arc::clone(guards));
        async move { target.audit(&fetcher, guards).await }
    };
    let mut entries = pin!(jobs::in_order(targets.map(audit), args.jobs));
    while let Some(entry) = entries.next().await {
        report.add(&entry?)?;
    }
    Ok(())
}
