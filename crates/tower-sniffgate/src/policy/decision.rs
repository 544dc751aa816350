use std::{fmt, time::Duration};

use http::HeaderMap;
use sniffgate_engine::{Computed, Profile, Rule, format::Format};

use super::{
    annotate,
    edit::{Edit, Treatment},
    kind::Essence,
};
use crate::Skipped;

/// What was found out about one response, and what is done to its head. Types are given as essences.
///
/// The layer leaves it in the response's extensions:
///
/// ```
/// use tower_sniffgate::{Action, Decision};
///
/// fn was_defused<B>(response: &http::Response<B>) -> bool {
///     response.extensions().get::<Decision>().is_some_and(|decision| decision.action() == Action::Download)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Decision {
    pub(super) profile: Profile,
    pub(super) rule: Rule,
    pub(super) supplied: Option<Essence>,
    pub(super) computed: Computed,
    pub(super) skipped: Option<Skipped>,
    pub(super) format: Option<Format>,
    pub(super) action: Action,
    pub(super) edit: Edit,
    pub(super) annotate: bool,
    pub(crate) waited: Duration,
}

impl Decision {
    /// Edits the headers that this decision was made on.
    pub fn apply(&self, headers: &mut HeaderMap) {
        // So that the map seldom grows more than once.
        let _ = headers.try_reserve(if let Edit::None = self.edit { 2 } else { 5 });
        self.edit.apply(headers);
        annotate::apply(self, headers);
    }

    /// The profile that computed [`sniffed_type`](Self::sniffed_type).
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// The profile's rule that decided, or that was left waiting for [skipped](Self::skipped) bytes.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The origin's label, if the profile could read one.
    pub fn supplied_type(&self) -> Option<&str> {
        self.supplied.as_deref()
    }

    /// What the profile computes for the origin's response, if that can be known.
    pub fn sniffed_type(&self) -> Option<&str> {
        match self.computed {
            Computed::Sniffed(essence) => Some(essence),
            Computed::Supplied => self.supplied_type(),
            _ => None,
        }
    }

    pub(super) fn sniffed_essence(&self) -> Option<Essence> {
        match self.computed {
            Computed::Sniffed(essence) => Some(essence.into()),
            _ => self.sniffed_type().and(self.supplied.clone()),
        }
    }

    /// The type that the client gets, if it gets one.
    pub fn served_type(&self) -> Option<&str> {
        match &self.edit {
            Edit::None => self.supplied_type(),
            Edit::Pin(served) | Edit::Guard(Treatment { served: Some(served), .. }) => Some(&served.essence),
            Edit::DropLabel | Edit::Guard(_) => None,
        }
    }

    /// The format that the guard found in the bytes.
    pub fn format(&self) -> Option<&'static str> {
        self.format.map(Format::essence)
    }

    /// Why bytes that were wanted were not seen.
    pub fn skipped(&self) -> Option<Skipped> {
        self.skipped
    }

    /// The strongest thing that is done to the response.
    pub fn action(&self) -> Action {
        self.action
    }

    /// Whether the guard sends an attachment, by its own choice or the origin's. False in the other modes.
    pub fn is_attachment(&self) -> bool {
        matches!(self.edit, Edit::Guard(Treatment { attachment: true, .. }))
    }

    /// How long the layer held the head back. Zero if all that it needed came with the head.
    pub fn waited(&self) -> Duration {
        self.waited
    }
}

/// What is done to a response, beyond annotating and pinning it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Its type stands.
    None,
    /// It gets another type.
    Relabel,
    /// It is shown as source, in a sandbox.
    Text,
    /// It is shown in a sandbox.
    Sandbox,
    /// It is a sandboxed attachment.
    Download,
}

impl Action {
    /// The name in `Sniff-Status`.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Relabel => "relabel",
            Self::Text => "text",
            Self::Sandbox => "sandbox",
            Self::Download => "download",
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
