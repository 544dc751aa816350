//! `--undo`: gives each object of a journal its old labels, if it is still the copy that the journal's run made.

use std::{cmp::Reverse, future::ready, path::PathBuf, pin::pin, process::ExitCode, sync::Arc};

use anyhow::{Context, anyhow, ensure};
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::{
    copy::may_be_copy,
    journal::{Change, Entry, Reader},
    outcome::{Outcome, Repair},
    plan::{BucketSettings, Plan},
    report::RepairReport,
    run::{Run, Stop},
    state::{Start, State, is_metadata},
};
use crate::{
    commands::scan::{
        args::ScanArgs,
        bucket::{self, Bucket, Object},
        jobs,
    },
    inspect::{
        runtime,
        style::{STRONG, paint},
    },
    text::Printable,
};

/// The undoing of one journal.
struct Undo {
    run: Arc<Run>,
    bucket: Arc<Bucket>,
    settings: BucketSettings,
}

pub fn undo(args: &ScanArgs) -> anyhow::Result<ExitCode> {
    // An address that follows the journals is taken for one more by the parser.
    let address_of = |path: &PathBuf| path.to_str().and_then(bucket::address).map(str::to_owned);
    let (addresses, paths): (Vec<_>, Vec<_>) = args.undo.iter().partition(|path| address_of(path).is_some());
    let addresses = args.inputs.iter().chain(addresses).map(|input| {
        address_of(input).context("--undo is for a bucket; beside it, give s3://BUCKET/PREFIX or nothing")
    });
    let addresses: Vec<_> = addresses.collect::<anyhow::Result<_>>()?;
    ensure!(addresses.len() <= 1, "--undo takes at most one s3://BUCKET/PREFIX");
    ensure!(!paths.is_empty(), "--undo needs the journal that --fix --yes wrote");
    let only = addresses.first().map(|address| bucket::split(address)).transpose()?;
    let prefix = only.map_or("", |(_, prefix)| prefix);

    let mut journals = Vec::new();
    for path in paths {
        let journal = Reader::open(path)?;
        let name = &journal.location.bucket;
        ensure!(only.is_none_or(|(only, _)| only == name), "{} is a journal of s3://{name}", path.display());
        let store = args.store.or(&journal.location)?.open(args.fetcher.clone())?;
        journals.push((Bucket::new(Arc::new(store), name)?, journal));
    }
    // A later run may have changed what an earlier one wrote.
    journals.sort_by_key(|(_, journal)| Reverse(journal.started));
    runtime::block_on(async {
        let run = Run::start()?;
        let mut report = RepairReport::new(&run, args.json, "restored");
        report.progress.set_length(journals.iter().map(|(_, journal)| journal.length).sum());
        for (bucket, journal) in journals {
            let undo =
                Undo { run: Arc::clone(&run), bucket: Arc::new(bucket), settings: BucketSettings::default() };
            Arc::new(undo).journal(journal, prefix, args, &mut report).await?;
        }
        if !prefix.is_empty() && report.is_empty() && run.stopped().is_none() {
            run.stop(Stop::Fault(anyhow!("no key in the journal starts with `{prefix}`")));
        }
        report.finish(&format!("{}.", report.totals()), true)
    })
}

impl Undo {
    async fn journal(
        self: Arc<Self>,
        journal: Reader,
        prefix: &str,
        args: &ScanArgs,
        report: &mut RepairReport,
    ) -> anyhow::Result<()> {
        let entries = journal
            .map_while(|entry| entry.map_err(|error| self.run.stop(Stop::Fault(error))).ok())
            .filter(|(change, _)| change.key.as_bytes().starts_with(prefix.as_bytes()));
        let job = |entry: Entry| {
            let undo = Arc::clone(&self);
            let key = entry.0.key.as_bytes().to_vec();
            let object = Object { bucket: Arc::clone(&undo.bucket), key, size: entry.0.size };
            // A future of this size would take its room in every job that waits.
            async move { Some((object.address(), Box::pin(undo.restore(&object, entry)).await?)) }
        };
        let jobs = stream::iter(entries).take_while(|_| ready(self.run.stopped().is_none())).map(job);
        let mut results = pin!(jobs::in_order(jobs, args.jobs));
        while let Some(result) = results.next().await {
            let Some((source, repair)) = result? else { continue };
            report.count(Some(&repair));
            if args.all || repair.outcome != Outcome::Unchanged {
                let text = paint(STRONG, Printable(&source)) + "\n";
                report.print(json!({ "source": source }), text, Some(&repair))?;
            }
        }
        Ok(())
    }

    /// `None` if the run stopped before the object was dealt with.
    async fn restore(&self, object: &Object, entry: Entry) -> Option<Repair> {
        if self.run.stopped().is_some() {
            return None;
        }
        let Change { before, after, .. } = &*entry.0;
        let start = match Start::read(object).await {
            Ok(start) => start,
            Err(error) => return Some(Repair::left(before, &error)),
        };
        // The copy was never made, or is undone already.
        if start.labels != *after && start.labels.fulfil(before) {
            return Some(Repair::new(Outcome::Unchanged, before));
        }
        let turn = self.run.turn().await?;
        Some(match self.plan(object, start, &entry).await {
            Ok(plan) => turn.copy(object, &plan).await.0,
            Err(obstacle) => Repair::left(before, &obstacle),
        })
    }

    async fn plan(&self, object: &Object, start: Start, (change, copy): &Entry) -> anyhow::Result<Plan> {
        const REPLACED: &str = "it was replaced since";
        ensure!(start.digest == change.first_bytes_sha256, REPLACED);
        let state = State::read_settled(object, start).await?;
        ensure!(
            state.start.labels == change.after,
            "it has had other labels since; if a later --fix gave them, undo that one first"
        );
        let is_as_asked = (state.size, &state.kept) == (change.size, &change.kept);
        let is_our_copy = match copy {
            // Without versions, the stamp is also that of the same bytes uploaded in the same second.
            Some(copy) if *copy == state.start.stamp => {
                let mut metadata = state.kept.iter().filter(|(name, _)| is_metadata(name));
                metadata.all(|(name, value)| change.kept.get(name) == Some(value))
            }
            // The undoing of a later run writes it anew, just as it was.
            Some(copy) => is_as_asked && copy.etag == state.start.stamp.etag,
            // The run ended before it saw its copy, so that is known only by being just what was asked for.
            None => is_as_asked && may_be_copy(&change.original, &state),
        };
        ensure!(is_our_copy, REPLACED);
        Plan::new(object, state, change.before.clone(), &self.settings).await
    }
}
