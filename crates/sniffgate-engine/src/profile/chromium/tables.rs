//! Chromium's signatures.

use core::ops::Range;

use crate::{
    bytes::{Prefix, Window},
    mime_type::{HTML, OCTET_STREAM, TEXT},
    pattern::{Table, row, standard::NO_MARKUP},
    profile::markup::{HTML_TAG, MarkupRules, XML_DECLARATION},
};

pub(crate) const OLE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
pub(crate) const ZIP: &[u8] = b"PK\x03\x04";

/// With no terminator, `<base`, `<pre` and `<blockquote` are HTML too.
const TAG_RULES: MarkupRules = MarkupRules {
    blanks: b" \t\n\x0B\x0C\r",
    needs_terminator: |_| false,
    loose_doctype: false,
    after_xml: 0,
};

pub(super) static MARKUP: Table = Table::new(
    NO_MARKUP,
    &[
        row(b"", "text/xml").then(XML_DECLARATION, |prefix| TAG_RULES.xml(prefix)),
        row(b"", HTML).then(HTML_TAG, |prefix| TAG_RULES.html(prefix)),
    ],
);

pub(super) static MAGIC: Table = Table::new(
    "none of Chromium's signatures matches",
    &[
        row(b"%PDF-", "application/pdf"),
        row(b"%!PS-Adobe-", "application/postscript"),
        row(b"%!", TEXT),
        row(b"#!", TEXT),
        row(b"From", TEXT),
        row(b">From", TEXT),
        row(b"BM", "image/bmp"),
        row(b"GIF87a", "image/gif"),
        row(b"GIF89a", "image/gif"),
        row(b"\xFF\xD8\xFF", "image/jpeg"),
        row(b"\x89PNG\r\n\x1A\n", "image/png"),
        row(b"I I", "image/tiff"),
        row(b"II*", "image/tiff"),
        row(b"MM\0*", "image/tiff"),
        row(b"RIFF????WEBPVP", "image/webp").ignoring(4..8),
        row(b"ID3", "audio/mpeg"),
        // Meant as ".RMF", but a dot in Chromium's patterns stands for any byte.
        row(b"?RMF", "audio/x-pn-realaudio").ignoring(0..1),
        row(b"\x1A\x45\xDF\xA3", "video/webm"),
        row(b"\x30\x26\xB2\x75\x8E\x66\xCF\x11\xA6\xD9\x00\xAA\x00\x62\xCE\x6C", "video/x-ms-asf"),
        row(b"\x1F\x8B\x08", "application/x-gzip"),
        row(b"Rar!\x1A\x07\0", "application/x-rar-compressed"),
        row(ZIP, "application/zip"),
        row(b"\xD7\xCD\xC6\x9A", "application/x-msmetafile"),
        row(b"MZ", OCTET_STREAM),
    ],
);

/// What stays `text/plain` even if binary data follows.
pub(super) static ALWAYS_TEXT: Table = Table::new(
    "the bytes do not start as PDF, a shell script or mail",
    &[row(b"%PDF-", TEXT), row(b"#!", TEXT), row(b"From", TEXT), row(b">From", TEXT)],
);

pub(super) static MAGIC_IN_BINARY: Table =
    MAGIC.only_if_binary("none of Chromium's signatures matches in binary data");

pub(super) static FEEDS: Table = Table::new(
    "the first element is not that of a feed",
    &[
        row(b"", "application/atom+xml")
            .then("a first element that starts \"<feed\"", |prefix| root(prefix, b"<feed")),
        row(b"", "application/rss+xml")
            .then("a first element that starts \"<rss\"", |prefix| root(prefix, b"<rss")),
    ],
);

pub(super) static NOT_OFFICE: Table = Table::new(
    "the bytes are an OLE or ZIP container, or too few to tell",
    &[row(b"", OCTET_STREAM).then("eight bytes that start neither an OLE nor a ZIP container", |prefix| {
        let is_container = [OLE, ZIP].iter().any(|start| prefix.bytes().starts_with(start));
        prefix.may_reach(0..OLE.len()).filter(|_| !is_container)
    })],
);

/// Where the first tag that is no declaration or doctype has this `opener`, in any letter case.
/// Chromium looks at five tags in 300 bytes, and passes over any text between them.
fn root(prefix: Prefix<'_>, opener: &[u8]) -> Option<Range<usize>> {
    let prefix = prefix.within(Window(300));
    let mut offset = 0;
    for _ in 0..5 {
        let start = prefix.may_find(offset, b"<")?.start;
        if let Some(end) = prefix.may_hold_any_case(start, opener) {
            return prefix.may_reach(start..end);
        }
        offset = prefix
            .may_hold_any_case(start, b"<?xml")
            .or_else(|| prefix.may_hold_any_case(start, b"<!doctype"))?;
    }
    None
}
