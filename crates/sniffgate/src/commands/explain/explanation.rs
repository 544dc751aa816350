//! Gathers all that `explain` says about a response: predictions, the guard's answer, and notes on likely mistakes.

use serde::Serialize;
use sniffgate_engine::{Answer, NeedMore, Outcome, Profile, Window};

use super::ExplainArgs;
use crate::inspect::{DecodedBody, GuardResult, Prediction, ResponseSample, Scenario};

/// All that is said about one response. It serializes as the object of `--json`.
#[derive(Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub prediction: Prediction,
    pub guard: GuardResult,
    /// Every profile's prediction, with `--compare`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compare: Vec<Prediction>,
    pub notes: Vec<String>,
    /// The field without which the page would be shown, or would run script.
    #[serde(skip)]
    pub blocking_field: Option<&'static str>,
}

impl Explanation {
    pub fn of(response: &ResponseSample, args: &ExplainArgs) -> Answer<Self> {
        let ask = |profile| Prediction::of(response, args.scenario(profile));
        let prediction = ask(args.profile)?;
        let compared = if args.compare { Profile::ALL } else { &[] };
        let notes = [
            note_on_missing_http_flag(response, args),
            note_on_wrong_coding(response, args.profile)?,
            note_on_smaller_window(response, &prediction)?,
        ];
        Ok(Self {
            guard: GuardResult::of(response, args.window)?,
            compare: compared.iter().copied().map(ask).collect::<Answer<_>>()?,
            notes: notes.into_iter().flatten().collect(),
            blocking_field: blocking_field(response, &prediction)?,
            prediction,
        })
    }
}

fn note_on_missing_http_flag(response: &ResponseSample, args: &ExplainArgs) -> Option<String> {
    (!args.http && args.url().is_none() && response.body.starts_with(b"HTTP/"))
        .then(|| "The input starts like a saved response, but was read as a body: add --http.".to_owned())
}

fn note_on_wrong_coding(response: &ResponseSample, profile: Profile) -> Answer<Option<String>> {
    if response.is_decoded || !response.fields.iter().any(|field| field.is("content-encoding")) {
        return Ok(None);
    }
    let decoded = DecodedBody::of(response, profile);
    if decoded.bytes.is_empty() && decoded.may_grow() {
        return Err(NeedMore);
    }
    Ok(decoded.failed_coding().filter(|_| !response.body.is_empty()).map(|coding| {
        format!(
            "Content-Encoding names {coding}, but the body is not in that coding. \
             If it was already decoded, as by curl --compressed, add --decoded."
        )
    }))
}

fn note_on_smaller_window(response: &ResponseSample, prediction: &Prediction) -> Answer<Option<String>> {
    let window = prediction.scenario.window;
    if window <= Window::CLASSIC {
        return Ok(None);
    }
    let classic = Prediction::of(response, Scenario { window: Window::CLASSIC, ..prediction.scenario })?;
    Ok((classic.essence != prediction.essence).then(|| {
        let essence = classic.essence.as_deref().unwrap_or("no type");
        format!("A window of 512 bytes, the proxy's default, gives {essence}. This answer took {window}.")
    }))
}

/// The field that keeps the page from being shown or its script from running, found by predicting without it.
fn blocking_field(response: &ResponseSample, prediction: &Prediction) -> Answer<Option<&'static str>> {
    let is_shown = |prediction: &Prediction| prediction.outcome == Some(Outcome::Shown);
    for name in ["Content-Disposition", "Content-Security-Policy"] {
        if response.fields.iter().any(|field| field.is(name)) {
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
