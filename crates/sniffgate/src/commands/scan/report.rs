//! Prints each entry as text or JSON, then the summary, and chooses the exit status.

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use anstyle::Style;
use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use sniffgate_engine::format::Format;

use super::{
    args::ScanArgs,
    audit::{Audit, Finding, ScanEntry},
    mismatch::{Mismatch, MismatchKind},
    summary::Summary,
};
use crate::{
    inspect::{
        self, GuardVerdict, Prediction,
        style::{DANGER, FAINT, GOOD, NOTABLE, STRONG, paint},
    },
    text::Printable,
};

/// The exit status when there is a finding.
pub const EXIT_FOUND: u8 = 1;

/// Prints entries as they come, and keeps only their counts.
pub struct ScanReport<'a> {
    args: &'a ScanArgs,
    /// Drawn on standard error, and only if that is a terminal.
    progress: ProgressBar,
    summary: Summary,
}

/// A line of `--json`.
#[derive(Serialize)]
pub struct JsonLine<'a> {
    source: &'a str,
    findings: Vec<&'static str>,
    error: Option<&'a String>,
    label: Option<&'a str>,
    content: Option<&'a str>,
    mismatch: Option<&'static str>,
    safe_label: Option<&'a str>,
    browsers: &'a [Prediction],
    guard: Option<&'a GuardVerdict>,
    route: Option<&'a str>,
    guarded: bool,
}

impl<'a> ScanReport<'a> {
    pub fn new(args: &'a ScanArgs, notes: Vec<String>) -> Self {
        let style = ProgressStyle::with_template("{spinner} {human_pos} scanned in {elapsed}");
        let progress = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        if !progress.is_hidden() {
            progress.enable_steady_tick(Duration::from_millis(100));
        }
        Self { args, progress, summary: Summary::with_notes(notes) }
    }

    pub fn add(&mut self, entry: &ScanEntry) -> anyhow::Result<()> {
        self.summary.add(entry);
        self.progress.inc(1);
        if entry.findings().is_empty() && !self.args.all {
            return Ok(());
        }
        let text = if self.args.json {
            inspect::json(&JsonLine::of(entry))?
        } else {
            describe(entry) + &advise(entry)
        };
        let print = || writeln!(anstream::stdout(), "{text}");
        Ok(if io::stdout().is_terminal() { self.progress.suspend(print) } else { print() }?)
    }

    pub fn summarize(&self) -> anyhow::Result<()> {
        self.progress.finish_and_clear();
        let summary = &self.summary;
        if self.args.json {
            writeln!(anstream::stderr(), "{summary}")?;
        } else {
            writeln!(anstream::stdout(), "{summary}")?;
        }
        Ok(())
    }

    pub fn status(&self) -> anyhow::Result<ExitCode> {
        let Summary { scanned, clean, .. } = self.summary;
        if scanned > 0 && self.summary.count(Finding::Unreadable) == scanned {
            bail!("nothing could be read");
        }
        Ok(if clean == scanned { ExitCode::SUCCESS } else { EXIT_FOUND.into() })
    }
}

impl<'a> JsonLine<'a> {
    pub fn of(entry: &'a ScanEntry) -> Self {
        let audit = entry.audit.as_ref().ok();
        let mismatch = audit.and_then(|audit| audit.mismatch.as_ref());
        Self {
            source: &entry.source,
            findings: entry.findings().iter().map(|finding| finding.name()).collect(),
            error: entry.audit.as_ref().err(),
            label: audit.and_then(|audit| audit.label.as_deref()),
            content: mismatch.map(|mismatch| mismatch.content),
            mismatch: mismatch.map(|mismatch| mismatch.kind.name()),
            safe_label: audit.and_then(|audit| Some(&*audit.remedy.as_ref()?.safe_label)),
            browsers: audit.map_or(&[], |audit| &audit.browsers),
            guard: audit.map(|audit| &audit.guard.verdict),
            route: audit.and_then(|audit| audit.settings.route.as_deref()),
            guarded: audit.is_some_and(|audit| audit.guard.is_guarded),
        }
    }
}

pub fn row(style: Style, title: &str, text: String) -> String {
    format!("  {}{}\n", paint(style, format_args!("{title:14}")), Printable(text))
}

/// The entry's source, and a row for each finding.
pub fn describe(entry: &ScanEntry) -> String {
    let findings = entry.findings();
    let mut text = paint(STRONG, Printable(&entry.source)) + "\n";
    let audit = match &entry.audit {
        Ok(audit) => audit,
        Err(cause) => return text + &row(NOTABLE, "unreadable", cause.clone()),
    };
    let label =
        audit.label.as_ref().map_or("has no label".to_owned(), |label| format!("is labelled {label}"));
    if findings.is_empty() {
        text += &row(GOOD, "clean", label.clone());
    }
    if findings.contains(&Finding::Script) {
        let browsers = audit.browsers.iter().filter(|browser| browser.runs_script);
        text += &row(DANGER, "script", format!("can run in {}", names(browsers)));
    }
    if audit.disagree {
        text += &row(NOTABLE, "disagreement", views(audit));
    }
    if let Some(Mismatch { content, kind }) = audit.mismatch {
        let style = if kind == MismatchKind::Disguised { DANGER } else { NOTABLE };
        let name = Format::named(content).map(|format| format!(" ({})", format.name())).unwrap_or_default();
        text += &row(style, kind.word(), format!("{label}, but holds {content}{name}"));
    }
    text
}

/// The rows that say what would help.
fn advise(entry: &ScanEntry) -> String {
    let Ok(audit) = &entry.audit else { return String::new() };
    let label = audit.remedy.as_ref().map(|remedy| row(FAINT, "safe label", remedy.safe_label.clone()));
    label.unwrap_or_default() + &row(FAINT, "guard", audit.guard.summary())
}

/// Each type that some browser takes, with those that take it.
fn views(audit: &Audit) -> String {
    let view = |browser: &Prediction| {
        let essence = browser.essence.as_deref().unwrap_or("no page");
        format!("{essence}{}", if browser.runs_script { " with script" } else { "" })
    };
    let mut views = Vec::new();
    for browser in &audit.browsers {
        let alike = audit.browsers.iter().filter(|other| view(other) == view(browser));
        let text = format!("{} in {}", view(browser), names(alike));
        if !views.contains(&text) {
            views.push(text);
        }
    }
    views.join("; ")
}

fn names<'a>(browsers: impl Iterator<Item = &'a Prediction>) -> String {
    browsers.map(|browser| browser.scenario.profile.name()).collect::<Vec<_>>().join(", ")
}
