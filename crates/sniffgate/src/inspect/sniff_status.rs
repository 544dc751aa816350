//! Reads the `Sniff-Status` of a response that has been through sniffgate already.

use serde::Serialize;
use sfv::{Dictionary, ListEntry, Parser};
use sniffgate_engine::Named;
use sniffgate_policy::{Action, Witness};

use super::ResponseSample;

/// What the field says. Any server can send it, so it is a claim and no proof.
#[derive(Serialize)]
pub struct SniffStatus {
    /// The essence of the origin's label.
    pub supplied: Option<String>,
    pub skipped: Option<String>,
    pub format: Option<String>,
    action: Option<String>,
    witness: Option<String>,
}

impl SniffStatus {
    /// `None` if there is no such field, or if it is malformed.
    pub fn of(response: &ResponseSample) -> Option<Self> {
        let field = response.fields.iter().rfind(|field| field.is("sniff-status"))?;
        let dictionary: Dictionary = Parser::new(&field.value).parse().ok()?;
        let member = |key: &str| {
            let ListEntry::Item(item) = dictionary.get(key)? else { return None };
            let token = item.bare_item.as_token().map(|token| token.as_str());
            token.or(item.bare_item.as_string().map(|text| text.as_str())).map(str::to_owned)
        };
        Some(Self {
            supplied: member("supplied"),
            skipped: member("skipped"),
            format: member("format"),
            action: member("action"),
            witness: member("witness"),
        })
    }

    pub fn action(&self) -> Option<Action> {
        Action::from_name(self.action.as_deref()?)
    }

    pub fn witness(&self) -> Option<Witness> {
        Witness::from_name(self.witness.as_deref()?)
    }

    /// Whether it says something that only the `guard` mode says.
    pub fn is_from_guard(&self) -> bool {
        self.witness.is_some()
            || matches!(
                self.action(),
                Some(Action::Download | Action::Sandbox | Action::Text | Action::Refuse)
            )
    }
}
