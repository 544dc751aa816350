//! The notes that `explain` adds where its answer may surprise, most of them on slips in its input.

use http::HeaderName;
use sniffgate_engine::{Answer, Coding, NeedMore};
use sniffgate_policy::{Action, Policy};

use super::ExplainArgs;
use crate::inspect::{DecodedBody, GuardResult, Prediction, RawField, ResponseSample, Scenario, static_file};

/// The fields that bear on the answer. The others may hold secrets, so their values are never shown.
pub const RELEVANT_FIELDS: [&str; 9] = [
    "Content-Type",
    "X-Content-Type-Options",
    "Content-Disposition",
    "Content-Security-Policy",
    "Content-Encoding",
    "Content-Range",
    "Sniff-Status",
    "X-Accel-Redirect",
    "X-Sendfile",
];

/// How many typing mistakes a name may have, and still be taken for a relevant field's.
const MAX_TYPOS: usize = 3;

/// A response, and the answers about it.
pub struct Subject<'a> {
    pub response: &'a ResponseSample,
    pub args: &'a ExplainArgs,
    pub policy: &'a Policy,
    pub prediction: &'a Prediction,
    pub guard: &'a GuardResult,
}

impl Subject<'_> {
    pub fn notes(&self) -> Answer<Vec<String>> {
        let notes = [
            self.on_response_in_body(),
            self.on_swallowed_field(),
            self.on_field_in_body(),
            self.on_no_break_space(),
            self.on_unused_name()?,
            self.on_wrong_coding()?,
            self.on_proxys_window()?,
            self.on_sniff_status(),
            self.on_delegation(),
        ];
        let on_added_fields = self.args.fields.iter().map(|field| self.on_added_field(field));
        Ok(on_added_fields.chain(notes).flatten().collect())
    }

    /// For a field of `-H` that does not do what it was probably meant to.
    fn on_added_field(&self, field: &RawField) -> Option<String> {
        let value = String::from_utf8_lossy(&field.value).to_ascii_lowercase();
        let Prediction { supplied, no_sniff, scenario, .. } = self.prediction;
        let essence = supplied.as_deref().and_then(|label| label.split(';').next());
        let status = self.response.status;
        let profile = scenario.profile;

        let cause = if field.is("content-type") && !value.is_empty() {
            match essence {
                Some(essence) if value.contains(&essence.to_ascii_lowercase()) => return None,
                Some(essence) => format!("{profile} takes the label {essence} from another line"),
                None => format!("{profile} finds no type/subtype in it"),
            }
        } else if field.is("x-content-type-options") && !no_sniff {
            match &*value {
                "nosniff" => format!("{profile} does not read it here"),
                _ => "its only value is nosniff".to_owned(),
            }
        } else if field.is("content-range") && status != 206 {
            format!("the status is {status}, not 206")
        } else if field.is("content-encoding") && self.response.is_decoded {
            "--decoded says that the coding has been undone".to_owned()
        } else if field.is("content-encoding") && is_unknown_coding(&value) {
            return Some("-H Content-Encoding names no coding that browsers undo.".to_owned());
        } else if RELEVANT_FIELDS.iter().any(|name| field.is(name))
            || (field.is("location") && status / 100 == 3)
        {
            return None;
        } else if let Some(name) = intended_field(&field.name) {
            format!("did you mean {name}?")
        } else if self.args.url().is_some() {
            "it is added to the response, never sent. To send one, pipe curl -iL -H into explain --http -"
                .to_owned()
        } else {
            "this field does not bear on the type".to_owned()
        };
        let stop = if cause.ends_with('?') { "" } else { "." };
        Some(format!("-H {} has no effect: {cause}{stop}", field.name))
    }

    fn on_response_in_body(&self) -> Option<String> {
        let (text, _, _) = encoding_rs::UTF_8.decode(&self.response.body);
        // Before a retry curl saves the error's body, whose end cannot be told unless its length is stated.
        let may_be_retried = self.args.http && self.response.status >= 400 && text.contains("HTTP/");
        if !(may_be_retried || text.trim_start().starts_with("HTTP/")) || self.args.url().is_some() {
            return None;
        }
        let note = if self.args.http {
            "The body holds what looks like another response, but the head before it may be a final one. \
             If you mean the second response, delete the first."
        } else {
            "The input starts like a saved response, but was read as a body: add --http."
        };
        Some(note.to_owned())
    }

    /// An unevenly indented paste has lines that HTTP takes for the rest of the field above them.
    fn on_swallowed_field(&self) -> Option<String> {
        let is_swallowed = |name: &&str| {
            let line_start = format!(" {name}:").to_ascii_lowercase();
            self.response.fields.iter().any(|field| {
                let line = format!("{}:{}", field.name, String::from_utf8_lossy(&field.value));
                line.to_ascii_lowercase().replace('\t', " ").contains(&line_start)
            })
        };
        let name = RELEVANT_FIELDS.into_iter().find(is_swallowed).filter(|_| self.args.http)?;
        Some(format!(
            "{name} does not start its line, so it was not read as a field. If it is one, unindent it."
        ))
    }

    /// A paste may gain empty lines, and the first of them ends the head.
    fn on_field_in_body(&self) -> Option<String> {
        let lines = self.response.body.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let fields = lines.filter(|line| !line.is_empty()).map_while(RawField::parse);
        let name = fields
            .take_while(|field| HeaderName::try_from(&field.name).is_ok())
            .find_map(|field| RELEVANT_FIELDS.into_iter().find(|name| field.is(name)))
            .filter(|_| self.args.http)?;
        Some(format!(
            "{name} comes after an empty line, so it was read as part of the body. \
             If it is a field, delete the empty lines above it."
        ))
    }

    /// Text that is copied from a web page has these, and they look like any other space.
    fn on_no_break_space(&self) -> Option<String> {
        let is_spoilt = |name: &&str| {
            self.response.fields.iter().any(|field| {
                let line = format!("{}:{}", field.name, String::from_utf8_lossy(&field.value));
                field.name.trim().eq_ignore_ascii_case(name) && line.contains('\u{A0}')
            })
        };
        let name = RELEVANT_FIELDS.into_iter().find(is_spoilt).filter(|_| self.args.url().is_none())?;
        Some(format!(
            "{name} has a no-break space, which HTTP does not take for a space. If it was pasted, retype it."
        ))
    }

    /// `scan` reads a file as a static server would send it. Here the name counts only if `--path` gives it.
    fn on_unused_name(&self) -> Answer<Option<String>> {
        let Some(file) = self.args.file().filter(|_| !self.args.http && self.args.path.is_none()) else {
            return Ok(None);
        };
        let mut added = static_file::fields(file);
        added.retain(|field| !self.response.has(&field.name));
        let mut named = ResponseSample { path: static_file::url_path(file), ..self.response.clone() };
        named.fields.extend_from_slice(&added);

        let prediction = Prediction::of(&named, self.prediction.scenario)?;
        let decision = named.decide(self.policy)?;
        if prediction.essence == self.prediction.essence
            && decision.served_type() == self.guard.decision.served_type()
        {
            return Ok(None);
        }
        let flag = |field: &RawField| format!("-H '{}: {}' ", field.name, field.value.escape_ascii());
        Ok(Some(format!(
            "The file's name was not used. On a static server, and in scan, it changes the answer: add {}--path {}",
            added.iter().map(flag).collect::<String>(),
            named.path,
        )))
    }

    fn on_wrong_coding(&self) -> Answer<Option<String>> {
        if self.response.is_decoded || !self.response.has("content-encoding") {
            return Ok(None);
        }
        let decoded = DecodedBody::of(self.response, self.prediction.scenario.profile);
        if decoded.bytes.is_empty() && decoded.may_grow() {
            return Err(NeedMore);
        }
        Ok(decoded.failed_coding().filter(|_| !self.response.body.is_empty()).map(|coding| {
            format!(
                "Content-Encoding names {coding}, but the body is not in that coding. \
                 If it was already decoded, as by curl --compressed, add --decoded."
            )
        }))
    }

    fn on_proxys_window(&self) -> Answer<Option<String>> {
        let scenario = self.prediction.scenario;
        let window = self.policy.window();
        if scenario.window == window {
            return Ok(None);
        }
        let in_proxy = Prediction::of(self.response, Scenario { window, ..scenario })?;
        Ok((in_proxy.essence != self.prediction.essence).then(|| {
            let essence = in_proxy.essence.as_deref().unwrap_or("no type");
            format!(
                "The proxy's window of {window} bytes gives {essence}. This answer took {}.",
                scenario.window
            )
        }))
    }

    fn on_delegation(&self) -> Option<String> {
        let note = "This response names a file for a server in front to send. Such a server drops nosniff and the \
                    sandbox, so the guard shows only what is safe without them, and makes the rest a download.";
        self.guard.decision.is_delegated().then(|| note.to_owned())
    }

    /// For a response that has been through sniffgate, but is not guarded.
    fn on_sniff_status(&self) -> Option<String> {
        let status = self.guard.status.as_ref().filter(|_| !self.guard.is_guarded)?;
        Some(if status.is_from_guard() {
            "Sniff-Status says that a guard handled this response, but the guard's fields are not all there. \
             Something after it, such as a CDN or another layer, may have changed them."
                .to_owned()
        } else if status.action() == Some(Action::Relabel) {
            let label = status.supplied.as_deref().unwrap_or("none");
            format!(
                "Sniff-Status says that sniffgate rewrote the label; the origin's was {label}. It is not guarded."
            )
        } else {
            "Sniff-Status shows that sniffgate saw this response, but in a mode that does not guard."
                .to_owned()
        })
    }
}

fn is_unknown_coding(value: &str) -> bool {
    let mut names = value.split(',').map(str::trim);
    !matches!(value, "" | "identity") && names.all(|name| Coding::named(name.as_bytes()).is_none())
}

/// The relevant field whose name is nearly `given`.
fn intended_field(given: &str) -> Option<&'static str> {
    let given = given.to_ascii_lowercase();
    let typos = |name: &&str| strsim::osa_distance(&given, &name.to_ascii_lowercase());
    RELEVANT_FIELDS.into_iter().min_by_key(typos).filter(|name| typos(name) <= MAX_TYPOS)
}
