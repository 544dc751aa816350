//! What each browser opens a type with.

use crate::{
    bytes::slices::{has_prefix, has_suffix, is_among},
    http::field::is_token,
    mime_type::saved_text,
};

/// What a browser does with a type, unless the response is an attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Viewer {
    /// Neither shows nor saves it.
    Error,
    /// Saves it.
    Download,
    /// Shows it as text, an image, audio, video or PDF.
    Passive,
    /// Parses it as HTML or XML, and runs its script.
    Markup,
}

// What all three agree on.

const MARKUP: &[&str] =
    &["application/xhtml+xml", "application/xml", "image/svg+xml", "text/html", "text/xml"];
const PASSIVE: &[&str] = &[
    "application/ecmascript",
    "application/javascript",
    "application/json",
    "application/pdf",
    "application/x-ecmascript",
    "application/x-javascript",
    "image/apng",
    "image/avif",
    "image/bmp",
    "image/gif",
    "image/jpeg",
    "image/jpg",
    "image/png",
    "image/vnd.microsoft.icon",
    "image/webp",
    "image/x-icon",
];
const PLAYED: &[&str] = &[
    "application/ogg",
    "audio/aac",
    "audio/flac",
    "audio/mp3",
    "audio/mp4",
    "audio/mpeg",
    "audio/ogg",
    "audio/webm",
    "audio/x-m4a",
    "video/mp4",
    "video/webm",
    "video/x-m4v",
    "video/x-matroska",
];

/// The types that one browser treats unlike some other.
pub(super) struct Viewers {
    markup: &'static [&'static str],
    passive: &'static [&'static str],
    played: &'static [&'static str],
    saved_text: &'static [&'static str],
    /// For a type on no list.
    otherwise: fn(&[u8]) -> Viewer,
}

impl Viewers {
    /// `essence` is in the letter case in which the browser holds it, which counts only for media.
    pub(super) fn of(&self, essence: &[u8]) -> Viewer {
        let is_listed = |common, own| is_among(essence, common) || is_among(essence, own);
        if is_listed(MARKUP, self.markup) {
            Viewer::Markup
        } else if is_listed(saved_text::IN_ALL, self.saved_text) {
            Viewer::Download
        } else if is_listed(PASSIVE, self.passive)
            || has_prefix(essence, "text/")
            || PLAYED.iter().chain(self.played).any(|played| played.as_bytes() == essence)
        {
            Viewer::Passive
        } else {
            (self.otherwise)(essence)
        }
    }
}

pub(super) static CHROMIUM: Viewers = Viewers {
    // The feed types get here only when sniffed: as labels they have become text/plain.
    markup: &["application/atom+xml", "application/rss+xml", "application/x-google-chrome-pdf", "text/xsl"],
    passive: &["image/jxl", "image/pjpeg", "image/x-png", "image/x-xbitmap", "multipart/x-mixed-replace"],
    played: &[
        "application/vnd.apple.mpegurl",
        "application/x-mpegurl",
        "audio/matroska",
        "audio/mpegurl",
        "audio/wav",
        "audio/x-matroska",
        "audio/x-mp3",
        "audio/x-mpegurl",
        "audio/x-wav",
        "video/3gpp",
        "video/matroska",
        "video/ogg",
    ],
    saved_text: saved_text::IN_CHROMIUM_AND_FIREFOX,
    otherwise: |essence| match essence.strip_prefix(b"application/") {
        Some(b"signed-exchange") => Viewer::Error,
        Some(subtype) if has_suffix(subtype, "+json") && is_token(subtype) => Viewer::Passive,
        // Chromium agrees to show this as JSON, then fails to pick the JSON viewer and parses it as HTML.
        Some(subtype) if has_suffix(subtype, "+json") => Viewer::Markup,
        _ => Viewer::Download,
    },
};

pub(super) static FIREFOX: Viewers = Viewers {
    markup: &["application/mathml+xml", "application/rdf+xml", "application/vnd.wap.xhtml+xml"],
    passive: &["image/icon", "image/pjpeg", "image/x-ms-bmp", "image/x-png"],
    // WAV is left out on purpose: Firefox plays it only inside a page.
    played: &[
        "audio/aacp",
        "audio/matroska",
        "audio/x-aac",
        "audio/x-flac",
        "audio/x-matroska",
        "video/matroska",
        "video/quicktime",
    ],
    saved_text: saved_text::IN_CHROMIUM_AND_FIREFOX,
    otherwise: |essence| match essence.strip_prefix(b"application/") {
        Some(subtype) if has_suffix(subtype, "+json") && subtype != b"+json" => Viewer::Passive,
        _ => Viewer::Download,
    },
};

pub(super) static WEBKIT: Viewers = Viewers {
    markup: &[
        "application/atom+xml",
        "application/rss+xml",
        "application/vnd.wap.xhtml+xml",
        "text/xsl",
        // Unless it is split into parts, which takes lower case, it falls through to the HTML parser.
        "multipart/x-mixed-replace",
    ],
    passive: &["image/x-xbitmap"],
    // With GStreamer's base, good and libav plugins.
    played: &[
        "application/x-3gp",
        "audio/mp1",
        "audio/mp2",
        "audio/opus",
        "audio/speex",
        "audio/vnd.wave",
        "audio/wav",
        "audio/x-ac3",
        "audio/x-aiff",
        "audio/x-dts",
        "audio/x-flac",
        "audio/x-mp3",
        "audio/x-mpeg",
        "audio/x-speex",
        "audio/x-vorbis+ogg",
        "audio/x-wav",
        "audio/x-wavpack",
        "video/3gpp",
        "video/flv",
        "video/mpeg",
        "video/ogg",
        "video/quicktime",
        "video/x-flv",
        "video/x-h263",
        "video/x-msvideo",
    ],
    saved_text: &[],
    otherwise: |essence| {
        if is_among(essence, &["application/x-mimearchive", "multipart/related"]) {
            Viewer::Error
        } else if has_suffix(essence, "+json") && essence.iter().position(|&byte| byte == b'/') > Some(0) {
            Viewer::Passive
        } else {
            Viewer::Download
        }
    },
};
