//! `Sniffed-Type` and `Sniff-Status`.

use std::cell::RefCell;

use http::{HeaderMap, HeaderName, HeaderValue};
use sniffgate_engine::{Profile, Rule, format::Format};

use super::{Action, Decision, edit::essence_value, kind::Essence};
use crate::{Skipped, field};

const SNIFFED_TYPE: HeaderName = HeaderName::from_static("sniffed-type");
const SNIFF_STATUS: HeaderName = HeaderName::from_static("sniff-status");

/// Puts the decision's annotations in the place of any that the origin sent.
pub(super) fn apply(decision: &Decision, headers: &mut HeaderMap) {
    match decision.sniffed_essence().filter(|_| decision.annotate) {
        Some(essence) => headers.insert(SNIFFED_TYPE, essence_value(&essence)),
        None => headers.remove(SNIFFED_TYPE),
    };
    if decision.annotate {
        headers.insert(SNIFF_STATUS, Status::of(decision).value());
    } else {
        headers.remove(SNIFF_STATUS);
    }
}

/// The members of the `Sniff-Status` dictionary (RFC 9651).
#[derive(PartialEq)]
struct Status {
    rule: Rule,
    action: Action,
    profile: Profile,
    skipped: Option<Skipped>,
    format: Option<Format>,
    supplied: Option<Essence>,
}

/// How many serialized values a thread keeps. A site sends the same few over and over.
const KEPT: usize = 32;

thread_local! {
    static RECENT: RefCell<Vec<(Status, HeaderValue)>> = const { RefCell::new(Vec::new()) };
}

impl Status {
    fn of(decision: &Decision) -> Self {
        let Decision { rule, action, profile, skipped, format, .. } = *decision;
        Self { rule, action, profile, skipped, format, supplied: decision.supplied.clone() }
    }

    fn value(self) -> HeaderValue {
        // A label that we do not know can be of any length, and is not kept.
        if let Some(Essence::Owned(_)) = self.supplied {
            return self.serialize();
        }
        RECENT.with_borrow_mut(|recent| {
            if let Some((_, value)) = recent.iter().find(|(status, _)| *status == self) {
                return value.clone();
            }
            if recent.len() == KEPT {
                recent.clear();
            }
            let value = self.serialize();
            recent.push((self, value.clone()));
            value
        })
    }

    fn serialize(&self) -> HeaderValue {
        let mut line = format!("profile={}, rule={}", self.profile.name(), self.rule.name()).into_bytes();
        if let Some(supplied) = &self.supplied {
            line.extend(b", supplied=");
            field::push_quoted(&mut line, supplied.as_bytes());
        }
        if let Some(skipped) = self.skipped {
            line.extend(b", skipped=");
            line.extend(skipped.name().bytes());
        }
        if let Some(format) = self.format {
            line.extend(b", format=");
            field::push_quoted(&mut line, format.essence().as_bytes());
        }
        line.extend(b", action=");
        line.extend(self.action.name().bytes());
        field::value(line)
    }
}
