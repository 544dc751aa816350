//! The classes into which the policy sorts labels.

use std::borrow::Cow;

use http::{HeaderMap, header};
use sniffgate_engine::{
    MimeType,
    format::{self, Extension, Format, TextFormat},
};

use super::{Essence, OCTET_STREAM, PLAIN_TEXT};

/// What kind of file a type stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeClass {
    /// Any file: a store's or a client's default, or one of the standard's unknown types.
    Vague,
    /// As vague, and meant to make browsers save the file.
    ForceDownload,
    /// Plain text, CSV, JSON, CSS or WebVTT.
    PassiveText,
    /// Text for people to read: Markdown, diffs, logs, configuration, subtitles, source code.
    ReadableText,
    /// A format in the engine's table that bytes can rule out, other than SVG.
    Format(Format),
    /// HTML or XML, SVG included.
    Active,
    /// JavaScript.
    Script,
    Multipart,
    /// A live stream, whose head never waits for bytes.
    Stream {
        is_passive: bool,
    },
    /// Any other type. Bytes seldom show that such a label is wrong.
    Unknown,
}

/// An essence and its class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MediaType {
    pub(crate) essence: Essence,
    pub(crate) class: TypeClass,
}

/// A `match` that also gives the matching literal, so that a listed essence needs no allocation.
macro_rules! table {
    ($essence:expr; $($($name:literal)|+ => $class:expr,)+) => {
        match $essence {
            $($($name => Some(MediaType::known($name, $class)),)+)+
            _ => None,
        }
    };
}

fn listed(essence: &str) -> Option<MediaType> {
    use TypeClass::*;
    table! { essence;
        "text/plain" | "text/csv" | "text/css" | "text/vtt" | "application/json" => PassiveText,
        "application/ld+json" | "application/geo+json" | "application/manifest+json" => PassiveText,
        "application/problem+json" | "application/hal+json" | "application/vnd.api+json" => PassiveText,
        "application/activity+json" | "application/feed+json" => PassiveText,
        "text/html" | "text/xml" | "text/xsl" | "application/xml" | "image/svg+xml" => Active,
        "text/javascript" | "application/javascript" => Script,

        "application/octet-stream" | "binary/octet-stream" | "octet/stream" | "b2/x-auto" => Vague,
        "application/x-www-form-urlencoded" | "multipart/form-data" => Vague,

        "text/event-stream" => Stream { is_passive: true },
        "application/x-ndjson" | "application/ndjson" | "application/jsonl" => Stream { is_passive: false },
    }
}

/// The class of a label whose subtype says nothing about the file, whichever type it is put behind.
#[rustfmt::skip]
fn empty_subtype(essence: &str) -> Option<TypeClass> {
    let (_, subtype) = essence.split_once('/')?;
    match subtype.strip_prefix("x-").unwrap_or(subtype) {
        "*" | "unknown" | "unknown-content-type" | "undefined" | "null" | "none" | "empty" | "zerosize"
        | "binary" | "data" | "file" | "stream" | "www-form-urlencoded" | "www-urlencoded" | "form-data"
        | "octet" | "octet-stream" | "octetstream" | "octet_stream" | "octet-binary" | "octet-string"
        | "octet-steam" | "octec-stream" | "octect-stream" | "octed-stream" | "ocet-stream" | "oct-stream"
        => Some(TypeClass::Vague),
        "download" | "force-download" | "force_download" | "forcedownload" | "forced-download" | "file-download"
        | "attachment" | "save" | "save-as" | "file-to-save"
        => Some(TypeClass::ForceDownload),
        _ => None,
    }
}

/// The usual name of the passive text type that `essence` names, by any spelling.
fn passive_text_named(essence: &str) -> Option<&'static str> {
    let usual = TextFormat::named(essence)?.essence();
    listed(usual).is_some_and(|listed| listed.class == TypeClass::PassiveText).then_some(usual)
}

impl MediaType {
    pub(crate) const BINARY: Self = Self::known(OCTET_STREAM, TypeClass::Vague);
    pub(crate) const PLAIN_TEXT: Self = Self::known(PLAIN_TEXT, TypeClass::PassiveText);

    pub(crate) const fn known(essence: &'static str, class: TypeClass) -> Self {
        Self { essence: Cow::Borrowed(essence), class }
    }

    /// A label, as it was spelt.
    pub(crate) fn of(mime_type: &MimeType<'_>) -> Self {
        let essence = mime_type.essence();
        if let Some(listed) = listed(&essence) {
            return listed;
        }
        let class = match Format::named(&essence) {
            _ if mime_type.is_xml() => TypeClass::Active,
            // Its usual name needs no second look-up below, which saves 100 instructions.
            Some(format) if format.essence() == essence => return Self::of_format(format),
            Some(format) => Self::of_format(format).class,
            None if mime_type.is_javascript() => TypeClass::Script,
            None if essence.starts_with("multipart/") => TypeClass::Multipart,
            None if essence.starts_with("application/grpc") => TypeClass::Stream { is_passive: false },
            None if passive_text_named(&essence).is_some() => TypeClass::PassiveText,
            None => match empty_subtype(&essence) {
                Some(class) => class,
                None if format::is_for_reading(&essence) => TypeClass::ReadableText,
                None => TypeClass::Unknown,
            },
        };
        match format::respell(&essence) {
            Some(name) if name == essence => Self::known(name, class),
            _ => Self { essence: printable(essence).into(), class },
        }
    }

