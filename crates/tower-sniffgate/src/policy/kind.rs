//! What a label's essence says about a file.

use std::borrow::Cow;

use sniffgate_engine::{
    MimeType,
    format::{self, Format},
};

/// A `type/subtype` in lower case and printable ASCII. The usual ones are not allocated.
pub(crate) type Essence = Cow<'static, str>;

pub(super) const OCTET_STREAM: &str = "application/octet-stream";
pub(super) const PLAIN_TEXT: &str = "text/plain";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Nothing: somebody's default, or one of the standard's unknown types.
    Vague,
    /// Passive text.
    Text,
    /// A format in the engine's table, other than SVG.
    Format(Format),
    /// HTML or XML.
    Active,
    Script,
    Multipart,
    /// A live stream, whose head never waits for bytes.
    Stream {
        is_passive: bool,
    },
    Unknown,
}

/// The rows that are looked up by name. A `match` finds them faster than a search would.
macro_rules! listed {
    ($essence:expr; $($($name:literal)|+ => $kind:expr,)+) => {
        match $essence {
            $($($name => Some(($name, $kind)),)+)+
            _ => None,
        }
    };
}

fn listed(essence: &str) -> Option<(&'static str, Kind)> {
    listed! { essence;
        "text/plain" | "text/csv" | "text/css" | "text/vtt" | "application/json" => Kind::Text,
        "text/html" | "text/xml" | "text/xsl" | "application/xml" | "image/svg+xml" => Kind::Active,
        "text/javascript" | "application/javascript" => Kind::Script,
        "unknown/unknown" | "application/unknown" | "application/x-unknown" => Kind::Vague,
        "application/x-unknown-content-type" | "content/unknown" | "www/unknown" => Kind::Vague,
        "application/octet-stream" | "binary/octet-stream" | "application/x-octet-stream" => Kind::Vague,
        "application/octetstream" | "application/octet_stream" | "application/octet" => Kind::Vague,
        "application/binary" | "application/x-binary" | "binary/data" => Kind::Vague,
        "application/x-www-form-urlencoded" => Kind::Vague,
        "text/event-stream" => Kind::Stream { is_passive: true },
        "application/x-ndjson" | "application/ndjson" | "application/jsonl" => Kind::Stream { is_passive: false },
    }
}

impl Kind {
    /// The essence of a parsed type, and its kind.
    pub(super) fn of(mime_type: &MimeType<'_>) -> (Essence, Self) {
        let essence = mime_type.essence();
        if let Some((essence, kind)) = listed(&essence) {
            return (essence.into(), kind);
        }
        let kind = match Format::named(&essence) {
            _ if mime_type.is_xml() => Self::Active,
            // Misspelt, as `image/svg`: it will be served under its XML name.
            Some(Format::SVG) => Self::Active,
            Some(format) => Self::Format(format),
            None if mime_type.is_javascript() => Self::Script,
            None if essence.starts_with("multipart/") => Self::Multipart,
            None if essence.starts_with("application/grpc") => Self::Stream { is_passive: false },
            None if essence.ends_with("/*") => Self::Vague,
            None => Self::Unknown,
        };
        match format::respell(&essence) {
            Some(name) if name == essence => (name.into(), kind),
            _ => (printable(essence).into(), kind),
        }
    }

    /// Whether the type is on the passive list that no operator has changed.
    pub(super) fn is_passive(self) -> bool {
        match self {
            Self::Text => true,
            Self::Format(format) => format.is_passive(),
            Self::Stream { is_passive } => is_passive,
            Self::Vague | Self::Active | Self::Script | Self::Multipart | Self::Unknown => false,
        }
    }

    pub(super) fn never_waits(self) -> bool {
        matches!(self, Self::Multipart | Self::Stream { .. })
    }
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
