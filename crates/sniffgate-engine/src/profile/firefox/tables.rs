//! Firefox's signatures.

use core::ops::Range;

use crate::{
    bytes::{Prefix, Window, binary},
    mime_type::{HTML, OCTET_STREAM, TEXT},
    pattern::{Finder, Signature, Table, media, row, standard::NO_MARKUP},
    profile::markup::{HTML_TAG, MarkupRules, XML_DECLARATION},
};

pub(super) static DOCUMENTS: Table = Table::new(
    "the bytes do not start as PDF, PostScript or mail",
    &[
        row(b"%PDF-", "application/pdf"),
        row(b"%!PS-Adobe-", "application/postscript"),
        row(b"From", TEXT),
        row(b">From", TEXT),
    ],
);

pub(super) static IMAGES: Table = Table::new(
    "no image signature matches",
    &[
        row(b"BM", "image/bmp"),
        row(b"GIF87a", "image/gif"),
        row(b"GIF89a", "image/gif"),
        row(b"\xFF\xD8\xFF", "image/jpeg"),
        row(b"\xFF\x0A", "image/jxl"),
        row(b"\0\0\0\x0CJXL \r\n\x87\n", "image/jxl"),
        row(b"\x89PNG\r\n\x1A\n", "image/png"),
        row(b"RIFF????WEBP", "image/webp").ignoring(4..8),
        row(b"\0\0\x01\0", "image/x-icon"),
        row(b"\0\0\x02\0", "image/x-icon"),
        row(b"JG??\0", "image/x-jg").ignoring(2..4),
    ],
);

const TAG_RULES: MarkupRules = MarkupRules {
    blanks: b" \t\n\r",
    needs_terminator: |tag| tag != b"<!--",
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

pub(super) static MEDIA: Table = Table::new(
    "no audio or video signature matches",
    &[
        row(b"OggS\0", "application/ogg"),
        row(b"RIFF????WAVE", "audio/mpeg")
            .ignoring(4..8)
            .then("a WAVE file that holds MP3", |prefix| Some(0..prefix.may_hold(20, b"\x55\0")?.end)),
        row(b"RIFF????WAVE", "audio/x-wav").ignoring(4..8),
        row(b"ID3", "audio/mpeg"),
        row(b"fLaC", "audio/flac"),
        row(b"#EXTM3U", "application/vnd.apple.mpegurl"),
        file_type("video/mp4", |prefix| brand(prefix, "video/mp4")),
        file_type("audio/mp4", |prefix| brand(prefix, "audio/mp4")),
        file_type("video/3gpp", |prefix| brand(prefix, "video/3gpp")),
        file_type("video/quicktime", |prefix| brand(prefix, "video/quicktime")),
        file_type("image/avif", |prefix| brand(prefix, "image/avif")),
        file_type(OCTET_STREAM, |prefix| brand(prefix, OCTET_STREAM)),
        row(media::EBML, "video/webm").then("an EBML header for WebM", |prefix| doc_type(prefix, b"webm")),
        row(media::EBML, "video/matroska")
            .then("an EBML header for Matroska", |prefix| doc_type(prefix, b"matroska")),
        row(b"\xFF", "audio/mpeg").then("two MP3 frame headers, one frame apart", |prefix| {
            prefix.within(Window(1445)).may_reach(0..media::mp3(prefix)?.end + 1)
        }),
        row(b"\xFF", "audio/aac").then("two ADTS frame headers, one frame apart", adts),
    ],
);

/// A vertical tab is text.
pub(super) static BINARY: Table = Table::new(
    "there is no binary data byte in the first 512",
    &[row(b"", OCTET_STREAM).then("a binary data byte", |prefix| {
        prefix.within(Window::CLASSIC).may_find_binary(binary::first_binary_2007)
    })],
);

/// The starts of the brands that Firefox knows. `crx` is Canon's raw format, which is no video.
const BRANDS: [(&[u8], &str); 12] = [
    (b"3gp4", "video/mp4"),
    (b"3gp", "video/3gpp"),
    (b"M4A", "audio/mp4"),
    (b"M4P", "audio/mp4"),
    (b"M4V", "video/mp4"),
    (b"avc", "video/mp4"),
    (b"avif", "image/avif"),
    (b"crx", OCTET_STREAM),
    (b"iso", "video/mp4"),
    (b"mmp4", "video/mp4"),
    (b"mp4", "video/mp4"),
    (b"qt", "video/quicktime"),
];

const fn file_type(essence: &'static str, finder: Finder) -> Signature {
    row(b"\0\0??ftyp", essence).ignoring(2..4).then("a file type box, and a brand in it", finder)
}

/// A whole `ftyp` box in which the first brand that Firefox knows stands for `essence`.
fn brand(prefix: Prefix<'_>, essence: &str) -> Option<Range<usize>> {
    let prefix = prefix.within(Window::CLASSIC);
    let size = u32::from_be_bytes(prefix.array_or(0, [0; 4])) as usize;
    let range = prefix.may_reach(0..size.max(13)).filter(|_| size.is_multiple_of(4))?;
    for offset in [8].into_iter().chain((16..size).step_by(4)) {
        if !prefix.has(&(offset..offset + 4)) {
            return Some(range);
        }
        if let Some((_, named)) = BRANDS.iter().find(|(start, _)| prefix.after(offset).starts_with(start)) {
            return (*named == essence).then_some(range);
        }
    }
    None
}

/// A DocType element with this `name`, after any elements of one byte, which is how muxers write the header.
fn doc_type(prefix: Prefix<'_>, name: &[u8]) -> Option<Range<usize>> {
    const ONE_BYTE: u8 = 0x81;
    let prefix = prefix.within(Window::CLASSIC);
    let wanted = [0x42, 0x82, 0x80 + name.len() as u8];
    let [header_size] = prefix.array_or(media::EBML.len(), [ONE_BYTE]);
    let first = media::EBML.len() + header_size.leading_zeros() as usize + 1;
    let is_other_element = |&offset: &usize| {
        let [class, id, size] = prefix.array_or(offset, [0x42, 0x82, ONE_BYTE]);
        class == 0x42 && id != 0x82 && size == ONE_BYTE
    };
    let offset = (first..).step_by(4).find(|offset| !is_other_element(offset))?;
    Some(0..prefix.may_hold(prefix.may_hold(offset, &wanted)?.end, name)?.end)
}

/// An ADTS header, and the sync word of another where its frame ends.
fn adts(prefix: Prefix<'_>) -> Option<Range<usize>> {
    const HEADER: usize = 7;
    let may_sync = |offset| {
        let [first, second] = prefix.array_or(offset, [0xFF, 0xF0]);
        first == 0xFF && second & 0xF6 == 0xF0
    };
    if !may_sync(0) {
        return None;
    }
    let Some(&[.., high, middle, low, _]) = prefix.bytes().first_chunk::<HEADER>() else {
        return prefix.may_reach(0..HEADER + 2);
    };
    let length = usize::from(high & 0b11) << 11 | usize::from(middle) << 3 | usize::from(low >> 5);
    prefix.may_reach(0..length + 2).filter(|_| length >= HEADER && may_sync(length))
}
