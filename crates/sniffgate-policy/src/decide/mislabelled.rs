//! Whether a label is false, for audits. The guard itself only needs a label to be harmless.

use sniffgate_engine::{
    Answer, MimeType, Prefix,
    format::{self, Content, Family, Format},
};

use super::guard::{GuardDecision, Witness};
use crate::types::{MediaType, OCTET_STREAM, PLAIN_TEXT};

/// The type that a supplied essence stands for. No label is as vague as `application/octet-stream`.
pub(super) fn supplied_type(essence: Option<&str>) -> MediaType {
    let mime_type = essence.and_then(|essence| MimeType::parse(essence.as_bytes()).ok());
    mime_type.map_or(MediaType::BINARY, |mime_type| MediaType::of(&mime_type).respelt())
}

/// What the bytes are, if that contradicts the `supplied` essence, or if a vague one hides it.
pub(super) fn true_type(
    supplied: Option<&str>,
    guard: &GuardDecision,
    prefix: Prefix<'_>,
) -> Answer<Option<&'static str>> {
    let label = supplied_type(supplied);
    let is_vague = label.class.is_vague();
    let is_overruled = guard.reason.is_some_and(|reason| reason.witness() != Witness::Label);
    if let Some(found) = guard.format {
        // An archive is saved under any label. So is a program, but then a visitor goes by its name alone.
        let passes_for_media =
            found.family() == Family::Program && guard.named_format.is_some_and(Format::is_passive);
        let loses_nothing = is_vague && !found.is_passive() && found != Format::SVG && !passes_for_media;
        // Under the label of its container, a file is mislabelled only if it is known to be something narrower.
        let content = if found.fits(&label.essence) {
            guard.served_type().and_then(Format::named)
        } else {
            Some(found)
        };
        let content = content.filter(|content| Some(*content) != label.format());
        return Ok(content.filter(|_| is_overruled && !loses_nothing).map(Format::essence));
    }
    if label == MediaType::PLAIN_TEXT && guard.served_type() == Some(OCTET_STREAM) {
        return Ok(Some(OCTET_STREAM));
    }
    let binary_format = label.format().filter(|format| !is_written_as_text(*format));
    if !guard.has_evidence || !(is_vague || binary_format.is_some()) {
        return Ok(None);
    }
    let is_media = binary_format.is_some_and(Format::is_passive);
    // Every picture that browsers show has a signature. A recording or a PDF may start with junk.
    let needs_signature = is_media && binary_format.is_some_and(|format| format.family() == Family::Image);
    Ok(match format::describe(prefix)? {
        // The name says that this is text which only opens like markup, as a README may.
        Content::Markup(_)
            if is_vague && guard.reason.is_some_and(|it| it.witness() == Witness::BytesAndName) =>
        {
            None
        }
        Content::Markup(essence) => Some(essence),
        Content::Suggested(Format::SVG) if !is_vague => Some(Format::SVG.essence()),
        _ if prefix.bytes().is_empty() => None,
        Content::Text(charset) if needs_signature || (is_media && charset == Some("utf-8")) => {
            Some(PLAIN_TEXT)
        }
        Content::Suggested(format) if needs_signature => Some(format.essence()),
        Content::Binary if needs_signature => Some(OCTET_STREAM),
        _ => None,
    })
}

fn is_written_as_text(format: Format) -> bool {
    format == Format::SVG || format.essence().ends_with("mpegurl")
}
