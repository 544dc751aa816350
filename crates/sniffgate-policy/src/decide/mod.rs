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
        profile: response.profile,
        rule: response.sniffer.rule(),
        supplied: response.supplied.clone(),
        computed,
        format: response.format.unwrap_or_default(),
        skipped: missing.map(Into::into),
        changes: changes(settings, response, computed, missing),
        // Without them a cache keeps the annotations of the 200.
        annotate: settings.annotate && !response.is_not_modified(),
        waited: Duration::ZERO,
    }
}

fn changes(
    settings: &Settings,
    response: &ResponseInfo,
    computed: Computed,
    missing: Option<SkipReason>,
) -> Changes {
    match (settings.mode, response.guard()) {
        (Mode::Observe, _) => Changes::Observe,
        (Mode::Rewrite, _) => Changes::Rewrite(Rewrite::of(response, computed)),
        (Mode::Guard, Some(input)) => Changes::Guard(guard::decide(settings, input, missing)),
        // A policy in another mode read the head, so the guard knows nothing of the file. It fails closed.
        (Mode::Guard, None) => {
            let input = response.unknown_to_guard(settings);
            Changes::Guard(guard::decide(settings, &input, Some(SkipReason::Error)))
        }
    }
}
