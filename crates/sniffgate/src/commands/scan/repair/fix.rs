//! `--fix`: audits a bucket, and plans or makes the copy that gives each finding its remedy.

use std::{future::ready, pin::pin, process::ExitCode, sync::Arc};

use anyhow::{Context, bail, ensure};
use futures_util::StreamExt;

use super::{
    journal::{Change, Line, Writer},
    outcome::{Outcome, Repair},
    plan::{BucketSettings, Plan},
    report::RepairReport,
    run::{Run, Stop},
    state::{Start, State},
};
use crate::{
    commands::scan::{
        args::ScanArgs,
        audit::{Audit, Finding, ScanEntry},
        bucket::{self, Bucket, Object, Store},
        jobs,
        labels::{Labels, Text},
        report::{JsonLine, describe},
        summary::Summary,
    },
    inspect::{self, Guard, runtime},
};

struct Fix {
    run: Arc<Run>,
    guard: Guard,
    settings: BucketSettings,
    /// `None` without `--yes`.
    journal: Option<Arc<Writer>>,
}

pub fn fix(args: &ScanArgs) -> anyhow::Result<ExitCode> {
    let [input] = &args.inputs[..] else { bail!("--fix takes one s3://BUCKET/PREFIX at a time") };
    let address = input.to_str().and_then(bucket::address).context(
        "--fix is for a bucket, given as s3://BUCKET/PREFIX: the label of a file or a URL is its server's choice",
    )?;
    let store = Arc::new(args.store.open(args.fetcher.clone())?);
    let location = Bucket::new(Arc::clone(&store), bucket::split(address)?.0)?.location();
    let guard = args.guards.load(false)?.choose(None, "")?;
    runtime::block_on(async {
        let run = Run::start()?;
        let report = RepairReport::new(&run, args.json, "repaired");
        let journal = args.yes.then(|| Arc::new(Writer::new(location, report.journal_announcer())));
        let fix = Arc::new(Fix { run, guard, settings: BucketSettings::default(), journal });
        fix.bucket(store, address, args, report).await
    })
}

/// Earlier journals are named too, since a run that was interrupted has its changes in one of its own.
fn how_to_undo(journal: &Writer, args: &ScanArgs) -> String {
    let Some(own) = journal.path() else { return String::new() };
    let chain = if args.store.credential_chain { " --credential-chain" } else { "" };
    let mut text = format!(" To take it back: sniffgate scan{chain} --undo {}", own.display());
    let others: Vec<_> = journal.others().iter().map(|path| path.display().to_string()).collect();
    if !others.is_empty() {
        text += &format!("\nTo take back the earlier runs too, add: {}", others.join(" "));
    }
    text
}

impl Fix {
    async fn bucket(
        self: Arc<Self>,
        store: Arc<Store>,
        address: &str,
        args: &ScanArgs,
        mut report: RepairReport,
    ) -> anyhow::Result<ExitCode> {
        let objects = || bucket::objects(Arc::clone(&store), address.to_owned());
        if !report.progress.is_hidden() {
            // A listing of its own runs ahead to count, since to keep the keys would take memory.
            let progress = report.progress.clone();
            tokio::spawn(objects().for_each(move |_| {
                progress.inc_length(1);
                ready(())
            }));
        }

        let source = inspect::redact(format!("s3://{address}"));
        let job = |object: anyhow::Result<Object>| {
            let (fix, source) = (Arc::clone(&self), source.clone());
            async move {
                match object {
                    Ok(object) => fix.object(object).await,
                    Err(error) => Some((ScanEntry { source, audit: Err(format!("{error:#}")) }, None)),
                }
            }
        };
        let jobs = objects().take_while(|_| ready(self.run.stopped().is_none())).map(job);
        let mut results = pin!(jobs::in_order(jobs, args.jobs));
        let mut summary = Summary::default();
        while let Some(result) = results.next().await {
            let Some((entry, repair)) = result? else { continue };
            summary.add(&entry);
            report.count(repair.as_ref());
            if args.all || !entry.findings().is_empty() {
                report.print(JsonLine::of(&entry), describe(&entry), repair.as_ref())?;
            }
        }

        let advice = match &self.journal {
            Some(journal) if report.has(Outcome::Changed) || report.has(Outcome::Failed) => {
                how_to_undo(journal, args)
            }
            None if report.has(Outcome::Planned) => " Nothing was changed: --yes carries it out.".to_owned(),
            _ => String::new(),
        };
        let unreadable = summary.count(Finding::Unreadable);
        let status = report.finish(&format!("{summary}\n{}.{advice}", report.totals()), unreadable == 0)?;
        ensure!(unreadable == 0 || unreadable < summary.scanned, "nothing could be read");
        Ok(status)
    }

    /// `None` if the run stopped before the object was dealt with.
    async fn object(&self, object: Object) -> Option<(ScanEntry, Option<Repair>)> {
        if self.run.stopped().is_some() {
            return None;
        }
        let source = object.address();
        let read = object.read_until(|response| Ok((Audit::of(response, &self.guard)?, Start::of(response))));
        let (audit, start) = match read.await {
            Ok(read) => read,
            Err(error) => return Some((ScanEntry { source, audit: Err(format!("{error:#}")) }, None)),
        };
        let repair = match &audit.remedy {
            // A future of this size would take its room in every job that waits.
            Some(remedy) => Some(Box::pin(self.repair(&object, start, &remedy.labels)).await?),
            None => None,
        };
        Some((ScanEntry { source, audit: Ok(audit) }, repair))
    }

    async fn repair(&self, object: &Object, start: Start, labels: &Labels) -> Option<Repair> {
        let plan = async {
            ensure!(start.labels != *labels, "no other labels would help");
            let state = State::read_settled(object, start).await?;
            Plan::new(object, state, labels.clone(), &self.settings).await
        };
        let Some(journal) = &self.journal else {
            let planned = plan.await.map(|_| Repair::new(Outcome::Planned, labels));
            return Some(planned.unwrap_or_else(|obstacle| Repair::left(labels, &obstacle)));
        };
        // The turn comes first, so that the properties are fresh when they are written back.
        let turn = self.run.turn().await?;
        let plan = match plan.await {
            Ok(plan) => plan,
            Err(obstacle) => return Some(Repair::left(labels, &obstacle)),
        };

        let record =
            async |line| journal.write(line).await.map_err(|error| self.run.stop(Stop::Fault(error)));
        let key = Text::from(&object.key[..]);
        let change = Change {
            key: key.clone(),
            before: plan.before.start.labels.clone(),
            after: labels.clone(),
            original: plan.before.start.stamp.clone(),
            size: plan.before.size,
            first_bytes_sha256: plan.before.start.digest.clone(),
            kept: plan.kept.clone(),
        };
        record(Line::Change(change.into())).await.ok()?;
        let (repair, copy) = turn.copy(object, &plan).await;
        // A failure has stopped the run. The object is still reported.
        let _ = match copy {
            Some(copy) => record(Line::Done { key, copy }).await,
            None if repair.outcome == Outcome::Left => record(Line::Dropped { key }).await,
            None => Ok(()),
        };
        Some(repair)
    }
}
