//! What became of one object.

use std::fmt;

use serde::Serialize;

use crate::commands::scan::labels::Labels;

/// It serializes as the `repair` object of `--json`.
#[derive(Serialize)]
pub struct Repair {
    pub outcome: Outcome,
    /// Those that the object is to have.
    #[serde(flatten)]
    pub labels: Labels,
    /// Why it was left alone or failed, or what its copy did not keep.
    pub note: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// `--yes` would change it.
    Planned,
    Changed,
    /// It has those labels already.
    Unchanged,
    /// Nothing was written.
    Left,
    /// Something was or may have been written, and is not known to be right.
    Failed,
}

/// The error for an object that another write has taken the place of.
#[derive(Debug)]
pub struct Replaced;

impl fmt::Display for Replaced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it was replaced or deleted meanwhile")
    }
}

impl Repair {
    pub fn new(outcome: Outcome, labels: &Labels) -> Self {
        Self { outcome, labels: labels.clone(), note: None }
    }

    pub fn left(labels: &Labels, cause: &anyhow::Error) -> Self {
        Self::new(Outcome::Left, labels).with_note(format!("{cause:#}"))
    }

    pub fn with_note(self, note: String) -> Self {
        Self { note: Some(note), ..self }
    }
}
