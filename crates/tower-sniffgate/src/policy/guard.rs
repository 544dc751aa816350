//! The guard: choose a type, then treat the response by that type alone.
//!
//! Bytes take part only in the first step, so a wrong guess can cost convenience but never safety.

use http::{HeaderMap, StatusCode};
use sniffgate_engine::{
    Label, MimeType,
    format::{self, Content, Format},
};

use super::{
    Action, Active, Decision, Policy,
    edit::{Edit, Served, Treatment},
    kind::{Essence, Kind, OCTET_STREAM, PLAIN_TEXT},
    passive::PassiveList,
};
use crate::{
    Peeker,
    field::{self, disposition::Disposition},
    peek::{Gap, Question},
};

/// What the origin says of a response, read as today's standard reads it.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    supplied: Option<Essence>,
    kind: Kind,
    /// The one parameter that may survive.
    parameter: Option<Parameter>,
    is_apache_default: bool,
    is_attachment: bool,
}

#[derive(Clone, Debug)]
enum Parameter {
    Charset(Essence),
    /// Only that of a 206 `multipart/byteranges`, ready to be sent.
    Boundary(String),
}

impl Claim {
    pub(super) fn new(
        label: &Label<'_>,
        supplied: Option<(Essence, Kind)>,
        status: StatusCode,
        headers: &HeaderMap,
    ) -> Self {
        let (supplied, kind) = supplied.map_or((None, Kind::Vague), |(essence, kind)| (Some(essence), kind));
        let is_ranges =
            status == StatusCode::PARTIAL_CONTENT && supplied.as_deref() == Some("multipart/byteranges");
        let parameter = if is_ranges { label.mime_type().and_then(boundary) } else { charset(label) };
        let is_attachment = Disposition::read(headers).is_attachment;
        Self { supplied, kind, parameter, is_apache_default: label.is_apache_default(), is_attachment }
    }

    /// What the bytes could change about the type, if anything.
    pub(super) fn question(&self, passive: &PassiveList) -> Option<Question> {
        match self.kind {
            Kind::Vague => Some(Question::Everything),
            Kind::Text if self.is_apache_default => Some(Question::ProofOrBinary),
            Kind::Text | Kind::Format(_) | Kind::Active | Kind::Script => Some(Question::Proof),
            Kind::Unknown if passive.contains(&self.essence(), self.kind) => Some(Question::Proof),
            Kind::Unknown | Kind::Multipart | Kind::Stream { .. } => None,
        }
    }

    pub(super) fn names_a_format(&self) -> bool {
        matches!(self.kind, Kind::Format(_)) || self.essence() == Format::SVG.essence()
    }

    /// The label, spelt as browsers know it.
    fn essence(&self) -> Essence {
        match &self.supplied {
            Some(supplied) => format::respell(supplied).map_or_else(|| supplied.clone(), Essence::from),
            None => OCTET_STREAM.into(),
        }
    }

    fn charset(&self) -> Option<&str> {
        if let Some(Parameter::Charset(charset)) = &self.parameter { Some(charset) } else { None }
    }

    /// Whether the label may stay on bytes that prove `format`.
    fn allows(&self, format: Format) -> bool {
        match self.kind {
            // On the operator's passive list, but unknown to us: it may well be built on this container.
            Kind::Unknown => format.is_container(),
            _ => format.fits(&self.essence()),
        }
    }
}

/// A charset that is a token, which no browser can take for a second type.
fn charset(label: &Label<'_>) -> Option<Parameter> {
    let charset = label.charset().filter(|charset| field::is_token(charset))?;
    Some(Parameter::Charset(match &*charset {
        b"utf-8" => "utf-8".into(),
        other => String::from_utf8_lossy(other).into_owned().into(),
    }))
}

/// A boundary of RFC 2046's characters, less the comma, at which some browsers split the field.
fn boundary(mime_type: &MimeType<'_>) -> Option<Parameter> {
    let bytes = mime_type.parameter("boundary").filter(|bytes| !bytes.is_empty())?;
    let text = str::from_utf8(&bytes).ok()?;
    if field::is_token(&bytes) {
        return Some(Parameter::Boundary(text.to_owned()));
    }
    let is_harmless = text.chars().all(|c| c.is_ascii_alphanumeric() || "'()+_-./:=? ".contains(c));
    is_harmless.then(|| Parameter::Boundary(format!("\"{text}\"")))
}

/// The outcome of the first step.
struct Choice<'a> {
    essence: Essence,
    kind: Kind,
    parameter: Option<(&'static str, &'a str)>,
}

impl<'a> Choice<'a> {
    fn new(essence: impl Into<Essence>, kind: Kind, charset: Option<&'a str>) -> Self {
        Self { essence: essence.into(), kind, parameter: charset.map(|charset| ("charset", charset)) }
    }

