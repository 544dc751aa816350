//! The sniffer, which runs a profile's algorithm on one resource.

use super::{Label, Profile};
use crate::{
    algorithm::{self, Clause, Context, Fact, Facts, Rule, ShortEssence, Step, Verdict},
    bytes::{Answer, Prefix, Window},
};

/// Computes the type of one resource from its label and its first bytes.
///
/// It keeps what it needs of the label and borrows nothing, so it can wait for bytes. It has no state:
/// ask again with a longer prefix. It decides at the first byte after which nothing could change the
/// verdict, takes time linear in the window, and never allocates.
///
/// ```
/// use sniffgate_engine::{Computed, Head, Label, NeedMore, Prefix, Profile, Sniffer};
///
/// let mut head = Head::new();
/// head.push("Content-Type", b"image/png");
/// let sniffer = Sniffer::new(&Label::read(Profile::Whatwg, &head));
///
/// assert_eq!(sniffer.sniff(Prefix::partial(b"GIF8")), Err(NeedMore));
/// assert_eq!(sniffer.sniff(Prefix::partial(b"GIF89a"))?.computed(), Computed::Sniffed("image/gif"));
/// // Only a PNG can start so, and the label says PNG already.
/// assert_eq!(sniffer.sniff(Prefix::partial(b"\x89"))?.computed(), Computed::Supplied);
/// # Ok::<(), NeedMore>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Sniffer {
    profile: Profile,
    context: Context,
    window: Window,
    facts: Facts,
    essence: Option<ShortEssence>,
}

impl Sniffer {
    /// A sniffer for the profile that read the `label`, with its own window, in the browsing context.
    #[inline(always)]
    pub fn new(label: &Label<'_>) -> Self {
        Self {
            profile: label.profile,
            context: Context::Browsing,
            window: label.profile.window(),
            facts: label.facts(),
            essence: label.mime_type().map(|mime_type| ShortEssence::new(mime_type.raw_essence())),
        }
    }

    /// Sniffs for another context.
    #[inline]
    #[must_use]
    pub fn with_context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Reads up to `window` bytes, instead of the profile's own number.
    #[inline]
    #[must_use]
    pub fn with_window(self, window: Window) -> Self {
        Self { window, ..self }
    }

    /// Sets the no-sniff flag, as a client may that is told to obey labels. The edition of 2007 has no such flag.
    #[inline]
    #[must_use]
    pub fn with_no_sniff(self) -> Self {
        Self { facts: self.facts.with(Fact::NoSniff), ..self }
    }

    /// The rule that the label selects, whether or not its bytes ever come.
    #[inline]
    pub fn rule(&self) -> Rule {
        self.select(&mut |_| {}).rule
    }

    /// The verdict, unless more bytes could change it. A complete prefix or a full window always has one,
    /// and an empty partial prefix has one exactly when the label settles it.
    pub fn sniff(&self, prefix: Prefix<'_>) -> Answer<Verdict> {
        self.trace(prefix, |_| {})
    }

    /// As [`sniff`](Self::sniff), telling `on_step` each thing that it tries, in order.
    ///
    /// ```
    /// use sniffgate_engine::{Head, Label, Prefix, Profile, Sniffer};
    ///
    /// let mut head = Head::new();
    /// head.push("Content-Type", b"text/plain");
    /// let mut steps = Vec::new();
    /// Sniffer::new(&Label::read(Profile::Whatwg, &head)).trace(Prefix::complete(b"ab\0"), |step| steps.push(step))?;
    ///
    /// let last = steps.last().unwrap();
    /// assert_eq!(last.to_string(), "found a binary data byte, which means application/octet-stream");
    /// assert_eq!(last.bytes(), Some(2..3));
    /// # Ok::<(), sniffgate_engine::NeedMore>(())
    /// ```
    #[inline]
    pub fn trace(&self, prefix: Prefix<'_>, mut on_step: impl FnMut(Step)) -> Answer<Verdict> {
        let clause = self.select(&mut on_step);
        let no_sniff = self.facts.has(Fact::NoSniff);
        let computed =
            clause.compute(self.essence.as_ref(), no_sniff, prefix.within(self.window), &mut on_step)?;
        Ok(Verdict { rule: clause.rule, computed })
    }

    #[inline]
    fn select(&self, on_step: &mut impl FnMut(Step)) -> &'static Clause {
        algorithm::select(self.profile.rules().clauses(self.context), self.facts, on_step)
    }
}
