//! The outcome of sniffing.

use super::Rule;

/// The computed type, and the rule that gave it.
///
/// ```
/// use sniffgate_engine::{Computed, Head, Label, Prefix, Profile, Rule, Sniffer};
///
/// let head = Head::new();
/// let label = Label::read(Profile::Whatwg, &head);
/// let verdict = Sniffer::new(&label).sniff(Prefix::partial(b"<html>"))?;
///
/// assert_eq!((verdict.rule(), verdict.computed()), (Rule::Unknown, Computed::Sniffed("text/html")));
/// assert_eq!(verdict.essence(&label).as_deref(), Some("text/html"));
/// # Ok::<(), sniffgate_engine::NeedMore>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub(crate) rule: Rule,
    pub(crate) computed: Computed,
}

impl Verdict {
    /// The rule that decided.
    #[inline]
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The computed type.
    #[inline]
    pub fn computed(&self) -> Computed {
        self.computed
    }
}

/// The computed type. [`Verdict::essence`] gives it as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Computed {
    /// The label stands: no signature overrules it, or the one that matches agrees with it.
    Supplied,
    /// This essence, which may equal the label's.
    Sniffed(&'static str),
    /// There is no label, and the context finds no type either.
    Undefined,
}