    fn binary() -> Self {
        Self::new(OCTET_STREAM, Kind::Vague, None)
    }
}

pub(super) fn decide(decision: &mut Decision, policy: &Policy, claim: &Claim, peeker: &Peeker) {
    let status = peeker.reading.status;
    if status == StatusCode::NOT_MODIFIED {
        return revalidate(decision, policy, claim);
    }
    // Browsers put a page of their own in the place of an error that is an attachment.
    let must_show = status.as_u16() >= 300;
    let content = peeker.evidence.content.found().flatten();

    let mut choice = choose(claim, content, policy.active, must_show);
    let action = match active_action(&choice, policy.active) {
        Some(Action::Text) => {
            choice.essence = PLAIN_TEXT.into();
            // An operator who took plain text off the list wants none of it shown.
            if must_show || policy.passive.contains(PLAIN_TEXT, Kind::Text) {
                Action::Text
            } else {
                Action::Download
            }
        }
        _ if must_show => Action::Sandbox,
        Some(action) => action,
        None if !policy.passive.contains(&choice.essence, choice.kind) => Action::Download,
        None if claim.supplied.as_ref() != Some(&choice.essence) => Action::Relabel,
        None => Action::None,
    };

    decision.action = action;
    decision.format = match content {
        Some(Content::Proved(format) | Content::Suggested(format)) => Some(format),
        _ => None,
    };
    decision.edit = Edit::Guard(Treatment {
        served: Some(Served::new(choice.essence, choice.parameter)),
        sandbox: !matches!(action, Action::None | Action::Relabel),
        attachment: !must_show && (action == Action::Download || claim.is_attachment),
        no_store: must_not_stick(claim, peeker),
    });
}

fn choose(claim: &Claim, content: Option<Content>, active: Active, must_show: bool) -> Choice<'_> {
    let charset = claim.charset();
    match (content, claim.kind) {
        (Some(Content::Proved(format)), _) if !claim.allows(format) => {
            Choice::new(format.essence(), Kind::Format(format), None)
        }
        (Some(Content::Binary), _) => Choice::binary(),
        // The one promotion to an active type: `<img>` shows SVG under no other.
        (Some(Content::Suggested(Format::SVG)), _) => Choice::new(Format::SVG.essence(), Kind::Active, None),
        (Some(Content::Suggested(format)), _) => Choice::new(format.essence(), Kind::Format(format), None),
        (Some(Content::Markup(_)), _) if must_show => Choice::new(PLAIN_TEXT, Kind::Text, charset),
        (Some(Content::Markup(essence)), _) if active != Active::Download => {
            Choice::new(essence, Kind::Active, charset)
        }
        (Some(Content::Text(shown)), _) => Choice::new(PLAIN_TEXT, Kind::Text, charset.or(shown)),
        (_, Kind::Vague) => Choice::binary(),
        // Neither an attachment nor a sandbox stops another page's `<script src>`.
        (_, Kind::Script) => Choice::new(PLAIN_TEXT, Kind::Text, charset),
        (_, Kind::Multipart) => match &claim.parameter {
            Some(Parameter::Boundary(boundary)) => Choice {
                essence: claim.essence(),
                kind: Kind::Multipart,
                parameter: Some(("boundary", boundary)),
            },
            _ => Choice::binary(),
        },
        (_, kind) => Choice::new(claim.essence(), kind, charset),
    }
}

/// What the operator chose for this type, if it is active.
fn active_action(choice: &Choice<'_>, active: Active) -> Option<Action> {
    (choice.kind == Kind::Active).then(|| match active {
        Active::Sandbox => Action::Sandbox,
        Active::Text if choice.essence != Format::SVG.essence() => Action::Text,
        Active::Text | Active::Download => Action::Download,
    })
}

/// A cache merges a 304's fields into the guarded ones that it holds, so they must not be weaker.
fn revalidate(decision: &mut Decision, policy: &Policy, claim: &Claim) {
    let action = active_action(&Choice::new(claim.essence(), claim.kind, None), policy.active);
    decision.action = action.unwrap_or(Action::None);
    decision.edit = Edit::Guard(Treatment {
        served: None,
        sandbox: action.is_some(),
        attachment: action == Some(Action::Download),
        no_store: false,
    });
}

/// Whether the type was chosen without evidence that the next response for this file may well have.
fn must_not_stick(claim: &Claim, peeker: &Peeker) -> bool {
    let is_excerpt = peeker.reading.answers_head || peeker.reading.status == StatusCode::PARTIAL_CONTENT;
    let is_passing = matches!(peeker.gap(), Some(Gap::Timeout | Gap::Error | Gap::OverBudget));
    peeker.evidence.content.is_wanted() && (is_passing || (is_excerpt && claim.kind == Kind::Vague))
}
