//! The two questions put to a body's first bytes, and what is known of their answers.

use sniffgate_engine::{
    Answer, Computed, Head, Label, Prefix, Profile, Sniffer, Verdict, Window,
    format::{self, Content},
};

/// What the bytes have shown. Each half is settled by itself, so the guard's does not depend on the profile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evidence {
    /// The profile's half: what a browser computes.
    pub(crate) verdict: Finding<Sniffer, Verdict>,
    /// The guard's half: what the bytes are, if they show anything that bears on the label.
    pub(crate) content: Finding<Question, Option<Content>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Finding<Q, A> {
    Unwanted,
    Wanted(Q),
    Found(A),
}

/// How much the guard needs to know. The less, the sooner it knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// Do the bytes prove a format?
    Proof,
    /// Do they prove a format, or else, are they binary?
    ProofOrBinary,
    /// What are they?
    Everything,
}

impl Evidence {
    /// Answers what `prefix`, already cut to `window`, can answer.
    pub(super) fn examine(&mut self, prefix: Prefix<'_>, window: Window) {
        self.verdict.settle(|sniffer| sniffer.sniff(prefix));
        self.content.settle(|question| question.answer(prefix, window));
    }

    pub(crate) fn is_wanting(&self) -> bool {
        self.verdict.is_wanted() || self.content.is_wanted()
    }
}

impl<Q: Copy, A: Copy> Finding<Q, A> {
    pub(crate) fn is_wanted(&self) -> bool {
        matches!(self, Self::Wanted(_))
    }

    pub(crate) fn found(&self) -> Option<A> {
        if let Self::Found(answer) = *self { Some(answer) } else { None }
    }

    fn settle(&mut self, ask: impl FnOnce(Q) -> Answer<A>) {
        if let Self::Wanted(question) = *self
            && let Ok(answer) = ask(question)
        {
            *self = Self::Found(answer);
        }
    }
}

impl Question {
    fn answer(self, prefix: Prefix<'_>, window: Window) -> Answer<Option<Content>> {
        if self == Self::Everything {
            return format::describe(prefix).map(Some);
        }
        Ok(match format::prove(prefix)? {
            Some(format) => Some(Content::Proved(format)),
            None if self == Self::ProofOrBinary && is_binary(prefix, window)? => Some(Content::Binary),
            None => None,
        })
    }
}

/// The standard's text-or-binary rule, which the origin's `nosniff` must not switch off.
fn is_binary(prefix: Prefix<'_>, window: Window) -> Answer<bool> {
    let mut head = Head::new();
    head.push("content-type", b"text/plain");
    let verdict = Sniffer::new(&Label::read(Profile::Whatwg, &head)).with_window(window).sniff(prefix)?;
    Ok(matches!(verdict.computed(), Computed::Sniffed("application/octet-stream")))
}
