//! Gathers all that `explain` says about a response: predictions, the guard's answer, and notes.

use serde::Serialize;
use sniffgate_engine::{Answer, Outcome, Profile};
use sniffgate_policy::Witness;

use super::{ExplainArgs, notes};
use crate::inspect::{Guard, GuardResult, GuardVerdict, Prediction, ResponseSample, SniffStatus};

/// All that is said about one response.
pub struct Explanation {
    pub prediction: Prediction,
    pub guard: GuardResult,
    /// The route whose settings the guard has.
    pub route: Option<String>,
    /// Every profile's prediction, with `--compare`.
    pub compare: Vec<Prediction>,
    pub notes: Vec<String>,
    /// The field without which the page would be shown, or would run script.
    pub blocking_field: Option<&'static str>,
}

/// The object of `--json`.
#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    prediction: &'a Prediction,
    guard: &'a GuardVerdict,
    guard_witness: Option<&'static str>,
    guard_reason: Option<&'static str>,
    route: Option<&'a str>,
    guarded: bool,
    sniff_status: Option<&'a SniffStatus>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    compare: &'a [Prediction],
    notes: &'a [String],
}

impl Explanation {
    /// The profile of the guard's `settings` is the one that is followed.
    pub fn of(response: &ResponseSample, args: &ExplainArgs, settings: &Guard) -> Answer<Self> {
        let policy = &settings.policy;
        let ask = |profile| Prediction::of(response, args.scenario(profile));
        let prediction = ask(policy.profile())?;
        let guard = GuardResult::of(response, policy)?;
        let compared = if args.compare { Profile::ALL } else { &[] };
        let subject = notes::Subject { response, args, policy, prediction: &prediction, guard: &guard };
        Ok(Self {
            route: settings.route.clone(),
            compare: compared.iter().copied().map(ask).collect::<Answer<_>>()?,
            notes: subject.notes()?.into_iter().chain(settings.caveat()).collect(),
            blocking_field: blocking_field(response, &prediction)?,
            prediction,
            guard,
        })
    }

    pub fn to_json(&self) -> impl Serialize {
        let verdict = &self.guard.verdict;
        Json {
            prediction: &self.prediction,
            guard: verdict,
            guard_witness: verdict.witness.map(Witness::name),
            guard_reason: verdict.reason,
            route: self.route.as_deref(),
            guarded: self.guard.is_guarded,
            sniff_status: self.guard.status.as_ref(),
            compare: &self.compare,
            notes: &self.notes,
        }
    }
}

/// The field that keeps the page from being shown or its script from running, found by predicting without it.
fn blocking_field(response: &ResponseSample, prediction: &Prediction) -> Answer<Option<&'static str>> {
    let is_shown = |prediction: &Prediction| prediction.outcome == Some(Outcome::Shown);
    for name in ["Content-Disposition", "Content-Security-Policy"] {
        if response.has(name) {
            let without_field = Prediction::of(&response.without(name), prediction.scenario)?;
            let blocks_showing = is_shown(&without_field) && !is_shown(prediction);
            let blocks_script = without_field.runs_script && !prediction.runs_script;
            if blocks_showing || blocks_script {
                return Ok(Some(name));
            }
        }
    }
    Ok(None)
}
