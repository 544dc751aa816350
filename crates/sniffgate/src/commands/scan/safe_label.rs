//! Finds a label that can be written back to a store, where no guard adds `nosniff` or a sandbox to it.

use http::header;
use sniffgate_engine::{Answer, Profile};
use sniffgate_policy::Witness;

use crate::inspect::{BROWSERS, GuardResult, Prediction, RawField, ResponseSample};

/// No browser shows it, or sniffs it into anything that runs.
const INERT_LABEL: &str = "application/octet-stream";

/// The label that the guard sends, if that alone keeps the file from running script in every browser.
///
/// It is tried on the bytes, since a passive type is not enough: WebKit takes some `text/plain` for HTML.
pub fn safe_label(response: &ResponseSample, guard: &GuardResult, is_mislabelled: bool) -> Answer<String> {
    // The guard leaves a false label that does no harm, but to advise it would repair nothing.
    if is_mislabelled && guard.verdict.witness == Some(Witness::Label) {
        return Ok(INERT_LABEL.to_owned());
    }
    let sent = guard.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let Some(label) = sent else { return Ok(INERT_LABEL.to_owned()) };

    let mut stored = response.clone();
    stored.fields.retain(|field| field.is("content-encoding") || field.is("content-range"));
    stored.fields.push(RawField::new("Content-Type", label));
    for profile in BROWSERS.into_iter().chain([Profile::Whatwg]) {
        if Prediction::of(&stored, profile.into())?.runs_script {
            return Ok(INERT_LABEL.to_owned());
        }
    }
    Ok(label.to_owned())
}
