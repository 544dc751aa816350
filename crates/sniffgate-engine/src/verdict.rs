//! The outcome of sniffing.

use alloc::borrow::Cow;

use crate::{Label, MimeType, Rule};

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
/// assert!(verdict.runs_script(&label));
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

    /// The computed type's essence, given the `label` that was sniffed.
    #[inline]
    pub fn essence<'a>(&self, label: &Label<'a>) -> Option<Cow<'a, str>> {
        match self.computed {
            Computed::Supplied => label.mime_type().map(MimeType::essence),
            Computed::Sniffed(essence) => Some(Cow::Borrowed(essence)),
            Computed::Undefined => None,
        }
    }

    /// Whether the computed type is HTML or XML, so that a page of that type runs the script in it.
    pub fn runs_script(&self, label: &Label<'_>) -> bool {
        let computed = match self.computed {
            Computed::Supplied => label.mime_type().copied(),
            Computed::Sniffed(essence) => MimeType::parse(essence.as_bytes()).ok(),
            Computed::Undefined => None,
        };
        computed.is_some_and(|mime_type| mime_type.is_html() || mime_type.is_xml())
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
