//! One step of an edition's algorithm: a condition on the label, and the tables to try if it is met.

use core::ops::Range;

use crate::{
    Answer, Computed, NeedMore, Prefix, Rule, Step, essence::ShortEssence, facts::Condition, step::Reason,
    table::Table,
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

/// What a clause needs to know of the label.
pub(crate) struct Supplied<'a> {
    pub(crate) essence: Option<&'a ShortEssence>,
    pub(crate) no_sniff: bool,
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

    /// Walks the tables, and tells `on_step` of each.
    #[inline]
    pub(crate) fn compute(
        &self,
        supplied: Supplied<'_>,
        prefix: Prefix<'_>,
        on_step: &mut impl FnMut(Step),
    ) -> Answer<Computed> {
        let mut report = |reason, bytes| on_step(Step::new(self.rule, reason, bytes));
        let otherwise = match self.otherwise {
            Computed::Supplied if supplied.essence.is_none() => Computed::Undefined,
            otherwise => otherwise,
        };
        if self.tables.is_empty() && self.scriptable.is_empty() {
            report(Reason::Concluded(otherwise), None);
            return Ok(otherwise);
        }

        let mut scriptable = self.scriptable;
        if supplied.no_sniff && !scriptable.is_empty() {
            report(Reason::Passed("the no-sniff flag is set, so HTML, XML and PDF are not looked for"), None);
            scriptable = &[];
        }

        let label = supplied.essence.filter(|_| otherwise == Computed::Supplied);
        let first = prefix.bytes().first().copied();
        // Before its first byte a resource may be empty. Knowing that, the first row of another type settles
        // that bytes are needed.
        let outlook = (first.is_none() && prefix.at_end(()).is_err()).then_some(otherwise);
        let mut walk = Walk { prefix, label, outlook };
        for tables in [scriptable, self.tables] {
            for table in tables {
                if !table.may_match(first) {
                    report(Reason::Passed(table.miss), None);
                } else if let Some(computed) = walk.try_table(table, &mut report)? {
                    return Ok(computed);
                }
            }
        }

        // When bytes give a type by matching nothing, they all had a part in it.
        let by_bytes = matches!(walk.allow_for(otherwise)?, Computed::Sniffed(_));
        report(Reason::Concluded(otherwise), by_bytes.then_some(0..prefix.bytes().len()));
        Ok(otherwise)
    }
}

/// A walk over tables. The type is decided when every row that may yet match would give the same type as
/// the first row that does match, or as no match at all.
struct Walk<'a> {
    prefix: Prefix<'a>,
    /// The label, if it stands without a match. Then it stands on a match that agrees with it too, so that
    /// nobody waits to learn which of the two it is.
    label: Option<&'a ShortEssence>,
    /// The one type that every possibility so far would give.
    outlook: Option<Computed>,
}

impl Walk<'_> {
    /// The computed type, if a row matches.
    #[inline(always)]
    fn try_table(
        &mut self,
        table: &Table,
        report: &mut impl FnMut(Reason, Option<Range<usize>>),
    ) -> Answer<Option<Computed>> {
        let mut missed = true;
        for (row, start) in table.candidates(self.prefix) {
            let Some(range) = table.locate(row, self.prefix, start) else { continue };
            let agrees = self.label.is_some_and(|label| label.is(row.essence));
            let computed = if agrees { Computed::Supplied } else { Computed::Sniffed(row.essence) };
            if self.prefix.has(&range) {
                report(Reason::Found(row), Some(range));
                return self.allow_for(computed).map(Some);
            }
            report(Reason::Awaited(row), None);
            self.allow_for(computed)?;
            missed = false;
            if row.is_completed_by_any_byte(self.prefix.bytes().len()) {
                // Later tables get their turn only if the resource ends here.
                self.prefix = Prefix::complete(self.prefix.bytes());
            }
        }
        if missed {
            report(Reason::Passed(table.miss), None);
        }
        Ok(None)
    }

    /// Adds a `possible` type, which must be the only one.
    #[inline]
    fn allow_for(&mut self, possible: Computed) -> Answer<Computed> {
        match self.outlook.replace(possible) {
            Some(earlier) if earlier != possible => Err(NeedMore),
            _ => Ok(possible),
        }
    }
}
