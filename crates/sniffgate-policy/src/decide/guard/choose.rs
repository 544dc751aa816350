//! Step 1: which type to serve, from the label and the bytes.

use sniffgate_engine::{
    Answer, Computed, Head, Label, Prefix, Profile, Sniffer, Window,
    format::{self, Content, Format},
};

use super::{reason::Reason, witnesses::Witnesses};
use crate::{
    settings::Active,
    types::{Essence, MediaType, OCTET_STREAM, TypeClass},
};

/// The outcome of step 1.
#[derive(Debug)]
pub(super) struct ServedType {
    pub(super) media_type: MediaType,
    pub(super) charset: Option<Essence>,
    pub(super) reason: Reason,
    /// The format that the bytes showed.
    pub(super) format: Option<Format>,
}

impl ServedType {
    fn new(media_type: MediaType, reason: Reason, charset: Option<Essence>) -> Self {
        Self { media_type, charset, reason, format: None }
    }

    fn of_format(format: Format, reason: Reason) -> Self {
        Self { format: Some(format), ..Self::new(MediaType::of_format(format), reason, None) }
    }
}

/// The type, if no bytes could change it.
pub(super) fn from_label_alone(witnesses: &Witnesses) -> Option<ServedType> {
    let class = witnesses.label.class;
    let is_unknown = matches!(class, TypeClass::Unknown | TypeClass::ReadableText) && !witnesses.is_trusted;
    (class.never_waits() || is_unknown).then(|| by_label(witnesses, Reason::LabelStands))
}

/// Whether the label is good enough for a response that shows no bytes.
pub(super) fn is_label_credible(witnesses: &Witnesses) -> bool {
    witnesses.label.format().is_some()
}

pub(super) fn without_evidence(witnesses: &Witnesses) -> ServedType {
    by_label(witnesses, Reason::LabelUnchecked)
}

pub(super) fn from_evidence(witnesses: &Witnesses, prefix: Prefix<'_>) -> Answer<ServedType> {
    let label = &witnesses.label;
    let charset = witnesses.charset.clone();
    if let Some(format) = format::prove(prefix)? {
        let fits = if witnesses.is_trusted { format.is_container() } else { format.fits(&label.essence) };
        let served = ServedType::of_format(format, Reason::Proved);
        return Ok(if fits {
            ServedType { format: Some(format), ..by_label(witnesses, Reason::LabelFits) }
        } else {
            served
        });
    }
    if witnesses.is_apache_default && is_binary(prefix)? {
        return Ok(ServedType::new(MediaType::BINARY, Reason::Binary, None));
    }
    if !label.class.is_vague() {
        return Ok(by_label(witnesses, Reason::LabelStands));
    }
    Ok(match format::describe(prefix)? {
        Content::Suggested(format) => ServedType::of_format(format, Reason::Suggested),
        Content::Markup(_) if witnesses.is_error => {
            ServedType::new(MediaType::PLAIN_TEXT, Reason::Markup, charset)
        }
        Content::Markup(essence) if witnesses.active != Active::Download => {
            ServedType::new(MediaType::known(essence, TypeClass::Active), Reason::Markup, charset)
        }
        Content::Markup(_) => ServedType::new(MediaType::BINARY, Reason::Markup, None),
        Content::Text(shown) => match witnesses.name {
            Some(text) if text != crate::types::TextType::Plain => {
                ServedType::new(MediaType::of_text(text), Reason::NamedText, charset)
            }
            _ => ServedType::new(MediaType::PLAIN_TEXT, Reason::Text, charset.or(shown.map(Essence::from))),
        },
        _ => ServedType::new(MediaType::BINARY, Reason::Binary, None),
    })
}

fn by_label(witnesses: &Witnesses, reason: Reason) -> ServedType {
    let charset = witnesses.charset.clone();
    match witnesses.label.class {
        TypeClass::Vague | TypeClass::ForceDownload => {
            ServedType::new(MediaType::BINARY, Reason::NothingKnown, None)
        }
        TypeClass::Script => ServedType::new(MediaType::PLAIN_TEXT, Reason::Script, charset),
        TypeClass::Multipart if witnesses.boundary.is_none() => {
            ServedType::new(MediaType::BINARY, Reason::Multipart, None)
        }
        _ => ServedType::new(witnesses.label.clone(), reason, charset),
    }
}

/// The standard's text-or-binary rule.
fn is_binary(prefix: Prefix<'_>) -> Answer<bool> {
    let mut head = Head::new();
    head.push("content-type", b"text/plain");
    let verdict =
        Sniffer::new(&Label::read(Profile::Whatwg, &head)).with_window(Window::MAX).sniff(prefix)?;
    Ok(verdict.computed() == Computed::Sniffed(OCTET_STREAM))
}
