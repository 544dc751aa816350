//! From settings, heads and evidence to a decision. Every function here is pure.

mod content_type;
mod decision;
mod guard;
mod mislabelled;
mod response;
mod rewrite;

use std::time::Duration;

use sniffgate_engine::Computed;

use self::{decision::Changes, rewrite::Rewrite};
pub use self::{
    decision::Decision,
    guard::{Action, Witness},
};
pub(crate) use self::{guard::ProbeOutcome, response::ResponseInfo};
use crate::{
    evidence::SkipReason,
    settings::{Mode, Settings},
};

/// Decides on a response. `missing` is the reason, if bytes that were wanted were not seen.
pub(crate) fn decide(settings: &Settings, response: &ResponseInfo, missing: Option<SkipReason>) -> Decision {
    let computed = response.verdict().map_or(Computed::Undefined, |verdict| verdict.computed());
    Decision {
        profile: settings.profile,
        rule: response.sniffer.rule(),
        supplied: response.supplied.clone(),
        computed,
        format: response.format.unwrap_or_default(),
        skipped: missing.map(Into::into),
        changes: match response.guard() {
            Some(input) => Changes::Guard(guard::decide(settings, input, missing)),
            None if settings.mode == Mode::Rewrite => Changes::Rewrite(Rewrite::of(response, computed)),
            None => Changes::Observe,
        },
        // Without them a cache keeps the annotations of the 200.
        annotate: settings.annotate && !response.is_not_modified(),
        waited: Duration::ZERO,
    }
}
