//! The JSON that the page shows for one file: what browsers do with it, with and without the guard, and why.

mod appearance;

use http::HeaderMap;
use serde_json::{Value, json};
use sniffgate_engine::{Answer, Outcome, Profile, Window};
use sniffgate_policy::{Mode, Policy};

use self::appearance::Appearance;
use super::store::StoredFile;
use crate::inspect::{BROWSERS, BodyEnd, GuardResult, Prediction, RawField, ResponseSample, count};

/// The report on `file`, as the host sends it for the path and query `target`, with `headers`.
pub fn for_file(file: &StoredFile, target: &str, headers: &HeaderMap) -> Answer<Value> {
    // The host uses no content coding, so nobody reads past the largest window.
    let start = &file.body[..file.body.len().min(Window::MAX.get())];
    let origin = ResponseSample {
        fields: fields(headers),
        path: target.to_owned(),
        body: start.to_vec(),
        end: if start.len() == file.body.len() { BodyEnd::Whole } else { BodyEnd::Open },
        ..ResponseSample::default()
    };
    let policy = Policy::new(Mode::Guard);
    let guarded = GuardResult::of(&origin, &policy)?;
    let reasons =
        BROWSERS.into_iter().chain([Profile::Whatwg]).map(|profile| profile_reason(&origin, profile));
    Ok(json!({
        "size": file.body.len(),
        "start": start,
        "action": guarded.decision.action().name(),
        "origin": headers_and_outcomes(&origin)?,
        "guard": headers_and_outcomes(&ResponseSample { fields: fields(&guarded.headers), ..origin.clone() })?,
        "readings": reasons.chain([Ok(guard_reason(&origin, &guarded, &policy))]).collect::<Answer<Value>>()?,
    }))
}

fn fields(headers: &HeaderMap) -> Vec<RawField> {
    headers.iter().map(|(name, value)| RawField::new(name.as_str(), value.as_bytes())).collect()
}

/// A response's headers, and what each browser does with it.
fn headers_and_outcomes(response: &ResponseSample) -> Answer<Value> {
    let line = |field: &RawField| format!("{}: {}", field.name, String::from_utf8_lossy(&field.value));
    let browsers = BROWSERS.into_iter().map(|profile| {
        let prediction = Prediction::of(response, profile.into())?;
        Ok(json!({
            "name": profile.name(),
            "outcome": prediction.outcome.unwrap_or(Outcome::Error).name(),
            "type": prediction.essence.as_deref().map(as_typed),
            "runs_script": prediction.runs_script,
            "appearance": Appearance::of(response, &prediction)?.name(),
        }))
    });
    Ok(json!({
        "headers": response.fields.iter().map(line).collect::<Value>(),
        "browsers": browsers.collect::<Answer<Value>>()?,
    }))
}

/// A browser makes one character of each byte in a label, and the page's user typed those bytes as UTF-8.
fn as_typed(essence: &str) -> String {
    let bytes: Result<Vec<u8>, _> = essence.chars().map(u8::try_from).collect();
    bytes.map_or_else(|_| essence.to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// How one profile comes to its type.
fn profile_reason(response: &ResponseSample, profile: Profile) -> Answer<Value> {
    let prediction = Prediction::of(response, profile.into())?;
    // The first step that applies selects the rule. If the rule then finds nothing, that is why it ends as it does.
    let of_rule = prediction.steps.iter().skip_while(|step| !step.applied());
    let has_match =
        of_rule.clone().any(|step| step.bytes().is_some_and(|bytes| bytes.len() < prediction.bytes.len()));
    let told = of_rule.filter(|step| step.applied() || !has_match);
    let mut steps: Vec<_> = told.map(ToString::to_string).collect();
    if let Some(essence) = prediction.essence.as_ref().filter(|_| prediction.essence != prediction.sniffed) {
        steps.push(format!("but in the end the browser takes it for {}", as_typed(essence)));
    }
    Ok(
        json!({ "name": profile.name(), "reason": steps.join("; ") + ".", "bytes": prediction.deciding_bytes() }),
    )
}

/// The guard's deciding bytes are the shortest start of the body that gets an answer from it.
fn guard_reason(response: &ResponseSample, guarded: &GuardResult, policy: &Policy) -> Value {
    // Annotations may take more bytes than the choice of a type does.
    let policy = policy.to_builder().annotate(false).build();
    let is_too_short = |&length: &usize| {
        let body = response.body[..length].to_vec();
        ResponseSample { body, end: BodyEnd::Open, ..response.clone() }.decide(&policy).is_err()
    };
    let lengths: Vec<usize> = (0..response.body.len()).collect();
    let needed = lengths.partition_point(is_too_short);
    let rule = guarded.verdict.reason.map(|reason| format!("; {reason}")).unwrap_or_default();
    let reason = format!("it reads {}{rule}; so it {}.", count(needed, "byte"), guarded.summary());
    json!({ "name": "guard", "reason": reason, "bytes": 0..needed })
}
