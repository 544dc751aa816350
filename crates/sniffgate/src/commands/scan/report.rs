//! Prints each entry as text or JSON, then the summary, and chooses the exit status.

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{
    ScanArgs,
    audit::{Audit, Finding, ScanEntry},
};
use crate::{
    inspect::{
        self, GuardResult, Prediction,
        style::{DANGER, FAINT, GOOD, NOTABLE, STRONG, paint},
    },
    text::Printable,
};

/// The exit status when there is a finding.
const EXIT_FOUND: u8 = 1;

/// Prints entries as they come, and keeps only their counts.
pub struct ScanReport<'a> {
    args: &'a ScanArgs,
    /// Drawn on standard error, and only if that is a terminal.
    progress: ProgressBar,
    scanned: usize,
    clean: usize,
    /// How many entries have each finding, indexed by [`Finding`].
    found: [usize; Finding::ALL.len()],
}

/// A line of `--json`.
#[derive(Serialize)]
struct JsonLine<'a> {
    source: &'a str,
    findings: Vec<&'static str>,
    error: Option<&'a String>,
    label: Option<&'a str>,
    content: Option<&'a str>,
    browsers: &'a [Prediction],
    guard: Option<&'a GuardResult>,
}

impl<'a> ScanReport<'a> {
    pub fn new(args: &'a ScanArgs) -> Self {
        let style = ProgressStyle::with_template("{spinner} {human_pos} scanned in {elapsed}");
        let progress = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        if !progress.is_hidden() {
            progress.enable_steady_tick(Duration::from_millis(100));
        }
        Self { args, progress, scanned: 0, clean: 0, found: Default::default() }
    }

    pub fn add(&mut self, entry: &ScanEntry) -> anyhow::Result<()> {
        let findings = entry.findings();
        self.scanned += 1;
        self.clean += usize::from(findings.is_empty());
        findings.iter().for_each(|&finding| self.found[finding as usize] += 1);
        self.progress.inc(1);
        if findings.is_empty() && !self.args.all {
            return Ok(());
        }
        let text = if self.args.json { json(entry, &findings)? } else { describe(entry, &findings) };
        let print = || writeln!(anstream::stdout(), "{text}");
        Ok(if io::stdout().is_terminal() { self.progress.suspend(print) } else { print() }?)
    }

    pub fn summarize(&self) -> anyhow::Result<()> {
        self.progress.finish_and_clear();
        let mut summary =
            format!("{} {} clean", paint(STRONG, format_args!("Scanned {}:", self.scanned)), self.clean);
        for (&finding, number) in Finding::ALL.iter().zip(self.found).filter(|&(_, number)| number > 0) {
            let words = match finding {
                Finding::Script => "can run script",
                Finding::Disagreement => "that browsers disagree on",
                Finding::Mislabelled | Finding::Unreadable => finding.name(),
            };
            summary += &format!(", {number} {words}");
        }
        if self.args.json {
            writeln!(anstream::stderr(), "{summary}")?;
        } else {
            writeln!(anstream::stdout(), "{summary}")?;
        }
        Ok(())
    }

    pub fn status(&self) -> anyhow::Result<ExitCode> {
        if self.scanned > 0 && self.found[Finding::Unreadable as usize] == self.scanned {
            bail!("nothing could be read");
        }
        Ok(if self.clean == self.scanned { ExitCode::SUCCESS } else { EXIT_FOUND.into() })
    }
}

fn json(entry: &ScanEntry, findings: &[Finding]) -> serde_json::Result<String> {
    let audit = entry.audit.as_ref().ok();
    inspect::json(&JsonLine {
        source: &entry.source,
        findings: findings.iter().map(|finding| finding.name()).collect(),
        error: entry.audit.as_ref().err(),
        label: audit.and_then(|audit| audit.label.as_deref()),
        content: audit.and_then(|audit| audit.actual_type),
        browsers: audit.map_or(&[], |audit| &audit.browsers),
        guard: audit.map(|audit| &audit.guard),
    })
}

fn describe(entry: &ScanEntry, findings: &[Finding]) -> String {
    let row = |style, title: &str, text: String| {
        format!("  {}{}\n", paint(style, format_args!("{title:14}")), Printable(text))
    };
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
    if let Some(actual_type) = audit.actual_type {
        text += &row(NOTABLE, "mislabelled", format!("{label}, but holds {actual_type}"));
    }
    text + &row(FAINT, "guard", audit.guard.summary())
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
