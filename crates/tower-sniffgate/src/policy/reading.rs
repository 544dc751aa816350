//! All that a decision needs from a head, read once.

use http::{HeaderMap, HeaderName, Method, StatusCode, header};
use sniffgate_engine::{Head, Label, Prefix, Profile, Rule, Sniffer};

use super::{
    Mode, Policy,
    edit::Served,
    guard::Claim,
    kind::{Essence, Kind},
};
use crate::{
    field,
    peek::{Evidence, Finding},
};

#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) status: StatusCode,
    pub(super) answers_head: bool,
    /// The essence of the label, as the profile reads it.
    pub(super) supplied: Option<Essence>,
    /// The rule that the label selects.
    pub(super) rule: Rule,
    pub(super) basis: Basis,
}

/// What the mode needs besides.
#[derive(Clone, Debug)]
pub(super) enum Basis {
    Observe,
    /// The label with its parameters.
    Rewrite(Option<Served>),
    Guard(Claim),
}

impl Reading {
    /// Reads a head, and works out which evidence it leaves wanting.
    pub(super) fn new(
        policy: &Policy,
        method: &Method,
        status: StatusCode,
        headers: &HeaderMap,
    ) -> (Self, Evidence) {
        let mut head = Head::new();
        for (name, value) in headers {
            if bears_on_sniffing(name) {
                head.push(name.as_str(), value.as_bytes());
            }
        }
        let label = Label::read(policy.profile, &head);
        let supplied = label.mime_type().map(Kind::of);

        let sniffer = Sniffer::new(&label).with_window(policy.window);
        let verdict = match sniffer.sniff(Prefix::partial(b"")) {
            Ok(verdict) => Finding::Found(verdict),
            Err(_) if supplied.as_ref().is_some_and(|(_, kind)| kind.never_waits()) => Finding::Unwanted,
            Err(_) => Finding::Wanted(sniffer),
        };

        let basis =
            match policy.mode {
                Mode::Observe => Basis::Observe,
                Mode::Rewrite => Basis::Rewrite(label.mime_type().zip(supplied.clone()).map(
                    |(mime_type, (essence, _))| Served { essence, value: field::value(mime_type.to_bytes()) },
                )),
                Mode::Guard if policy.profile == Profile::Whatwg => {
                    Basis::Guard(Claim::new(&label, supplied.clone(), status, headers))
                }
                Mode::Guard => {
                    let label = Label::read(Profile::Whatwg, &head);
                    Basis::Guard(Claim::new(&label, label.mime_type().map(Kind::of), status, headers))
                }
            };
        let content = match &basis {
            Basis::Guard(claim) => claim.question(&policy.passive).map_or(Finding::Unwanted, Finding::Wanted),
            Basis::Observe | Basis::Rewrite(_) => Finding::Unwanted,
        };

        let supplied = supplied.map(|(essence, _)| essence);
        let reading =
            Self { status, answers_head: method == Method::HEAD, supplied, rule: sniffer.rule(), basis };
        (reading, Evidence { verdict, content })
    }

    pub(crate) fn has_body(&self) -> bool {
        !self.answers_head && !matches!(self.status.as_u16(), 204 | 205 | 304)
    }

    pub(super) fn is_not_modified(&self) -> bool {
        self.status == StatusCode::NOT_MODIFIED
    }

    pub(crate) fn names_a_format(&self) -> bool {
        matches!(&self.basis, Basis::Guard(claim) if claim.names_a_format())
    }
}

/// Comparing names that `http` has interned is much cheaper than letting the engine compare text.
fn bears_on_sniffing(name: &HeaderName) -> bool {
    name == header::CONTENT_TYPE || name == header::X_CONTENT_TYPE_OPTIONS || name == header::CONTENT_ENCODING
}
