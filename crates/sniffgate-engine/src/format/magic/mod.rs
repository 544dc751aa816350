//! The tables of signatures. A check's comment says what keeps text and random data out.

mod archive;
mod audio;
mod bmff;
mod chunked;
mod document;
mod font;
mod image;
mod matroska;
mod ogg;
mod svg;
mod tar;

use super::Format;
use super::catalog::*;
use super::reader::{Check, Reader};
use crate::bytes::{Answer, Prefix};

/// The format that a resource's first bytes prove, on evidence strong enough to overrule a label.
///
/// Text is ruled out within its first few bytes, so the answer seldom waits for the window to fill.
///
/// ```
/// use sniffgate_engine::format::{Format, prove};
/// use sniffgate_engine::{NeedMore, Prefix};
///
/// assert_eq!(prove(Prefix::partial(b"GIF89a")), Err(NeedMore));
/// assert_eq!(prove(Prefix::partial(b"GIF89a\x40\0")), Ok(Format::named("image/gif")));
/// assert_eq!(prove(Prefix::partial(b"GIF89a is from 1989")), Ok(None));
/// assert_eq!(prove(Prefix::partial(b"{")), Ok(None));
/// ```
pub fn prove(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    let reader = Reader(prefix);
    let Ok(first) = reader.byte(0) else { return prefix.at_end(None) };
    let mut rows = ROWS_BY_FIRST_BYTE[usize::from(first)];
    while rows != 0 {
        let (magic, rest) = PROOFS[rows.trailing_zeros() as usize];
        if let Some(format) = reader.settle(reader.expect(0, magic).and_then(|()| rest(reader)))? {
            return Ok(Some(format));
        }
        rows &= rows - 1;
    }
    Ok(None)
}

/// The format that is written as text and starts like this. Prose about such a format can do so too.
pub(super) fn suggested_by_text(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    match prefix.bytes().first() {
        // A shortcut for most text: these formats start with `<`, `%`, a blank or a BOM.
        Some(first) if first.is_ascii_graphic() && !b"<%".contains(first) => Ok(None),
        _ => first_match(prefix, [svg::root, document::pdf, document::postscript]),
    }
}

/// The format that binary data probably has, though nothing proves it.
pub(super) fn suggested_by_binary(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    first_match(
        prefix,
        [audio::one_frame, bmff::large_movie, document::binary_pdf, font::eot, tar::with_any_name],
    )
}

type Matcher = fn(Reader<'_>) -> Check<Format>;

/// The bytes that a format starts with, and the check of the rest. The first row that matches wins.
const PROOFS: &[(&[u8], Matcher)] = &[
    // No text has these magic numbers: they are long, and hold control bytes.
    (b"\x89PNG\r\n\x1A\n", |_| Ok(PNG)),
    (b"\0\0\0\x0CJXL \r\n\x87\n", |_| Ok(JPEG_XL)),
    (b"II+\0\x08\0\0\0", |_| Ok(TIFF)),
    (b"MM\0+\0\x08\0\0", |_| Ok(TIFF)),
    (b"MThd\0\0\0\x06", |_| Ok(MIDI)),
    (b"PK\x03\x04", |_| Ok(ZIP)),
    (b"PK\x05\x06\0\0", |_| Ok(ZIP)),       // empty
    (b"PK\x07\x08PK\x03\x04", |_| Ok(ZIP)), // spanned
    (b"PK00PK\x03\x04", |_| Ok(ZIP)),       // to be spanned, but one part was enough
    (b"\xFD7zXZ\0", |_| Ok(XZ)),
    (b"7z\xBC\xAF\x27\x1C", |_| Ok(SEVEN_ZIP)),
    (b"RE~^\x07\0", |_| Ok(RAR)),         // 1.4
    (b"Rar!\x1A\x07\0", |_| Ok(RAR)),     // 1.5 to 4
    (b"Rar!\x1A\x07\x01\0", |_| Ok(RAR)), // 5
    // These are short, or can be spelt with letters.
    (b"\xFF\xD8\xFF", image::jpeg),
    (b"\xFF\x0A", image::jpeg_xl_codestream),
    (b"GIF87a", image::gif),
    (b"GIF89a", image::gif),
    (b"BM", image::bmp),
    (b"\0\0\x01\0", image::icon),
    (b"\0\0\x02\0", image::icon),
    (b"II*\0", image::tiff),
    (b"MM\0*", image::tiff),
    (b"RIFF", chunked::little_endian),
    (b"RF64", chunked::little_endian),
    (b"RIFX", chunked::big_endian),
    (b"FORM", chunked::big_endian),
    (b"\0\0", bmff::branded),
    (b"\x1A\x45\xDF\xA3", matroska::doc_type),
    (b"OggS\0", ogg::streams),
    (b"ID3", audio::tagged),
    (b"\xFF", audio::two_frames),
    (b"fLaC", |reader| audio::flac(reader, 0)),
    (b"wOFF", |reader| font::woff(reader).and(Ok(WOFF))),
    (b"wOF2", |reader| font::woff(reader).and(Ok(WOFF2))),
    (b"\0\x01\0\0", |reader| font::sfnt(reader).and(Ok(TTF))),
    (b"true", |reader| font::sfnt(reader).and(Ok(TTF))),
    (b"OTTO", |reader| font::sfnt(reader).and(Ok(OTF))),
    (b"ttcf", font::collection),
    (b"\x1F\x8B\x08", archive::gzip),
    (b"BZh", archive::bzip2),
    (archive::ZSTD_MAGIC, archive::zstd),
    (b"P*M\x18\x04\0\0\0", archive::parallel_zstd),
    // These have no magic number at the start.
    (b"", bmff::unbranded),
    (b"", tar::with_portable_name),
];

/// For each first byte, the rows of [`PROOFS`] that allow it, as a set of bits.
static ROWS_BY_FIRST_BYTE: [u64; 256] = {
    let mut sets = [0; 256];
    let mut byte = 0;
    while byte < sets.len() {
        let mut row = 0;
        while row < PROOFS.len() {
            let magic = PROOFS[row].0;
            if magic.is_empty() || magic[0] as usize == byte {
                sets[byte] |= 1 << row;
            }
            row += 1;
        }
        byte += 1;
    }
    sets
};

#[inline]
fn first_match<const N: usize>(prefix: Prefix<'_>, signatures: [Matcher; N]) -> Answer<Option<Format>> {
    let reader = Reader(prefix);
    for signature in signatures {
        if let Some(format) = reader.settle(signature(reader))? {
            return Ok(Some(format));
        }
    }
    Ok(None)
}
