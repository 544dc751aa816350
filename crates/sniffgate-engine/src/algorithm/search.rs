//! The search through a clause's tables for the first signature that matches.

use core::ops::Range;

use super::{Computed, ShortEssence, step::Reason};
use crate::{
    bytes::{Answer, NeedMore, Prefix},
    pattern::{Signature, TableList},
};

/// The tables to try, and what comes of no match.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub(super) tables: &'a TableList,
    /// The tables before this one are left out.
    pub(super) first_table: usize,
    pub(super) fallback: Fallback<'a>,
}

/// The computed type if no signature matches.
#[derive(Clone, Copy)]
pub(super) enum Fallback<'a> {
    Type(&'static str),
    Label(&'a ShortEssence),
    Nothing,
}

impl Fallback<'_> {
    #[inline]
    pub(super) fn computed(self) -> Computed {
        match self {
            Self::Type(essence) => Computed::Sniffed(essence),
            Self::Label(_) => Computed::Supplied,
            Self::Nothing => Computed::Undefined,
        }
    }
}

impl Search<'_> {
    /// When no more bytes can come, the first match decides. Most responses fill the window with their first
    /// frame. With no candidates to track, and the list's index, they take a fifth less time on real files.
    #[inline(always)]
    pub(super) fn in_final(
        self,
        prefix: Prefix<'_>,
        mut report: impl FnMut(Reason, Option<Range<usize>>),
    ) -> Computed {
        let found = self.tables.find(self.first_table, prefix);
        let missed = self.first_table..found.as_ref().map_or(self.tables.len(), |found| found.table);
        self.tables.iter(missed).for_each(|table| report(Reason::Skipped(table.no_match), None));
        let Some(found) = found else { return self.conclude(prefix, report) };
        report(Reason::Found(found.row), Some(found.range));
        self.computed_by(found.row)
    }

    /// While bytes may still come, each row that may yet match is a candidate. So is the first row that does
    /// match, or else the fallback. The type is decided if all candidates give the same one.
    #[inline(never)]
    pub(super) fn in_partial(
        self,
        mut prefix: Prefix<'_>,
        mut report: impl FnMut(Reason, Option<Range<usize>>),
    ) -> Answer<Computed> {
        // Before any byte has come, the resource may turn out to be empty, which gives the fallback. With that
        // as a candidate, the search stops at the first row of another type.
        let mut candidate = prefix.bytes().is_empty().then(|| self.fallback.computed());
        let mut add_candidate = |computed| match candidate.replace(computed) {
            Some(earlier) if earlier != computed => Err(NeedMore),
            _ => Ok(computed),
        };
        for table in self.tables.iter(self.first_table..self.tables.len()) {
            let mut is_ruled_out = true;
            for (row, start) in table.candidates(prefix) {
                let Some(range) = table.locate(row, prefix, start) else { continue };
                if prefix.has(&range) {
                    report(Reason::Found(row), Some(range));
                    return add_candidate(self.computed_by(row));
                }
                report(Reason::Awaited(row), None);
                add_candidate(self.computed_by(row))?;
                is_ruled_out = false;
                if row.lacks_only_a_wildcard(prefix.bytes().len()) {
                    // Any next byte would match this row, so later rows matter only if the resource ends here.
                    prefix = Prefix::complete(prefix.bytes());
                }
            }
            if is_ruled_out {
                report(Reason::Skipped(table.no_match), None);
            }
        }
        add_candidate(self.fallback.computed())?;
        Ok(self.conclude(prefix, report))
    }

    /// A row of the label's own type counts as "the label stands", if that is the fallback. Then a search need
    /// not wait to tell the two apart.
    #[inline]
    fn computed_by(self, row: &Signature) -> Computed {
        match self.fallback {
            Fallback::Label(label) if label.is(row.essence) => Computed::Supplied,
            _ => Computed::Sniffed(row.essence),
        }
    }

    #[inline]
    fn conclude(self, prefix: Prefix<'_>, mut report: impl FnMut(Reason, Option<Range<usize>>)) -> Computed {
        // If the type follows from the lack of any match, the trace points at all the bytes.
        let by_bytes = matches!(self.fallback, Fallback::Type(_));
        report(Reason::Concluded(self.fallback.computed()), by_bytes.then_some(0..prefix.bytes().len()));
        self.fallback.computed()
    }
}
