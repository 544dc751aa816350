//! One step in the trace that explains a verdict.

use core::{fmt, ops::Range};

use super::{Computed, Rule};
use crate::pattern::Signature;

/// One thing that [`Sniffer::trace`](crate::Sniffer::trace) tried. It displays as a plain reason.
///
/// The reason is ASCII and quotes neither the label nor the resource, so it is safe to print.
#[derive(Clone, Debug)]
pub struct Step {
    rule: Rule,
    reason: Reason,
    bytes: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reason {
    /// A condition is not met, or a table has no match.
    Skipped(&'static str),
    /// A condition is met.
    Selected(&'static str),
    /// A signature may yet match.
    Awaited(&'static Signature),
    Found(&'static Signature),
    /// No signature is left.
    Concluded(Computed),
}

impl Step {
    #[inline]
    pub(crate) fn new(rule: Rule, reason: Reason, bytes: Option<Range<usize>>) -> Self {
        Self { rule, reason, bytes }
    }

    /// The rule that the step belongs to.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Whether the step applied: it selected the rule, or it gave a type.
    pub fn applied(&self) -> bool {
        !matches!(self.reason, Reason::Skipped(_) | Reason::Awaited(_))
    }

    /// The offsets of the deciding bytes, if bytes gave a type in this step. They lie within the prefix.
    pub fn bytes(&self) -> Option<Range<usize>> {
        self.bytes.clone()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason {
            Reason::Skipped(reason) | Reason::Selected(reason) => f.write_str(reason),
            Reason::Awaited(row) => write!(f, "more bytes could show {row}, for {}", row.essence),
            Reason::Found(row) => write!(f, "found {row}, which means {}", row.essence),
            Reason::Concluded(Computed::Supplied) => f.write_str("so the label stands"),
            Reason::Concluded(Computed::Sniffed(essence)) => write!(f, "so the type is {essence}"),
            Reason::Concluded(Computed::Undefined) => f.write_str("so there is no type"),
        }
    }
}
