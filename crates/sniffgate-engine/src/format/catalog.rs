//! Every format: the name that it is served under, and the other labels that may stay on it.

use super::Format;

/// What is known about a [`Format`].
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub essence: &'static str,
    pub also_fits: &'static [&'static str],
    pub passive: bool,
    pub container: bool,
}

pub(super) const PNG: Format = Format(&passive("image/png").fits(&["image/apng"]));
pub(super) const JPEG: Format = Format(&passive("image/jpeg"));
pub(super) const GIF: Format = Format(&passive("image/gif"));
pub(super) const WEBP: Format = Format(&passive("image/webp"));
pub(super) const AVIF: Format = Format(&passive("image/avif"));
pub(super) const HEIC: Format =
    Format(&passive("image/heic").fits(&["image/heic-sequence", "image/heif", "image/heif-sequence"]));
/// HEIF whose brands do not name its codec.
pub(super) const HEIF: Format = Format(&passive("image/heif").container().fits(&[
    "image/heif-sequence",
    "image/heic",
    "image/heic-sequence",
    "image/avif",
]));
pub(super) const JPEG_XL: Format = Format(&passive("image/jxl"));
pub(super) const BMP: Format = Format(&passive("image/bmp"));
pub(super) const ICO: Format = Format(&passive("image/x-icon").fits(&["image/vnd.microsoft.icon"]));
pub(super) const TIFF: Format = Format(&passive("image/tiff").container());
pub(super) const SVG: Format = Format(&other("image/svg+xml"));

// A container's header does not say whether a picture comes with the sound, so either label fits.
pub(super) const MP4: Format = Format(&passive("video/mp4").container().fits(&["audio/mp4"]));
pub(super) const M4A: Format = Format(&passive("audio/mp4").container().fits(&["video/mp4"]));
pub(super) const QUICKTIME: Format = Format(&passive("video/quicktime").container().fits(MP4_NAMES));
pub(super) const THREE_GP: Format = Format(&passive("video/3gpp").container().fits(THREE_GP_NAMES));
pub(super) const THREE_G2: Format = Format(&passive("video/3gpp2").container().fits(THREE_GP_NAMES));
pub(super) const WEBM: Format = Format(&passive("video/webm").container().fits(&["audio/webm"]));
/// Browsers record Matroska and call it WebM.
pub(super) const MATROSKA: Format =
    Format(&passive("video/x-matroska").container().fits(&["audio/x-matroska", "video/webm", "audio/webm"]));
pub(super) const OGG_AUDIO: Format = Format(&passive("audio/ogg").container().fits(OGG_NAMES));
pub(super) const OGG_VIDEO: Format = Format(&passive("video/ogg").container().fits(OGG_NAMES));
/// Ogg in which no known codec was seen.
pub(super) const OGG: Format = Format(&passive("application/ogg").container().fits(OGG_NAMES));
pub(super) const AVI: Format = Format(&passive("video/x-msvideo"));

const MP4_NAMES: &[&str] = &["video/mp4", "audio/mp4"];
const THREE_GP_NAMES: &[&str] =
    &["video/3gpp", "audio/3gpp", "video/3gpp2", "audio/3gpp2", "video/mp4", "audio/mp4"];
const OGG_NAMES: &[&str] = &["application/ogg", "audio/ogg", "video/ogg"];

pub(super) const MP3: Format = Format(&passive("audio/mpeg"));
/// An ID3 tag that hides what follows it. That is nearly always MP3, but a label may know better.
pub(super) const ID3_TAGGED: Format = Format(&passive("audio/mpeg").fits(&["audio/aac", "audio/flac"]));
pub(super) const AAC: Format = Format(&passive("audio/aac"));
pub(super) const FLAC: Format = Format(&passive("audio/flac"));
pub(super) const WAV: Format = Format(&passive("audio/wav"));
pub(super) const AIFF: Format = Format(&passive("audio/x-aiff").fits(&["audio/aiff"]));
pub(super) const MIDI: Format = Format(&passive("audio/midi"));

pub(super) const WOFF: Format = Format(&passive("font/woff"));
pub(super) const WOFF2: Format = Format(&passive("font/woff2"));
/// OpenType fonts may have TrueType outlines.
pub(super) const TTF: Format = Format(&passive("font/ttf").fits(&["font/otf"]));
pub(super) const OTF: Format = Format(&passive("font/otf"));
pub(super) const FONT_COLLECTION: Format = Format(&passive("font/collection"));
pub(super) const EOT: Format = Format(&passive("application/vnd.ms-fontobject"));

pub(super) const PDF: Format = Format(&passive("application/pdf"));
pub(super) const POSTSCRIPT: Format = Format(&other("application/postscript"));

// Archives are downloaded under any name, so every well-known one may stay.
pub(super) const ZIP: Format = Format(&archive("application/zip").fits(&[
    "application/x-zip-compressed",
    "application/x-zip",
    "application/zip-compressed",
]));
pub(super) const GZIP: Format = Format(&archive("application/gzip").fits(&[
    "application/x-gzip",
    "application/x-gunzip",
    "application/gzip-compressed",
    "application/x-gzip-compressed",
    TAR_NAME,
]));
pub(super) const BZIP2: Format =
    Format(&archive("application/x-bzip2").fits(&["application/x-bzip", "application/bzip2", TAR_NAME]));
pub(super) const XZ: Format = Format(&archive("application/x-xz").fits(&[TAR_NAME]));
pub(super) const ZSTD: Format = Format(&archive("application/zstd").fits(&["application/x-zstd", TAR_NAME]));
pub(super) const SEVEN_ZIP: Format = Format(&archive("application/x-7z-compressed"));
pub(super) const RAR: Format =
    Format(&archive("application/x-rar-compressed").fits(&["application/vnd.rar", "application/x-rar"]));
pub(super) const TAR: Format = Format(&archive(TAR_NAME).fits(&["application/tar"]));

/// Tools that go by the file name give this to `.tar.gz` and its like too.
const TAR_NAME: &str = "application/x-tar";

const fn other(essence: &'static str) -> Entry {
    Entry { essence, also_fits: &[], passive: false, container: false }
}

const fn passive(essence: &'static str) -> Entry {
    Entry { passive: true, ..other(essence) }
}

const fn archive(essence: &'static str) -> Entry {
    other(essence).container()
}

impl Entry {
    const fn container(self) -> Self {
        Self { container: true, ..self }
    }

    const fn fits(self, also_fits: &'static [&'static str]) -> Self {
        Self { also_fits, ..self }
    }
}
