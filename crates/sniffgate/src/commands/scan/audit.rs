//! Decides which findings one response gets: script, disagreement among browsers, or a wrong label.

use http::header;
use sniffgate_engine::{
    Answer, Label, NeedMore, Outcome, Profile, Window,
    format::{self, Content, Format},
};

use crate::inspect::{BROWSERS, DecodedBody, GuardResult, Prediction, ResponseSample};

const BINARY: &str = "application/octet-stream";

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

/// Something that `scan` reports about a target.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Finding {
    Script,
    Disagreement,
    Mislabelled,
    Unreadable,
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
        // The guard cannot make a label true, only harmless. Once it has, nothing is left to do.
        let (disagree, actual_type) = if is_guarded(response, &guard) {
            (false, None)
        } else {
            let actual_type = mislabelled(response, label.as_deref(), &guard)?;
            (disagree(&browsers, actual_type.is_some()), actual_type)
        };
        Ok(Self { label, browsers, guard, disagree, actual_type })
    }
}

/// Whether the response already has the type, the `nosniff` and the policy that the guard would give it.
fn is_guarded(response: &ResponseSample, guard: &GuardResult) -> bool {
    let policy = guard.headers.get_all(header::CONTENT_SECURITY_POLICY).iter().next_back();
    let mut own = response.fields.iter().filter(|field| field.is("content-security-policy"));
    policy.is_some_and(|policy| own.any(|field| field.value.starts_with(policy.as_bytes())))
        && guard.decision.served_type() == guard.decision.supplied_type()
        && Label::read(Profile::Whatwg, &response.head()).no_sniff()
}

/// Whether the browsers differ on script or on what the file is. That one of them shows a type which another
/// saves says nothing about the file. Nor, if the label is true, do their names for a picture, a recording
/// or a download.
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
fn mislabelled(
    response: &ResponseSample,
    label: Option<&str>,
    guard: &GuardResult,
) -> Answer<Option<&'static str>> {
    let is_vague = label.is_none_or(|label| label.ends_with("/octet-stream"));
    let named = label.and_then(Format::named);
    if let Some(found) = guard.decision.format().and_then(Format::named) {
        let stays =
            label.is_some_and(|label| guard.decision.served_type() == format::respell(label).or(Some(label)));
        // An archive is saved under any label.
        let loses_nothing = is_vague && !found.is_passive() && found != Format::SVG;
        return Ok((!stays && !loses_nothing).then_some(found.essence()));
    }
    if label == Some("text/plain") && guard.decision.served_type() == Some(BINARY) {
        return Ok(Some(BINARY));
    }
    let is_binary_format = named.is_some_and(|format| format != Format::SVG);
    if guard.decision.skipped().is_some() || !(is_vague || is_binary_format) {
        return Ok(None);
    }
    let decoded = DecodedBody::of(response, Profile::Whatwg);
    Ok(match format::describe(decoded.prefix().within(Window::CLASSIC)) {
        Err(NeedMore) if decoded.may_grow() => return Err(NeedMore),
        Ok(Content::Markup(essence)) => Some(essence),
        Ok(Content::Suggested(found @ Format::SVG)) => Some(found.essence()),
        Ok(Content::Text(Some("utf-8")))
            if named.is_some_and(Format::is_passive) && !decoded.bytes.is_empty() =>
        {
            Some("text/plain")
        }
        _ => None,
    })
}
