//! The yes-or-no facts about a label, such as "is XML", and the tests by which an edition picks a clause.

use crate::mime_type::MimeType;

/// One thing that an edition may ask about a label.
#[derive(Clone, Copy)]
pub(crate) enum Fact {
    /// True of every label.
    Any,
    NoType,
    /// `unknown/unknown` or `application/unknown`.
    UnknownType,
    /// `*/*`.
    Wildcard,
    Xml,
    Html,
    Image,
    AudioVideo,
    ApacheDefault,
    NoSniff,

    // Only browsers ask the rest.
    /// RSS or Atom.
    FeedType,
    TextPdf,
    PlainText,
    /// `text/xml` or `application/xml`.
    PlainXml,
    Office,
    Application,
    OctetStream,
    Attachment,
    /// The browser undoes a content coding.
    Coded,
}

impl Fact {
    /// The group of a supplied type. Every edition tests for XML first, so SVG is not an image here.
    #[inline]
    pub(crate) fn of_type(mime_type: Option<&MimeType<'_>>) -> Self {
        let Some(mime_type) = mime_type else { return Self::NoType };
        if mime_type.is_xml() {
            Self::Xml
        } else if mime_type.is_html() {
            Self::Html
        } else if mime_type.is_image() {
            Self::Image
        } else if mime_type.is_audio_or_video() {
            Self::AudioVideo
        } else if mime_type.is("unknown/unknown") || mime_type.is("application/unknown") {
            Self::UnknownType
        } else if mime_type.is("*/*") {
            Self::Wildcard
        } else {
            Self::Any
        }
    }
}

/// A set of [`Fact`]s.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts(u32);

impl Facts {
    pub(crate) const fn from_list(mut list: &[Fact]) -> Self {
        let mut facts = Self(0);
        while let [fact, rest @ ..] = list {
            facts = facts.with(*fact);
            list = rest;
        }
        facts
    }

    #[inline]
    pub(crate) const fn with(self, fact: Fact) -> Self {
        self.with_if(fact, true)
    }

    #[inline]
    pub(crate) fn has(self, fact: Fact) -> bool {
        self.0 & Self(0).with(fact).0 != 0
    }

    #[inline]
    pub(crate) const fn with_if(self, fact: Fact, holds: bool) -> Self {
        Self(self.0 | (holds as u32) << fact as u32)
    }
}

/// A test of a label, and what the trace says either way.
#[derive(Clone, Copy)]
pub(crate) struct Condition {
    any_of: Facts,
    all_of: Facts,
    pub(crate) met: &'static str,
    pub(crate) unmet: &'static str,
}

impl Condition {
    /// Met by a label of which any of `facts` is true.
    pub(crate) const fn any_of(facts: &[Fact], met: &'static str, unmet: &'static str) -> Self {
        Self { any_of: Facts::from_list(facts), all_of: Facts(0), met, unmet }
    }

    /// Met only if all of `facts` are true as well.
    pub(crate) const fn and(self, facts: &[Fact]) -> Self {
        Self { all_of: Facts::from_list(facts), ..self }
    }

    /// Met by every label. A list of clauses ends with one.
    pub(crate) const fn always(met: &'static str) -> Self {
        Self::any_of(&[Fact::Any], met, "")
    }

    #[inline]
    pub(crate) fn is_met_by(&self, facts: Facts) -> bool {
        self.any_of.0 & facts.0 != 0 && self.all_of.0 & !facts.0 == 0
    }
}
