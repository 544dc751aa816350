//! Chooses the labels that make a file right and harmless in a store, where no guard adds `nosniff` or a sandbox.
//!
//! They are the guard's, but for these cases:
//!
//! | The file | Gets | Because |
//! |---|---|---|
//! | would run script under the guard's type | `application/octet-stream`, as an attachment | nothing sandboxes it |
//! | is SVG | its own type, as an attachment | `<img>` shows it under no other, and ignores the disposition |
//! | has a false label that the guard leaves | `application/octet-stream`, as an attachment | to keep it repairs nothing |
//! | may be JavaScript, under a label that `<script src>` refuses | that label, as an attachment | a true one would let it run |

use http::header;
use sniffgate_engine::{Answer, Outcome, Profile, Window, format::Format};
use sniffgate_policy::{Action, Policy, Witness};

use super::labels::{Labels, Text};
use crate::inspect::{BROWSERS, GuardResult, Prediction, RawField, ResponseSample};

/// No browser shows it, or sniffs it into anything that runs.
const INERT_LABEL: &str = "application/octet-stream";

pub struct Remedy {
    /// What `--fix` stores.
    pub labels: Labels,
    /// For those who store only a `Content-Type`: one under which the file runs no script when it is opened.
    pub safe_label: String,
}

impl Remedy {
    /// `guard` is what `policy` does with `response`.
    pub fn of(
        response: &ResponseSample,
        guard: &GuardResult,
        policy: &Policy,
        is_mislabelled: bool,
    ) -> Answer<Self> {
        let decision = &guard.decision;
        let sent = guard.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let sent = sent.filter(|_| !(is_mislabelled && guard.verdict.witness == Some(Witness::Label)));
        let safe_label = match sent {
            Some(label) if !runs_script(response, label)? => label,
            _ => INERT_LABEL,
        };
        let mut label = match sent {
            Some(label) if decision.served_type() == Some(Format::SVG.essence()) => label,
            _ => safe_label,
        };
        if let Some(stored) = decision.supplied_type()
            && is_refused_as_script(stored)
            && !is_refused_as_script(label)
            && !stored.ends_with("+xml")
            && decision.format().is_none()
            && may_be_script(response.evidence(Window::MAX).prefix().bytes())
        {
            label = stored;
        }

        let labels =
            Labels { content_type: Some(label.as_bytes().into()), ..Labels::of(&response.headers()) };
        let is_shown = sent == Some(label) && matches!(decision.action(), Action::None | Action::Relabel);
        let labels = if is_shown { labels } else { as_attachment(labels, response, policy)? };
        Ok(Self { labels, safe_label: safe_label.to_owned() })
    }

    /// Whether `response` is an attachment with this very type, so that there is nothing left to do.
    pub fn is_download_as_in(&self, response: &ResponseSample) -> Answer<bool> {
        let stored = Labels::of(&response.headers());
        Ok(stored == self.labels && is_attachment(stored.content_disposition)?)
    }
}

/// `labels` with a disposition that every browser obeys, and the file name that they have.
pub fn as_attachment(labels: Labels, response: &ResponseSample, policy: &Policy) -> Answer<Labels> {
    if is_attachment(labels.content_disposition.clone())? {
        return Ok(labels);
    }
    // The guard merges the lines into one that is well formed.
    let mut asking = labels.put_on(response);
    asking.fields.push(RawField::new("Content-Disposition", "attachment"));
    let merged = Labels::of(&GuardResult::of(&asking, policy)?.headers).content_disposition;
    let is_obeyed = is_attachment(merged.clone())?;
    Ok(Labels {
        content_disposition: if is_obeyed { merged } else { Some(b"attachment"[..].into()) },
        ..labels
    })
}

/// Whether every browser would save even a page that had this disposition.
fn is_attachment(content_disposition: Option<Text>) -> Answer<bool> {
    let labels = Labels { content_type: Some(b"text/html"[..].into()), content_disposition };
    let page = labels.put_on(&ResponseSample { body: b"<html>".to_vec(), ..ResponseSample::default() });
    Ok(predictions(&page)?.iter().all(|browser| browser.outcome == Some(Outcome::Saved)))
}

/// It is tried on the bytes, since a passive type is not enough: WebKit takes some `text/plain` for HTML.
fn runs_script(response: &ResponseSample, label: &str) -> Answer<bool> {
    let labels = Labels { content_type: Some(label.as_bytes().into()), content_disposition: None };
    Ok(predictions(&labels.put_on(response))?.iter().any(|browser| browser.runs_script))
}

fn predictions(response: &ResponseSample) -> Answer<Vec<Prediction>> {
    let profiles = BROWSERS.into_iter().chain([Profile::Whatwg]);
    profiles.map(|profile| Prediction::of(response, profile.into())).collect()
}

/// Without `nosniff`, the Fetch standard keeps only these from running by `<script src>`.
fn is_refused_as_script(label: &str) -> bool {
    ["image/", "audio/", "video/", "text/csv"].iter().any(|start| label.starts_with(start))
}

/// False only if the bytes are sure to be a syntax error: they open with a tag, or have a control byte before
/// any comment or string could have begun.
fn may_be_script(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    match text {
        [b'<', rest @ ..] => b"!--".starts_with(rest) || rest.starts_with(b"!--"),
        // In UTF-16, any byte may be half of a letter.
        [0xFE, 0xFF, ..] | [0xFF, 0xFE, ..] => true,
        _ => {
            let mut code = text.iter().take_while(|byte| !b"/'\"`<>#".contains(byte));
            !code.any(|byte| matches!(byte, 0x01..=0x08 | 0x0E..=0x1F))
        }
    }
}
