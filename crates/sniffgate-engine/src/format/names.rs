//! The labels that name each format, spelt well or badly.

use super::Format;
use super::catalog::*;

/// The label to serve in place of a lower-case essence that [`Format::named`] knows.
///
/// A good name stays as it is. A misspelling becomes the format's [essence](Format::essence).
///
/// ```
/// use sniffgate_engine::format::respell;
///
/// assert_eq!(respell("image/jpg"), Some("image/jpeg"));
/// assert_eq!(respell("audio/webm"), Some("audio/webm"));
/// assert_eq!(respell("application/msword"), None);
/// ```
pub fn respell(essence: &str) -> Option<&'static str> {
    let Format(entry) = format_named(essence)?;
    Some(entry.also_fits.iter().copied().find(|name| *name == essence).unwrap_or(entry.essence))
}

/// A `match`, because the compiler turns it into a jump on the length and a few integer comparisons.
#[rustfmt::skip]
pub(super) fn format_named(essence: &str) -> Option<Format> {
    Some(match essence {
        "image/png" | "image/apng" | "image/x-png" | "image/vnd.mozilla.apng" | "application/png"
        | "application/x-png" => PNG,
        "image/jpeg" | "image/jpg" | "image/jpe" | "image/pjpeg" | "image/jfif" | "image/x-jpeg" | "image/x-jpg"
        | "application/jpeg" | "application/jpg" | "application/x-jpg" => JPEG,
        "image/gif" | "image/x-gif" => GIF,
        "image/webp" | "image/x-webp" => WEBP,
        "image/avif" | "image/avif-sequence" => AVIF,
        "image/heic" | "image/heic-sequence" | "image/x-heic" => HEIC,
        "image/heif" | "image/heif-sequence" | "image/x-heif" => HEIF,
        "image/jxl" | "image/jpegxl" | "image/jpeg-xl" => JPEG_XL,
        "image/bmp" | "image/x-bmp" | "image/x-ms-bmp" | "image/ms-bmp" | "image/x-windows-bmp"
        | "image/x-bitmap" => BMP,
        "image/x-icon" | "image/vnd.microsoft.icon" | "image/ico" | "image/icon" | "image/x-ico"
        | "image/x-win-bitmap" => ICO,
        "image/tiff" | "image/tif" | "image/x-tiff" | "image/x-tif" => TIFF,
        "image/svg+xml" | "image/svg" | "image/svg-xml" => SVG,

        "video/mp4" | "video/x-m4v" | "video/m4v" | "video/x-mp4" | "video/mpeg4" | "application/mp4" => MP4,
        "audio/mp4" | "audio/x-m4a" | "audio/m4a" | "audio/x-m4b" | "audio/m4b" | "audio/x-mp4"
        | "audio/mp4a-latm" => M4A,
        "video/quicktime" | "video/x-quicktime" | "video/mov" => QUICKTIME,
        "video/3gpp" | "audio/3gpp" | "video/3gp" => THREE_GP,
        "video/3gpp2" | "audio/3gpp2" | "video/3g2" => THREE_G2,
        "video/webm" | "audio/webm" | "video/x-webm" => WEBM,
        "video/x-matroska" | "audio/x-matroska" | "video/matroska" | "audio/matroska" | "video/mkv"
        | "video/x-mkv" | "application/x-matroska" => MATROSKA,
        "audio/ogg" | "audio/x-ogg" | "audio/oga" | "audio/opus" | "audio/vorbis" | "audio/x-vorbis+ogg"
        | "audio/x-opus+ogg" | "audio/x-flac+ogg" | "audio/x-speex+ogg" => OGG_AUDIO,
        "video/ogg" | "video/x-ogg" | "video/ogv" | "video/x-theora+ogg" => OGG_VIDEO,
        "application/ogg" | "application/x-ogg" => OGG,
        "video/x-msvideo" | "video/avi" | "video/x-avi" | "video/msvideo" | "video/vnd.avi" => AVI,

        "audio/mpeg" | "audio/mp3" | "audio/x-mp3" | "audio/x-mpeg" | "audio/mpeg3" | "audio/x-mpeg3"
        | "audio/x-mpeg-3" | "audio/mpg" | "audio/x-mpg" | "audio/mp2" | "audio/x-mp2" => MP3,
        "audio/aac" | "audio/x-aac" | "audio/aacp" | "audio/x-hx-aac-adts" | "audio/vnd.dlna.adts" => AAC,
        "audio/flac" | "audio/x-flac" | "application/x-flac" => FLAC,
        "audio/wav" | "audio/x-wav" | "audio/wave" | "audio/x-wave" | "audio/vnd.wave" | "audio/x-pn-wav" => WAV,
        "audio/aiff" | "audio/x-aiff" | "audio/aif" | "audio/x-aifc" => AIFF,
        "audio/midi" | "audio/x-midi" | "audio/mid" | "audio/x-mid" => MIDI,

        "font/woff" | "font/x-woff" | "application/font-woff" | "application/x-font-woff"
        | "application/x-woff" => WOFF,
        "font/woff2" | "application/font-woff2" | "application/x-font-woff2" => WOFF2,
        "font/ttf" | "font/sfnt" | "font/truetype" | "application/font-sfnt" | "application/font-ttf"
        | "application/x-font-ttf" | "application/x-font-truetype" => TTF,
        "font/otf" | "font/opentype" | "application/font-otf" | "application/x-font-otf"
        | "application/x-font-opentype" | "application/vnd.ms-opentype" => OTF,
        "font/collection" | "font/ttc" | "application/x-font-ttc" => FONT_COLLECTION,
        "application/vnd.ms-fontobject" | "font/eot" => EOT,

        "application/pdf" | "application/x-pdf" | "application/acrobat" | "application/vnd.pdf" | "text/pdf"
        | "text/x-pdf" | "image/pdf" => PDF,
        "application/postscript" => POSTSCRIPT,

        "application/zip" | "application/x-zip-compressed" | "application/x-zip"
        | "application/zip-compressed" => ZIP,
        "application/gzip" | "application/x-gzip" | "application/x-gunzip" | "application/gzip-compressed"
        | "application/x-gzip-compressed" => GZIP,
        "application/x-bzip2" | "application/x-bzip" | "application/bzip2" => BZIP2,
        "application/x-xz" => XZ,
        "application/zstd" | "application/x-zstd" => ZSTD,
        "application/x-7z-compressed" => SEVEN_ZIP,
        "application/x-rar-compressed" | "application/vnd.rar" | "application/x-rar" => RAR,
        "application/x-tar" | "application/tar" => TAR,

        _ => return None,
    })
}
