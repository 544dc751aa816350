//! Counts a scan's entries, and says what they add up to and what the scan could not see.

use std::{
    collections::{BTreeSet, HashMap},
    fmt,
};

use super::{
    audit::{Finding, ScanEntry},
    mismatch::MismatchKind,
};
use crate::{
    inspect::style::{NOTABLE, STRONG, paint},
    text::Printable,
};

#[derive(Default)]
pub struct Summary {
    pub scanned: usize,
    pub clean: usize,
    findings: HashMap<Finding, usize>,
    mismatches: HashMap<MismatchKind, usize>,
    /// Responses whose label came from sniffgate, not from the store behind it.
    behind_guard: usize,
    /// Responses whose bytes could not be seen.
    unseen: usize,
    notes: BTreeSet<String>,
}

impl Summary {
    pub fn with_notes(notes: Vec<String>) -> Self {
        Self { notes: notes.into_iter().collect(), ..Self::default() }
    }

    pub fn add(&mut self, entry: &ScanEntry) {
        let findings = entry.findings();
        self.scanned += 1;
        self.clean += usize::from(findings.is_empty());
        for finding in findings {
            *self.findings.entry(finding).or_default() += 1;
        }
        let Ok(audit) = &entry.audit else { return };
        if let Some(mismatch) = &audit.mismatch {
            *self.mismatches.entry(mismatch.kind).or_default() += 1;
        }
        self.notes.extend(audit.settings.caveat());
        self.behind_guard += usize::from(audit.guard.hides_origin());
        self.unseen += usize::from(audit.guard.decision.skipped().is_some());
    }

    pub fn count(&self, finding: Finding) -> usize {
        self.findings.get(&finding).copied().unwrap_or(0)
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        let behind_guard = (self.behind_guard > 0).then(|| {
            format!(
                "{} came through a guard or a rewriting proxy, so the store's own labels were not looked at; \
                 to audit those, scan the store itself.",
                self.behind_guard
            )
        });
        let unseen = (self.unseen > 0).then(|| {
            format!(
                "{} had no readable bytes, as under a broken coding, so only the label was judged.",
                self.unseen
            )
        });
        self.notes.iter().cloned().chain(behind_guard).chain(unseen)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} clean", paint(STRONG, format_args!("Scanned {}:", self.scanned)), self.clean)?;
        let mut counts = vec![
            (self.count(Finding::Script), "can run script"),
            (self.count(Finding::Disagreement), "that browsers disagree on"),
        ];
        let of_kind = |kind: &MismatchKind| (self.mismatches.get(kind).copied().unwrap_or(0), kind.word());
        counts.extend(MismatchKind::ALL.iter().map(of_kind));
        counts.push((self.count(Finding::Unreadable), "unreadable"));
        for (number, words) in counts.into_iter().filter(|&(number, _)| number > 0) {
            write!(f, ", {number} {words}")?;
        }
        self.notes().try_for_each(|note| write!(f, "\n{} {}", paint(NOTABLE, "Note:"), Printable(note)))
    }
}
