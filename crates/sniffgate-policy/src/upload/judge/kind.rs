//! What a type or an extension says of a file's bytes, also where the engine's tables lack it.

use sniffgate_engine::{
    MimeType,
    format::{self, Extension, Format, TextFormat},
};

use crate::types::{MediaType, OCTET_STREAM, TypeClass};

pub(super) const HTML: &str = "text/html";
pub(super) const XHTML: &str = "application/xhtml+xml";
pub(super) const XML: &str = "text/xml";
pub(super) const JAVASCRIPT: &str = "text/javascript";
pub(super) const JSON: &str = "application/json";

/// The bytes that files of a type have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Format(Format),
    Html,
    Xml,
    Script,
    Text,
    Zip,
    Multipart,
    /// A store's or a client's default, which says nothing.
    Vague,
    /// No table says: text, XML or binary data.
    Other,
}

impl Kind {
    /// `essence` is a [usual name](usual_name).
    pub(super) fn of(essence: &str) -> Self {
        let Ok(mime_type) = MimeType::parse(essence.as_bytes()) else { return Self::Vague };
        if let Some(format) = listed_format(essence) {
            return Self::Format(format);
        }
        match MediaType::of(&mime_type).class {
            _ if essence == HTML || essence == XHTML => Self::Html,
            _ if mime_type.is_zip_based() => Self::Zip,
            // Systems label Visio's packages and 3MF by the XML of their main part.
            _ if essence.ends_with(".main+xml") || essence.starts_with("application/vnd.ms-package.") => {
                Self::Zip
            }
            TypeClass::Active => Self::Xml,
            TypeClass::Script => Self::Script,
            TypeClass::Multipart => Self::Multipart,
            class if class.is_vague() => Self::Vague,
            _ if essence.starts_with("text/") || mime_type.is_json() => Self::Text,
            _ if format::is_for_reading(essence) => Self::Text,
            _ => Self::Other,
        }
    }

    /// Whether a browser runs script in a file under such a label. The parts of a multipart response can be pages.
    pub(super) fn runs(self) -> bool {
        matches!(self, Self::Html | Self::Xml | Self::Script | Self::Multipart | Self::Format(Format::SVG))
    }
}

/// One name for all the spellings of a type.
pub(super) fn usual_name(mime_type: &MimeType<'_>) -> String {
    let essence = mime_type.essence();
    let format = Format::named(&essence).map(Format::essence);
    let name = match &*essence {
        _ if mime_type.is_javascript() => JAVASCRIPT,
        "application/xml" => XML,
        "binary/octet-stream" => OCTET_STREAM,
        "application/vnd.ms-visio.drawing.main+xml" => "application/vnd.ms-visio.drawing",
        other => format.or(TextFormat::named(other).map(TextFormat::essence)).unwrap_or(other),
    };
    name.to_owned()
}

/// Whether a name or a label may be all that tells that a file has this type: it is no kind of text that the
/// engine knows, and no [format that bytes must show](listed_format).
pub(super) fn is_unlisted(essence: &str) -> bool {
    let is_family = [HTML, XML, JAVASCRIPT, OCTET_STREAM].contains(&essence);
    !is_family && listed_format(essence).is_none() && TextFormat::named(essence).is_none()
}

/// The format that a type names, if a file's bytes must show it.
pub(super) fn listed_format(essence: &str) -> Option<Format> {
    Format::named(essence).filter(|format| format.can_be_ruled_out())
}

/// Whether the engine or a registry knows the type, so that it is no sender's invention.
pub(super) fn is_registered(essence: &str) -> bool {
    Format::named(essence).is_some() || mime2ext::mime2ext(essence).is_some()
}

/// The engine's entry for an extension, which is in lower case and has no dot.
pub(super) fn listed_extension(extension: &str) -> Option<Extension> {
    Extension::of(format!(".{extension}").as_bytes())
}

/// The label that a server gives to text with this extension, or to any file if text never has it.
pub(super) fn type_of_extension(extension: &str) -> Option<&'static str> {
    let listed = listed_extension(extension)
        .and_then(|listed| listed.text().map(TextFormat::essence).or(listed.format().map(Format::essence)));
    match extension {
        // To the engine these are source code like any other.
        "js" | "mjs" | "cjs" => Some(JAVASCRIPT),
        _ => listed.or_else(|| mime_guess::from_ext(extension).first_raw()),
    }
}

/// Whether every web server that knows the extension takes such a file for text.
pub(super) fn is_served_as_text(extension: &str) -> bool {
    let runs_somewhere = mime_guess::from_ext(extension).iter_raw().any(|label| Kind::of(label).runs());
    // The table that Node's servers and MinIO use takes Rust for a kind of XML.
    !runs_somewhere
        && extension != "rs"
        && type_of_extension(extension).is_some_and(|label| Kind::of(label) == Kind::Text)
}

/// Whether files of an [unlisted](is_unlisted) type have this extension.
pub(super) fn has_extension(essence: &str, extension: &str) -> bool {
    // A type that no registry knows mostly ends in its extension, as `image/x-gimp-gbr` does.
    let last_word = essence.split('+').next().and_then(|name| name.rsplit(['/', '-', '.']).next());
    let format = Format::named(essence);
    let is_this_type = |known: &str| {
        known.eq_ignore_ascii_case(essence) || (format.is_some() && Format::named(known) == format)
    };
    format.is_some_and(|format| format.extensions().any(|own| own == extension))
        || mime2ext::mime2ext(essence).or(last_word) == Some(extension)
        || mime_guess::from_ext(extension).iter_raw().any(is_this_type)
}

pub(super) fn top_level(essence: &str) -> &str {
    essence.split('/').next().unwrap_or_default()
}
