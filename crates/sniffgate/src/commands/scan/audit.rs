//! Decides which findings one response gets: script, disagreement among browsers, or a wrong label.

use sniffgate_engine::{Answer, NeedMore, Outcome, Profile, format::Format, named_enum};

use crate::inspect::{BROWSERS, GuardResult, Prediction, ResponseSample};

/// One target, and its audit or the reason that it has none.
pub struct ScanEntry {
    pub source: String,
    pub audit: Result<Audit, String>,
}

/// What the browsers and the guard make of one response.
pub struct Audit {
    /// The label's essence, as today's standard reads it.
    pub label: Option<String>,
    pub browsers: Vec<Prediction>,
    pub guard: GuardResult,
    pub disagree: bool,
    /// What the bytes are, if the label says otherwise.
    pub actual_type: Option<&'static str>,
}

named_enum! {
    /// Something that `scan` reports about a target.
    pub enum Finding {
        Script = "script",
        Disagreement = "disagreement",
        Mislabelled = "mislabelled",
        Unreadable = "unreadable",
    }
}

impl ScanEntry {
    pub fn findings(&self) -> Vec<Finding> {
        let Ok(audit) = &self.audit else { return vec![Finding::Unreadable] };
        let findings = [
            audit.browsers.iter().any(|browser| browser.runs_script).then_some(Finding::Script),
            audit.disagree.then_some(Finding::Disagreement),
            audit.actual_type.map(|_| Finding::Mislabelled),
        ];
        findings.into_iter().flatten().collect()
    }
}

impl Audit {
    pub fn of(response: &ResponseSample) -> Answer<Self> {
        let guard = GuardResult::of(response, None)?;
        let ask = |&profile: &Profile| Prediction::of(response, profile.into());
        let browsers: Vec<_> = BROWSERS.iter().map(ask).collect::<Answer<_>>()?;
        let label = guard.decision.supplied_type().map(str::to_owned);
        // A guard has made this response harmless already, so a wrong label is nothing to act on.
        let (disagree, actual_type) = if guard.decision.is_applied_to(&response.headers()) {
            (false, None)
        } else {
            let actual_type = actual_type(response, &guard)?;
            (disagree(&browsers, actual_type.is_some()), actual_type)
        };
        Ok(Self { label, browsers, guard, disagree, actual_type })
    }
}

/// Whether the browsers differ on script or on what the file is. Two differences do not count: one browser
/// shows a type that another saves; or, under a true label, they name a picture, recording or download differently.
fn disagree(browsers: &[Prediction], is_mislabelled: bool) -> bool {
    let are_all_saved = browsers.iter().all(|browser| browser.outcome == Some(Outcome::Saved));
    let view = |browser: &Prediction| {
        let essence = browser.essence.as_deref().unwrap_or_default();
        let kind = match essence.split_once('/') {
            _ if is_mislabelled => Format::named(essence).map_or(essence, |format| format.essence()),
            _ if are_all_saved => "download",
            Some(("image", _)) => "picture",
            Some(("audio" | "video", _) | ("application", "ogg" | "vnd.apple.mpegurl")) => "recording",
            _ => essence,
        };
        (browser.runs_script, kind.to_owned())
    };
    browsers.windows(2).any(|pair| view(&pair[0]) != view(&pair[1]))
}

/// What the bytes are, if that contradicts the label, or if a vague label hides it.
fn actual_type(response: &ResponseSample, guard: &GuardResult) -> Answer<Option<&'static str>> {
    let evidence = response.evidence(guard.window);
    match guard.decision.mislabelled_as(evidence.prefix()) {
        // The bytes that could tell will never come.
        Err(NeedMore) if !evidence.wants_bytes() => Ok(None),
        answer => answer,
    }
}
