//! One step of an edition's algorithm: a condition on the label, and the tables to try if it is met.

use super::{
    Computed, Condition, Facts, Rule, ShortEssence, Step,
    search::{Fallback, Search},
    step::Reason,
};
use crate::{
    bytes::{Answer, Prefix},
    pattern::{Table, TableList},
};

/// If the label meets the condition, the first signature that matches gives the computed type.
pub(crate) struct Clause {
    pub(crate) condition: Condition,
    pub(crate) rule: Rule,
    tables: TableList,
    /// How many of the tables, from the first, the no-sniff flag switches off.
    scriptable_tables: usize,
    /// The type if no signature matches. Without one, the label stands.
    otherwise: Option<&'static str>,
}

/// The clause by which the label stands if it meets the `condition`.
pub(crate) const fn when(condition: Condition, rule: Rule) -> Clause {
    Clause { condition, rule, tables: TableList::EMPTY, scriptable_tables: 0, otherwise: None }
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
    /// Adds the first tables, which find scriptable types and are not tried if the no-sniff flag is set.
    pub(crate) const fn trying_scriptable(self, tables: &[&'static Table]) -> Self {
        assert!(self.tables.is_empty());
        Self { scriptable_tables: tables.len(), ..self.trying(tables) }
    }

    pub(crate) const fn trying(self, tables: &[&'static Table]) -> Self {
        Self { tables: self.tables.with(tables), ..self }
    }

    pub(crate) const fn otherwise(self, essence: &'static str) -> Self {
        Self { otherwise: Some(essence), ..self }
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
        let fallback = match (self.otherwise, supplied) {
            (Some(essence), _) => Fallback::Type(essence),
            (None, Some(label)) => Fallback::Label(label),
            (None, None) => Fallback::Nothing,
        };
        if self.tables.is_empty() {
            report(Reason::Concluded(fallback.computed()), None);
            return Ok(fallback.computed());
        }

        let first_table = if no_sniff { self.scriptable_tables } else { 0 };
        if first_table > 0 {
            report(
                Reason::Skipped("the no-sniff flag is set, so HTML, XML and PDF are not looked for"),
                None,
            );
        }
        let search = Search { tables: &self.tables, first_table, fallback };
        if prefix.is_final() {
            Ok(search.in_final(prefix, report))
        } else {
            search.in_partial(prefix, report)
        }
    }
}
