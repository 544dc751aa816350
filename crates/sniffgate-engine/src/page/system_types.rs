//! The type that a browser, or the system under it, gives a file extension.

use crate::{
    bytes::slices::{before, file_extension, is_among},
    http::Head,
};

/// Firefox's own names, then the commonest of those that it takes from a Linux system.
const TYPES: &[(&str, &[&str])] = &[
    ("application/atom+xml", &["atom"]),
    ("application/epub+zip", &["epub"]),
    ("application/gzip", &["gz"]),
    ("application/java-archive", &["jar"]),
    ("application/json", &["json"]),
    ("application/msword", &["doc"]),
    ("application/ogg", &["ogg"]),
    ("application/pdf", &["pdf"]),
    ("application/postscript", &["ai", "eps", "ps"]),
    ("application/rdf+xml", &["rdf"]),
    ("application/rtf", &["rtf"]),
    ("application/vnd.adobe.flash.movie", &["swf"]),
    ("application/vnd.android.package-archive", &["apk"]),
    ("application/vnd.debian.binary-package", &["deb"]),
    ("application/vnd.ms-excel", &["xls"]),
    ("application/vnd.ms-powerpoint", &["ppt"]),
    ("application/vnd.oasis.opendocument.presentation", &["odp"]),
    ("application/vnd.oasis.opendocument.spreadsheet", &["ods"]),
    ("application/vnd.oasis.opendocument.text", &["odt"]),
    ("application/vnd.openxmlformats-officedocument.presentationml.presentation", &["pptx"]),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", &["xlsx"]),
    ("application/vnd.openxmlformats-officedocument.wordprocessingml.document", &["docx"]),
    ("application/vnd.rar", &["rar"]),
    ("application/wasm", &["wasm"]),
    ("application/x-7z-compressed", &["7z"]),
    ("application/x-iso9660-image", &["iso"]),
    ("application/x-javascript", &["js", "jsm", "mjs"]),
    ("application/x-msdos-program", &["exe"]),
    ("application/x-tar", &["tar"]),
    ("application/x-xz", &["xz"]),
    ("application/xhtml+xml", &["xht", "xhtml"]),
    ("application/xslt+xml", &["xsl"]),
    ("application/zip", &["zip"]),
    ("audio/aac", &["aac"]),
    ("audio/flac", &["flac"]),
    ("audio/mp4", &["m4a"]),
    ("audio/mpeg", &["mp3"]),
    ("audio/ogg", &["oga", "opus"]),
    ("audio/x-ms-wma", &["wma"]),
    ("audio/x-wav", &["wav"]),
    ("font/otf", &["otf"]),
    ("font/ttf", &["ttf"]),
    ("font/woff", &["woff"]),
    ("font/woff2", &["woff2"]),
    ("image/avif", &["avif"]),
    ("image/bmp", &["bmp"]),
    ("image/gif", &["gif"]),
    ("image/heic", &["heic"]),
    ("image/jpeg", &["jpeg", "jpg"]),
    ("image/jxl", &["jxl"]),
    ("image/png", &["png"]),
    ("image/svg+xml", &["svg", "svgz"]),
    ("image/tiff", &["tif", "tiff"]),
    ("image/vnd.adobe.photoshop", &["psd"]),
    ("image/webp", &["webp"]),
    ("image/x-icon", &["ico"]),
    ("message/rfc822", &["eml"]),
    ("text/calendar", &["ics"]),
    ("text/css", &["css"]),
    ("text/csv", &["csv"]),
    ("text/html", &["htm", "html", "shtml"]),
    ("text/markdown", &["md"]),
    ("text/plain", &["txt"]),
    ("text/xml", &["xml"]),
    ("video/mp4", &["mp4"]),
    ("video/mpeg", &["mpeg"]),
    ("video/ogg", &["ogv"]),
    ("video/quicktime", &["mov"]),
    ("video/webm", &["webm"]),
    ("video/x-flv", &["flv"]),
    ("video/x-matroska", &["mkv"]),
    ("video/x-ms-wmv", &["wmv"]),
    ("video/x-msvideo", &["avi"]),
];

/// The extension of the URL, which may be empty.
pub(super) fn url_extension<'a>(head: &Head<'a>) -> &'a [u8] {
    file_extension(before(head.path.as_bytes(), b"?#"))
}

/// The type for an extension in any letter case.
pub(super) fn for_extension(extension: &[u8]) -> Option<&'static str> {
    TYPES.iter().find(|(_, extensions)| is_among(extension, extensions)).map(|&(essence, _)| essence)
}