    /// The type that a format is served under.
    pub(crate) fn of_format(format: Format) -> Self {
        let class = match format.essence() {
            "text/vtt" => TypeClass::PassiveText,
            essence if essence.ends_with("+xml") => TypeClass::Active,
            _ if format.can_be_ruled_out() => TypeClass::Format(format),
            // GeoJSON and its like.
            _ if format.is_passive() => TypeClass::PassiveText,
            _ => TypeClass::Unknown,
        };
        Self::known(format.essence(), class)
    }

    /// The type that a kind of text is served under.
    pub(crate) fn of_text(text: TextFormat) -> Self {
        if text.is_for_reading() {
            return Self::PLAIN_TEXT;
        }
        listed(text.essence()).unwrap_or(Self::known(text.essence(), TypeClass::Unknown))
    }

    /// The type that a name stands for. Of the two meanings of `.ts`, it is video, and of those of `.mod`, text.
    pub(crate) fn of_name(name: Extension) -> Option<Self> {
        let format = name.format().filter(|format| format.can_be_ruled_out() || format.is_passive());
        format.map(Self::of_format).or_else(|| name.text().map(Self::of_text))
    }

    /// The same type under a name that browsers know: `image/jpeg` for `image/jpg`.
    pub(crate) fn respelt(&self) -> Self {
        // An essence that is not allocated came from a table of good spellings.
        let Cow::Owned(essence) = &self.essence else { return self.clone() };
        let usual = format::respell(essence).or_else(|| passive_text_named(essence));
        usual.map_or_else(|| self.clone(), |usual| Self::known(usual, self.class))
    }

    /// The format that the type names, if it is in the engine's table.
    pub(crate) fn format(&self) -> Option<Format> {
        match self.class {
            TypeClass::Format(format) => Some(format),
            _ => self.is_svg().then_some(Format::SVG),
        }
    }

    /// Whether the type says that the file is not text: it names a format, or some picture, sound or video.
    pub(crate) fn denies_text(&self) -> bool {
        match self.class {
            TypeClass::Format(_) => true,
            TypeClass::Unknown => {
                matches!(self.essence.split_once('/'), Some(("image" | "audio" | "video", _)))
            }
            _ => false,
        }
    }

    /// Whether the type names a format that is no markup, such as a picture's, a video's or an archive's.
    pub(crate) fn is_binary_format(&self) -> bool {
        matches!(self.class, TypeClass::Format(_))
    }

    pub(crate) fn is_svg(&self) -> bool {
        self.essence == Format::SVG.essence()
    }
}

impl TypeClass {
    pub(crate) fn is_vague(self) -> bool {
        matches!(self, Self::Vague | Self::ForceDownload)
    }

    /// Whether the type is on the passive list before any operator has changed it.
    pub(crate) fn is_passive_by_default(self) -> bool {
        match self {
            Self::PassiveText => true,
            Self::Format(format) => format.is_passive(),
            Self::Stream { is_passive } => is_passive,
            Self::Vague
            | Self::ForceDownload
            | Self::ReadableText
            | Self::Active
            | Self::Script
            | Self::Multipart
            | Self::Unknown => false,
        }
    }

    /// Whether the response is never held back for its bytes, because they may be long in coming: an event stream,
    /// gRPC, NDJSON, or any multipart type but `multipart/form-data`.
    pub(crate) fn never_waits(self) -> bool {
        matches!(self, Self::Multipart | Self::Stream { .. })
    }
}

/// Whether a response is labelled as server-sent events, which may rightly stay silent for long.
pub fn is_event_stream(headers: &HeaderMap) -> bool {
    let label = headers.get(header::CONTENT_TYPE).map_or(&[][..], |label| label.as_bytes());
    let essence = label.split(|&byte| byte == b';').next().unwrap_or(label);
    essence.trim_ascii().eq_ignore_ascii_case(b"text/event-stream")
}

/// The 2014 edition and some browsers let any byte into an essence. Those bytes are percent-encoded.
fn printable(essence: Cow<'_, str>) -> String {
    if essence.bytes().all(|byte| byte.is_ascii_graphic()) {
        return essence.into_owned();
    }
    let escape =
        |c: char| if c.is_ascii_graphic() { c.to_string() } else { format!("%{:02x}", u32::from(c)) };
    essence.chars().map(escape).collect()
}
