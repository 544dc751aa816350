use serde::Serialize;
use sniffgate_engine::{Answer, NeedMore, Outcome, Profile, Window};

use super::Options;
use crate::inspect::{Decoded, Guarded, Opinion, Question, Response};

/// All that is said about one response. It serializes as the object of `--json`.
#[derive(Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub opinion: Opinion,
    pub guard: Guarded,
    /// Every profile's opinion, with `--compare`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compare: Vec<Opinion>,
    pub notes: Vec<String>,
    /// The field without which the page would be shown, or would run script.
    #[serde(skip)]
    pub hindrance: Option<&'static str>,
}

impl Explanation {
    pub fn of(response: &Response, options: &Options) -> Answer<Self> {
        let ask = |profile| Opinion::of(response, options.question(profile));
        let opinion = ask(options.profile)?;
        let compared = if options.compare { Profile::ALL } else { &[] };
        let notes = [
            forgotten_flag(response, options),
            missing_coding(response, options.profile)?,
            other_window(response, &opinion)?,
        ];
        Ok(Self {
            guard: Guarded::of(response, options.window)?,
            compare: compared.iter().copied().map(ask).collect::<Answer<_>>()?,
            notes: notes.into_iter().flatten().collect(),
            hindrance: hindrance(response, &opinion)?,
            opinion,
        })
    }
}

fn forgotten_flag(response: &Response, options: &Options) -> Option<String> {
    (!options.http && options.url().is_none() && response.body.starts_with(b"HTTP/"))
        .then(|| "The input starts like a saved response, but was read as a body: add --http.".to_owned())
}

fn missing_coding(response: &Response, profile: Profile) -> Answer<Option<String>> {
    if response.is_decoded || !response.fields.iter().any(|field| field.is("content-encoding")) {
        return Ok(None);
    }
    let decoded = Decoded::of(response, profile);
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

fn other_window(response: &Response, opinion: &Opinion) -> Answer<Option<String>> {
    let window = opinion.question.window;
    if window <= Window::CLASSIC {
        return Ok(None);
    }
    let classic = Opinion::of(response, Question { window: Window::CLASSIC, ..opinion.question })?;
    Ok((classic.essence != opinion.essence).then(|| {
        let essence = classic.essence.as_deref().unwrap_or("no type");
        format!("A window of 512 bytes, the proxy's default, gives {essence}. This answer took {window}.")
    }))
}

/// Asks again without each field that can keep a page from being shown or its script from running.
fn hindrance(response: &Response, opinion: &Opinion) -> Answer<Option<&'static str>> {
    let is_shown = |opinion: &Opinion| opinion.outcome == Some(Outcome::Shown);
    for name in ["Content-Disposition", "Content-Security-Policy"] {
        if response.fields.iter().any(|field| field.is(name)) {
            let freed = Opinion::of(&response.without(name), opinion.question)?;
            if (is_shown(&freed), freed.runs_script) > (is_shown(opinion), opinion.runs_script) {
                return Ok(Some(name));
            }
        }
    }
    Ok(None)
}
