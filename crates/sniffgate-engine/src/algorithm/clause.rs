//! One step of an edition's algorithm: a condition on the label, and the tables to try if it is met.

use core::ops::Range;

use super::{Computed, Condition, Facts, Rule, ShortEssence, Step, step::Reason};
use crate::{
    bytes::{Answer, NeedMore, Prefix},
    pattern::Table,
};

/// If the label meets the condition, the first signature that matches gives the computed type.
pub(crate) struct Clause {
    pub(crate) condition: Condition,
    pub(crate) rule: Rule,
    /// Tables that come first, unless the no-sniff flag is set.
    scriptable: &'static [&'static Table],
    tables: &'static [&'static Table],
    /// The computed type if no signature matches.
    otherwise: Computed,
}

/// The clause by which the label stands if it meets the `condition`.
pub(crate) const fn when(condition: Condition, rule: Rule) -> Clause {
    Clause { condition, rule, scriptable: &[], tables: &[], otherwise: Computed::Supplied }
}

/// The first of `clauses` whose condition the label meets. The last clause of a list is for every label.
#[inline]
pub(crate) fn select(
    mut clauses: &'static [Clause],
    facts: Facts,
    on_step: &mut impl FnMut(Step),
) -> &'static Clause {
    while let [clause, rest @ ..] = clauses
        && !clause.condition.is_met_by(facts)
    {
        on_step(Step::new(clause.rule, Reason::Skipped(clause.condition.unmet), None));
        clauses = rest;
    }
    let clause = &clauses[0];
    on_step(Step::new(clause.rule, Reason::Selected(clause.condition.met), None));
    clause
}

impl Clause {
    pub(crate) const fn trying_scriptable(self, scriptable: &'static [&'static Table]) -> Self {
        Self { scriptable, ..self }
    }

    pub(crate) const fn trying(self, tables: &'static [&'static Table]) -> Self {
        Self { tables, ..self }
    }

    pub(crate) const fn otherwise(self, essence: &'static str) -> Self {
        Self { otherwise: Computed::Sniffed(essence), ..self }
    }

    /// Tries the tables in order, and tells `on_step` of each.
    #[inline]
    pub(crate) fn compute(
        &self,
        supplied: Option<&ShortEssence>,
        no_sniff: bool,
        prefix: Prefix<'_>,
        on_step: &mut impl FnMut(Step),
    ) -> Answer<Computed> {
        let mut report = |reason, bytes| on_step(Step::new(self.rule, reason, bytes));
        let otherwise = match self.otherwise {
            Computed::Supplied if supplied.is_none() => Computed::Undefined,
            otherwise => otherwise,
        };
        if self.tables.is_empty() && self.scriptable.is_empty() {
            report(Reason::Concluded(otherwise), None);
            return Ok(otherwise);
        }

        let mut scriptable = self.scriptable;
        if no_sniff && !scriptable.is_empty() {
            report(
                Reason::Skipped("the no-sniff flag is set, so HTML, XML and PDF are not looked for"),
                None,
            );
            scriptable = &[];
        }

        let label = supplied.filter(|_| otherwise == Computed::Supplied);
        let first = prefix.bytes().first().copied();
        // Before any byte has come, the resource may turn out to be empty, which gives `otherwise`. With that
        // as a candidate, the search stops at the first row of another type.
        let candidate = (first.is_none() && prefix.at_end(()).is_err()).then_some(otherwise);
        let mut search = TableSearch { prefix, label, candidate };
        for tables in [scriptable, self.tables] {
            for table in tables {
                if !table.may_match(first) {
                    report(Reason::Skipped(table.no_match), None);
                } else if let Some(computed) = search.try_table(table, &mut report)? {
                    return Ok(computed);
                }
            }
        }

        // If the type follows from the lack of any match, the trace points at all the bytes.
        let by_bytes = matches!(search.add_candidate(otherwise)?, Computed::Sniffed(_));
        report(Reason::Concluded(otherwise), by_bytes.then_some(0..prefix.bytes().len()));
        Ok(otherwise)
    }
}

/// A search through a clause's tables. Each row that may still match is a candidate, and so is the first row
/// that does match, or else the clause's default. The type is decided if all candidates give the same one.
struct TableSearch<'a> {
    prefix: Prefix<'a>,
    /// The label, if it is the clause's default. A row of the same type then counts as "the label stands", so
    /// that the search need not wait to tell the two apart.
    label: Option<&'a ShortEssence>,
    /// The type that all candidates so far give.
    candidate: Option<Computed>,
}

impl TableSearch<'_> {
    /// The computed type, if a row matches.
    #[inline(always)]
    fn try_table(
        &mut self,
        table: &Table,
        report: &mut impl FnMut(Reason, Option<Range<usize>>),
    ) -> Answer<Option<Computed>> {
        let mut is_ruled_out = true;
        for (row, start) in table.candidates(self.prefix) {
            let Some(range) = table.locate(row, self.prefix, start) else { continue };
            let agrees = self.label.is_some_and(|label| label.is(row.essence));
            let computed = if agrees { Computed::Supplied } else { Computed::Sniffed(row.essence) };
            if self.prefix.has(&range) {
                report(Reason::Found(row), Some(range));
                return self.add_candidate(computed).map(Some);
            }
            report(Reason::Awaited(row), None);
            self.add_candidate(computed)?;
            is_ruled_out = false;
            if row.lacks_only_a_wildcard(self.prefix.bytes().len()) {
                // Any next byte would match this row, so later tables matter only if the resource ends here.
                self.prefix = Prefix::complete(self.prefix.bytes());
            }
        }
        if is_ruled_out {
            report(Reason::Skipped(table.no_match), None);
        }
        Ok(None)
    }

    /// Adds a `possible` type. If an earlier candidate differs, only more bytes can decide.
    #[inline]
    fn add_candidate(&mut self, possible: Computed) -> Answer<Computed> {
        match self.candidate.replace(possible) {
            Some(earlier) if earlier != possible => Err(NeedMore),
            _ => Ok(possible),
        }
    }
}
