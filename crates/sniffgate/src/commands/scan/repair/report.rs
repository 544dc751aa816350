//! Prints what becomes of each object, and what that adds up to.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal, Write},
    path::{self, Path},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{
    outcome::{Outcome, Repair},
    run::{EXIT_INTERRUPTED, Run, Stop},
};
use crate::{
    commands::scan::report::{EXIT_FOUND, row},
    inspect::{
        self,
        style::{DANGER, FAINT, GOOD, NOTABLE},
    },
    text::Printable,
};

pub struct RepairReport {
    /// Drawn on standard error, and only if that is a terminal.
    pub progress: ProgressBar,
    run: Arc<Run>,
    is_json: bool,
    /// What a change is called.
    changed: &'static str,
    counts: BTreeMap<Outcome, u64>,
}

/// A line of `--json`.
#[derive(Serialize)]
struct JsonLine<'a, T> {
    #[serde(flatten)]
    object: T,
    repair: Option<&'a Repair>,
}

impl RepairReport {
    pub fn new(run: &Arc<Run>, is_json: bool, changed: &'static str) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} objects, {eta} left");
        let progress = ProgressBar::new(0).with_style(style.expect("the template is valid"));
        if !progress.is_hidden() {
            progress.enable_steady_tick(Duration::from_millis(100));
        }
        Self { progress, run: Arc::clone(run), is_json, changed, counts: BTreeMap::new() }
    }

    pub fn journal_announcer(&self) -> impl Fn(&Path) + use<> {
        let progress = self.progress.clone();
        move |path| {
            let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
            let text = format!("Writing the journal {}\n", Printable(&path.to_string_lossy()));
            let _ = progress.suspend(|| writeln!(io::stderr(), "{text}"));
        }
    }

    pub fn count(&mut self, repair: Option<&Repair>) {
        self.progress.inc(1);
        if let Some(repair) = repair {
            *self.counts.entry(repair.outcome).or_default() += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn has(&self, outcome: Outcome) -> bool {
        self.counts.contains_key(&outcome)
    }

    /// `object` and `text` are what is known of the object besides. Once nobody reads what is done, no more is.
    pub fn print(&self, object: impl Serialize, text: String, repair: Option<&Repair>) -> anyhow::Result<()> {
        let text = match repair {
            _ if self.is_json => inspect::json(&JsonLine { object, repair })?,
            Some(repair) => text + &self.rows(repair),
            None => text,
        };
        let print = || writeln!(anstream::stdout(), "{text}");
        if let Err(error) = if io::stdout().is_terminal() { self.progress.suspend(print) } else { print() } {
            self.run.stop(Stop::Fault(anyhow::Error::new(error).context("stopped, since the output failed")));
        }
        Ok(())
    }

    fn rows(&self, Repair { outcome, labels, note }: &Repair) -> String {
        let style = match outcome {
            Outcome::Left => NOTABLE,
            Outcome::Failed => DANGER,
            _ => GOOD,
        };
        match (outcome, note.clone()) {
            (Outcome::Left | Outcome::Failed, Some(cause)) => row(style, self.word(*outcome), cause),
            (_, note) => {
                let note = note.map(|note| row(FAINT, "note", note)).unwrap_or_default();
                row(style, self.word(*outcome), labels.to_string()) + &note
            }
        }
    }

    fn word(&self, outcome: Outcome) -> &'static str {
        match outcome {
            Outcome::Planned => "to repair",
            Outcome::Changed => self.changed,
            Outcome::Unchanged => "as before",
            Outcome::Left => "left alone",
            Outcome::Failed => "failed",
        }
    }

    /// Such as `3 repaired, 1 left alone`.
    pub fn totals(&self) -> String {
        let totals = self.counts.iter().map(|(outcome, count)| format!("{count} {}", self.word(*outcome)));
        let totals: Vec<_> = totals.collect();
        if totals.is_empty() { "Nothing was changed".to_owned() } else { totals.join(", ") }
    }

    /// Prints `summary` and chooses the exit status. `is_all_read` is false if some object could not be audited.
    pub fn finish(&self, summary: &str, is_all_read: bool) -> anyhow::Result<ExitCode> {
        self.progress.finish_and_clear();
        // It names the journal, so it must get out even if standard output has failed.
        if self.is_json || writeln!(anstream::stdout(), "{summary}").is_err() {
            let _ = writeln!(anstream::stderr(), "{summary}");
        }
        let is_unfinished = [Outcome::Planned, Outcome::Left, Outcome::Failed].iter().any(|it| self.has(*it));
        match self.run.stopped() {
            Some(Stop::Fault(fault)) => bail!("{fault:#}"),
            Some(Stop::Interrupted) => {
                let _ = writeln!(io::stderr(), "Interrupted. Run the same command again to go on.");
                Ok(EXIT_INTERRUPTED.into())
            }
            None if is_unfinished || !is_all_read => Ok(EXIT_FOUND.into()),
            None => Ok(ExitCode::SUCCESS),
        }
    }
}
