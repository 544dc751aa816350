//! A response's label as one profile reads it from the head: the supplied type and its flags.

use alloc::borrow::Cow;

use super::{
    Profile,
    read::{self, ParsedLabel},
};
use crate::{
    algorithm::{Computed, Context, Fact, Facts, Verdict},
    http::Head,
    mime_type::MimeType,
};

/// A response's label as one profile reads it: the supplied type, and the flags that affect sniffing.
///
/// ```
/// use sniffgate_engine::{Head, Label, Profile};
///
/// let mut head = Head::new();
/// head.push("Content-Type", b"text/html; charset=gbk, text/html");
/// head.push("X-Content-Type-Options", b"NoSniff");
///
/// let label = Label::read(Profile::Whatwg, &head);
/// assert_eq!(label.mime_type().unwrap().to_string(), "text/html;charset=gbk");
/// assert_eq!(label.charset().as_deref(), Some(&b"gbk"[..]));
/// assert!(label.no_sniff());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Label<'a> {
    pub(crate) profile: Profile,
    pub(crate) head: &'a Head<'a>,
    parsed: ParsedLabel<'a>,
}

impl<'a> Label<'a> {
    /// Reads `head` by the rules of `profile`. It does not allocate.
    #[inline(always)]
    pub fn read(profile: Profile, head: &'a Head<'a>) -> Self {
        if profile == Profile::Whatwg
            && let Some(parsed) = read::fetch_single_value(head)
        {
            return Self { profile, head, parsed };
        }
        Self { profile, head, parsed: (profile.rules().read)(head) }
    }

    /// The supplied type, unless there is none that the profile can parse.
    #[inline]
    pub fn mime_type(&self) -> Option<&MimeType<'a>> {
        self.parsed.mime_type.as_ref()
    }

    /// The supplied type's charset by the profile's rule, as it was spelt.
    pub fn charset(&self) -> Option<Cow<'a, [u8]>> {
        (self.profile.rules().charset)(self.mime_type()?, self.head)
    }

    /// The no-sniff flag, which `X-Content-Type-Options` sets from the edition of 2014 on.
    #[inline]
    pub fn no_sniff(&self) -> bool {
        self.parsed.no_sniff
    }

    /// The check-for-apache-bug flag: the label is, byte for byte, one of Apache's old defaults.
    #[inline]
    pub fn is_apache_default(&self) -> bool {
        self.parsed.apache_default
    }

    /// Whether Fetch refuses a script or a style sheet with this label. The older editions block nothing.
    ///
    /// A script is blocked under an image, audio, video or CSV type. With `nosniff`, a script needs a
    /// JavaScript type, and a style sheet `text/css`.
    ///
    /// ```
    /// use sniffgate_engine::{Context, Head, Label, Profile};
    ///
    /// let mut head = Head::new();
    /// head.push("Content-Type", b"text/plain");
    /// assert!(!Label::read(Profile::Whatwg, &head).is_blocked(Context::Script));
    /// head.push("X-Content-Type-Options", b"nosniff");
    /// assert!(Label::read(Profile::Whatwg, &head).is_blocked(Context::Script));
    /// ```
    pub fn is_blocked(&self, context: Context) -> bool {
        let supplied = |test: fn(&MimeType<'a>) -> bool| self.mime_type().is_some_and(test);
        self.profile.rules().blocks_by_label
            && match context {
                Context::Script if self.no_sniff() => !supplied(MimeType::is_javascript),
                Context::Script => supplied(is_never_script),
                Context::Style => self.no_sniff() && !supplied(|mime_type| mime_type.is("text/css")),
                _ => false,
            }
    }

    /// What the profile's clauses ask about this label.
    #[inline(always)]
    pub(super) fn facts(&self) -> Facts {
        match self.profile.rules().browser_facts {
            None => self.parsed.flags().with(Fact::of_type(self.mime_type())),
            Some(browser_facts) => browser_facts(self.head, &self.parsed),
        }
    }
}

impl Verdict {
    /// The computed type's essence, given the `label` that was sniffed.
    #[inline]
    pub fn essence<'a>(&self, label: &Label<'a>) -> Option<Cow<'a, str>> {
        match self.computed {
            Computed::Supplied => label.mime_type().map(MimeType::essence),
            Computed::Sniffed(essence) => Some(Cow::Borrowed(essence)),
            Computed::Undefined => None,
        }
    }
}

fn is_never_script(mime_type: &MimeType<'_>) -> bool {
    ["audio/", "image/", "video/"].iter().any(|start| mime_type.starts_with(start))
        || mime_type.is("text/csv")
}
