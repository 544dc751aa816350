//! Grades a file that is not what its label says: from merely untyped to disguised.

use sniffgate_engine::{
    Answer, NeedMore,
    format::{Family, Format},
    named_enum,
};
use sniffgate_policy::{Decision, Policy};

use crate::inspect::{Medium, ResponseSample};

/// How a file's bytes and its label differ.
pub struct Mismatch {
    /// The essence of what the bytes are.
    pub content: &'static str,
    pub kind: MismatchKind,
}

named_enum! {
    /// How much a mismatch should worry its reader.
    pub enum MismatchKind {
        /// Markup or a program that passes for something else.
        Disguised = "disguised",
        /// Anything else that the label misnames.
        Wrong = "wrong",
        /// A picture, a recording or the like, under no label or a vague one.
        Untyped = "untyped",
    }
}

impl Mismatch {
    /// `decision` is that of `policy` on the response.
    pub fn of(response: &ResponseSample, decision: &Decision, policy: &Policy) -> Answer<Option<Self>> {
        let evidence = response.evidence(policy.window());
        let content = match decision.mislabelled_as(evidence.prefix()) {
            // The bytes that could tell will never come.
            Err(NeedMore) if !evidence.wants_bytes() => None,
            answer => answer?,
        };
        Ok(content.map(|content| {
            let kind = if is_program(content) || Medium::of(content).is_markup() {
                MismatchKind::Disguised
            } else if decision.has_vague_label() {
                MismatchKind::Untyped
            } else {
                MismatchKind::Wrong
            };
            Self { content, kind }
        }))
    }
}

impl MismatchKind {
    /// What the report calls such a file.
    pub fn word(self) -> &'static str {
        if self == Self::Wrong { "mislabelled" } else { self.name() }
    }
}

fn is_program(essence: &str) -> bool {
    Format::named(essence).is_some_and(|format| format.family() == Family::Program)
}
