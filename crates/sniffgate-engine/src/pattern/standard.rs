//! The signature tables of every edition. A name without a year is today's.

use super::{Signature, Table, media, row};
use crate::{
    bytes::{Answer, NeedMore, Prefix, binary},
    mime_type::{HTML, OCTET_STREAM, TEXT},
};

/// What today's patterns for HTML and XML call the resource: `text/html`, `text/xml` or neither.
pub(crate) fn markup(prefix: Prefix<'_>) -> Answer<Option<&'static str>> {
    // No row is the start of another, so the first that is not ruled out decides.
    match MARKUP.candidates(prefix).find_map(|(row, start)| Some((row, row.locate(prefix, start)?))) {
        Some((row, range)) if prefix.has(&range) => Ok(Some(row.essence)),
        Some(_) => Err(NeedMore),
        None => Ok(None),
    }
}

// Markup and documents.

pub(crate) const NO_MARKUP: &str = "the bytes open with none of the tags that count as markup";

const fn tag(opener: &'static [u8]) -> Signature {
    row(opener, HTML).any_case().after_whitespace().terminated()
}

pub(crate) static MARKUP: Table = Table::new(
    NO_MARKUP,
    &[
        tag(b"<!DOCTYPE HTML"),
        tag(b"<HTML"),
        tag(b"<HEAD"),
        tag(b"<SCRIPT"),
        tag(b"<IFRAME"),
        tag(b"<H1"),
        tag(b"<DIV"),
        tag(b"<FONT"),
        tag(b"<TABLE"),
        tag(b"<A"),
        tag(b"<STYLE"),
        tag(b"<TITLE"),
        tag(b"<B"),
        tag(b"<BODY"),
        tag(b"<BR"),
        tag(b"<P"),
        tag(b"<!--"),
        row(b"<?xml", "text/xml").after_whitespace(),
    ],
);

pub(crate) static MARKUP_2008: Table = Table::new(
    NO_MARKUP,
    &[
        row(b"<!DOCTYPE HTML", HTML).any_case(),
        row(b"<HTML", HTML).any_case().after_whitespace(),
        row(b"<HEAD", HTML).any_case().after_whitespace(),
        row(b"<SCRIPT", HTML).any_case().after_whitespace(),
    ],
);

pub(crate) static MARKUP_2007: Table = Table::new(
    NO_MARKUP,
    &[
        row(b"<!DOCTYPE HTML", HTML).any_case(),
        row(b"<HTML", HTML).any_case(),
        row(b"<SCRIPT", HTML).any_case(),
    ],
);

pub(crate) static PDF: Table =
    Table::new("the bytes do not start as PDF", &[row(b"%PDF-", "application/pdf")]);

pub(crate) static POSTSCRIPT: Table =
    Table::new("the bytes do not start as PostScript", &[row(b"%!PS-Adobe-", "application/postscript")]);

// Images.

const NO_IMAGE: &str = "no image signature matches";
const BMP: Signature = row(b"BM", "image/bmp");
const GIF87: Signature = row(b"GIF87a", "image/gif");
const GIF89: Signature = row(b"GIF89a", "image/gif");
const PNG: Signature = row(b"\x89PNG\r\n\x1A\n", "image/png");
const JPEG: Signature = row(b"\xFF\xD8\xFF", "image/jpeg");

pub(crate) static IMAGES: Table = Table::new(
    NO_IMAGE,
    &[
        row(b"\0\0\x01\0", "image/x-icon"),
        row(b"\0\0\x02\0", "image/x-icon"),
        BMP,
        GIF87,
        GIF89,
        row(b"RIFF????WEBPVP", "image/webp").ignoring(4..8),
        PNG,
        JPEG,
    ],
);

pub(crate) static IMAGES_2008: Table =
    Table::new(NO_IMAGE, &[GIF87, GIF89, PNG, JPEG, BMP, row(b"\0\0\x01\0", "image/vnd.microsoft.icon")]);

pub(crate) static IMAGES_2007: Table = Table::new(NO_IMAGE, &[GIF87, GIF89, PNG, JPEG, BMP]);

// Audio and video.

const NO_MEDIA: &str = "no audio or video signature matches";
pub(crate) const EBML: Signature = row(media::EBML, "video/webm");
pub(crate) const AIFF: Signature = row(b"FORM????AIFF", "audio/aiff").ignoring(4..8);
pub(crate) const ID3: Signature = row(b"ID3", "audio/mpeg");
pub(crate) const OGG: Signature = row(b"OggS\0", "application/ogg");
pub(crate) const MIDI: Signature = row(b"MThd\0\0\0\x06", "audio/midi");
const AVI: Signature = row(b"RIFF????AVI ", "video/avi").ignoring(4..8);
pub(crate) const WAVE: Signature = row(b"RIFF????WAVE", "audio/wave").ignoring(4..8);
/// The box must lie within the window, so the two high bytes of its size are zero.
const MP4: Signature =
    row(b"\0\0??ftyp", "video/mp4").ignoring(2..4).then("a file type box with an MP4 brand", media::mp4);

pub(crate) static AUDIO_VIDEO: Table = Table::new(
    NO_MEDIA,
    &[
        AIFF,
        ID3,
        OGG,
        MIDI,
        AVI,
        WAVE,
        MP4,
        EBML.then("an EBML header whose DocType is webm", media::webm),
        row(b"\xFF", "audio/mpeg").then("two MP3 frame headers, one frame apart", media::mp3),
    ],
);

pub(crate) static AUDIO_VIDEO_2014: Table =
    Table::new(NO_MEDIA, &[EBML, row(b".snd", "audio/basic"), AIFF, ID3, OGG, MIDI, AVI, WAVE, MP4]);

// Fonts and archives.

const NO_FONT: &str = "no font signature matches";
const EOT: Signature =
    row(b"??????????????????????????????????LP", "application/vnd.ms-fontobject").ignoring(0..34);
const TTF: Signature = row(b"\0\x01\0\0", "font/ttf");
const OTF: Signature = row(b"OTTO", "font/otf");
const TTC: Signature = row(b"ttcf", "font/collection");

pub(crate) static FONTS: Table =
    Table::new(NO_FONT, &[EOT, TTF, OTF, TTC, row(b"wOFF", "font/woff"), row(b"wOF2", "font/woff2")]);

pub(crate) static FONTS_2014: Table =
    Table::new(NO_FONT, &[EOT, TTF, OTF, TTC, row(b"wOFF", "application/font-woff")]);

pub(crate) static ARCHIVES: Table = Table::new(
    "no archive signature matches",
    &[
        row(b"\x1F\x8B\x08", "application/x-gzip"),
        row(b"PK\x03\x04", "application/zip"),
        // The 2014 text has a space for the "!", which no archive does.
        row(b"Rar!\x1A\x07\0", "application/x-rar-compressed"),
    ],
);

// Text or binary.

const NO_BOM: &str = "no byte order mark counts";
const UTF_16BE: Signature = row(b"\xFE\xFF??", TEXT).ignoring(2..4);
const UTF_16LE: Signature = row(b"\xFF\xFE??", TEXT).ignoring(2..4);
const UTF_8: Signature = row(b"\xEF\xBB\xBF?", TEXT).ignoring(3..4);

pub(crate) static BOMS: Table =
    Table::new(NO_BOM, &[row(b"\xFE\xFF", TEXT), row(b"\xFF\xFE", TEXT), row(b"\xEF\xBB\xBF", TEXT)]);

/// Byte order marks that count only in a resource of four bytes or more.
pub(crate) static PADDED_BOMS: Table = Table::new(NO_BOM, &[UTF_16BE, UTF_16LE, UTF_8]);

pub(crate) static PADDED_BOMS_2007: Table =
    Table::new(NO_BOM, &[UTF_16BE, UTF_16LE, row(b"\0\0\xFE\xFF", TEXT), UTF_8]);

const NO_BINARY: &str = "there is no binary data byte";
const BINARY_BYTE: &str = "a binary data byte";

pub(crate) static BINARY: Table = Table::new(
    NO_BINARY,
    &[row(b"", OCTET_STREAM).then(BINARY_BYTE, |prefix| prefix.may_find_binary(binary::first_binary))],
);

pub(crate) static BINARY_2007: Table = Table::new(
    NO_BINARY,
    &[row(b"", OCTET_STREAM).then(BINARY_BYTE, |prefix| prefix.may_find_binary(binary::first_binary_2007))],
);
