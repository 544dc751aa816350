//! One step of an edition's algorithm: a condition on the label, and the tables to try if it is met.

use crate::{Answer, Computed, NeedMore, Prefix, Rule, Step, facts::Condition, step::Reason, table::Table};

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
    /// The essence in any letter case, if there is one.
    pub(crate) essence: Option<&'a [u8]>,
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

    /// Walks the tables. The type is decided when every row that may yet match would give the same
    /// type as the first row that does match, or as no match at all.
    #[inline]
    pub(crate) fn compute(
        &self,
        supplied: &Supplied<'_>,
        mut prefix: Prefix<'_>,
        on_step: &mut impl FnMut(Step),
    ) -> Answer<Computed> {
        let mut report = |reason, bytes| on_step(Step::new(self.rule, reason, bytes));
        let mut scriptable = self.scriptable;
        if supplied.no_sniff && !scriptable.is_empty() {
            report(Reason::Passed("the no-sniff flag is set, so HTML, XML and PDF are not looked for"), None);
            scriptable = &[];
        }

        let mut outlook = Outlook(None);
        let mut whitespace = None;
        for table in scriptable.iter().chain(self.tables) {
            let mut missed = true;
            for row in table.candidates(prefix) {
                let Some(range) = row.locate(prefix, &mut whitespace) else { continue };
                let Some(range) = table.confirm(prefix, range) else { continue };
                let computed = self.computed_for(row.essence, supplied);
                if prefix.has(&range) {
                    report(Reason::Found(row), Some(range));
                    return outlook.add(computed);
                }
                report(Reason::Awaited(row), None);
                outlook.add(computed)?;
                missed = false;
                if row.is_completed_by_any_byte(prefix.bytes().len()) {
                    // Later rows get their turn only if the resource ends here.
                    prefix = Prefix::complete(prefix.bytes());
                }
            }
            if missed {
                report(Reason::Passed(table.miss), None);
            }
        }

        let computed = outlook.add(match self.otherwise {
            Computed::Supplied if supplied.essence.is_none() => Computed::Undefined,
            otherwise => otherwise,
        })?;
        // When bytes give a type by matching nothing, they all had a part in it.
        let by_bytes = matches!(computed, Computed::Sniffed(_)) && !self.tables.is_empty();
        report(Reason::Concluded(computed), by_bytes.then_some(0..prefix.bytes().len()));
        Ok(computed)
    }

    /// Where the label would stand without a match, it stands on a match that agrees with it too, so
    /// nobody waits to learn which of the two it is.
    #[inline]
    fn computed_for(&self, essence: &'static str, supplied: &Supplied<'_>) -> Computed {
        let agrees = |supplied: &[u8]| supplied.eq_ignore_ascii_case(essence.as_bytes());
        match self.otherwise {
            Computed::Supplied if supplied.essence.is_some_and(agrees) => Computed::Supplied,
            _ => Computed::Sniffed(essence),
        }
    }
}

/// The one type that every possibility so far would give.
struct Outlook(Option<Computed>);

impl Outlook {
    #[inline]
    fn add(&mut self, possible: Computed) -> Answer<Computed> {
        match self.0.replace(possible) {
            Some(earlier) if earlier != possible => Err(NeedMore),
            _ => Ok(possible),
        }
    }
}
