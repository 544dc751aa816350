//! The headers that take more than a magic number to tell, by the strength of their evidence.
//!
//! A format with a plain magic number needs nothing here: [`rows`] finds it by its row in the table.
//! The comment on each check says what keeps text and random data out.

mod archive;
mod audio;
mod bmff;
mod chunked;
mod document;
mod font;
mod image;
mod matroska;
mod mpeg;
mod ogg;
mod program;
mod rows;
mod svg;
mod tar;
mod tiff;
mod zip;

pub(super) use self::{audio::is_hidden_by_tag, rows::suggested as suggested_by_magic, zip::ZipEntries};
use super::{
    Format,
    catalog::*,
    reader::{Check, Reader},
};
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
    if let Some(format) = rows::proved(prefix)? {
        return Ok(Some(format));
    }
    let mut rows = ROWS_BY_FIRST_BYTE[usize::from(first)];
    while rows != 0 {
        let (magic, rest) = PROOFS[rows.trailing_zeros() as usize];
        if let Some(format) = reader.answer(reader.expect(0, magic).and_then(|()| rest(reader)))? {
            return Ok(Some(format));
        }
        rows &= rows - 1;
    }
    Ok(None)
}

/// Whether more bytes behind `start` could complete a magic number, or the first line of a format that is text.
///
/// Formats that have neither at their start, such as tar, do not count: any word could begin one.
///
/// ```
/// use sniffgate_engine::format::may_begin_signature;
///
/// assert!(may_begin_signature(b"GIF8") && may_begin_signature(b"{\\rt") && !may_begin_signature(b"hello"));
/// ```
pub fn may_begin_signature(start: &[u8]) -> bool {
    let reader = Reader(Prefix::partial(start));
    let is_open = |&(magic, rest): &(&[u8], Matcher)| {
        !magic.is_empty() && reader.answer(reader.expect(0, magic).and_then(|()| rest(reader))).is_err()
    };
    rows::proved(reader.0).is_err() || PROOFS.iter().any(is_open) || suggested_by_text(reader.0).is_err()
}

/// The format that is written as text and starts like this. Prose about such a format can do so too.
#[inline]
pub(super) fn suggested_by_text(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    // Most text is ruled out by its first byte, without asking each signature.
    let may_open_one = |first: &u8| {
        matches!(first, b'<' | b'%' | b'#' | b'{' | b'S' | b'W' | 0 | 0xEF | 0xFE | 0xFF)
            || first.is_ascii_whitespace()
    };
    if prefix.bytes().first().is_none_or(may_open_one) { text_signature(prefix) } else { Ok(None) }
}

fn text_signature(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    const KEYWORDS: &[(&[u8], Format)] = &[
        (b"{\\rtf1", RTF),
        (b"WARC/1.0\r", WARC),
        (b"WARC/1.1\r", WARC),
        (b"WARC/1.0\n", WARC),
        (b"WARC/1.1\n", WARC),
        (b"SIMPLE  =                    T", FITS),
    ];
    first_match(
        prefix,
        [
            svg::root,
            document::pdf_after_blanks,
            document::postscript,
            document::playlist_or_captions,
            |reader| reader.lookup(0, KEYWORDS),
        ],
    )
}

/// The format that binary data probably has, though nothing proves it.
pub(super) fn suggested_by_binary(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    if let Some(format) = rows::suggested(prefix)? {
        return Ok(Some(format));
    }
    first_match(
        prefix,
        [
            audio::one_frame,
            bmff::large_movie,
            font::eot,
            program::dos_header,
            image::dicom,
            tar::with_any_name,
        ],
    )
}

/// Whether the bytes bear out a file name that says `named`, on evidence that is too weak or comes too late
/// to be looked for in every file.
pub(super) fn backs_name(named: Format, prefix: Prefix<'_>) -> Answer<bool> {
    let matcher: Matcher = match named {
        PDF => document::pdf_after_junk,
        HLS => document::playlist_after_blanks,
        POSTSCRIPT => |reader| reader.lookup(0, &[(b"%!", POSTSCRIPT)]),
        SVG => svg::unfinished_prolog,
        MP3 => audio::frame_after_junk,
        MPEG_TS => mpeg::timed_transport_stream,
        NETPBM | PBM | PGM | PPM | PAM => image::netpbm,
        AC3 => |reader| reader.lookup(0, &[(b"\x0B\x77", AC3)]),
        DICOM => |reader| reader.lookup(128, &[(b"DICM", DICOM)]),
        MOBI => |reader| reader.lookup(60, &[(b"BOOKMOBI", MOBI)]),
        CPIO => |reader| reader.lookup(0, &[(b"07070", CPIO), (b"\xC7\x71", CPIO), (b"\x71\xC7", CPIO)]),
        _ => return Ok(false),
    };
    Ok(first_match(prefix, [matcher])?.is_some())
}

/// The narrower format that the window shows in a proved `container`.
pub(super) fn narrow(container: Format, prefix: Prefix<'_>) -> Answer<Option<Format>> {
    let matcher: Matcher = match container {
        ZIP => zip::declared_type,
        TIFF => tiff::raw,
        MP4 => bmff::sound_only,
        WEBM => |reader| matroska::expect_sound_only(reader).and(Ok(WEBM_AUDIO)),
        MATROSKA => |reader| matroska::expect_sound_only(reader).and(Ok(MATROSKA_AUDIO)),
        _ => return Ok(None),
    };
    first_match(prefix, [matcher])
}

/// What the names of the entries in the window show, if `format` is ZIP.
pub(super) fn zip_entries(format: Format, prefix: Prefix<'_>) -> Answer<ZipEntries> {
    let mut found = ZipEntries::Unknown;
    if format == ZIP {
        let reader = Reader(prefix);
        reader.answer(zip::read_entries(reader, &mut found))?;
    }
    Ok(found)
}

type Matcher = fn(Reader<'_>) -> Check<Format>;

/// The bytes that a format starts with, and the check of the rest. The first row that matches wins.
const PROOFS: &[(&[u8], Matcher)] = &[
    (b"\0\0\0\x0CjP  \r\n\x87\n", image::jpeg_2000),
    // These are short, or can be spelt with letters.
    (b"\xFF\xD8\xFF", image::jpeg),
    (b"\xFF\x0A", image::jpeg_xl_codestream),
    (b"GIF87a", image::gif),
    (b"GIF89a", image::gif),
    (b"BM", image::bmp),
    (b"\0\0\x01\0", image::icon),
    (b"\0\0\x02\0", image::icon),
    (b"II*\0", tiff::header),
    (b"MM\0*", tiff::header),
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
    (b"%PDF-", document::pdf),
    (b"G", mpeg::transport_stream),
    (b"\x7FELF", program::elf),
    (b"MZ", program::pe),
    (b"\xFE\xED\xFA\xCE", program::mach_o),
    (b"\xFE\xED\xFA\xCF", program::mach_o),
    (b"\xCE\xFA\xED\xFE", program::mach_o),
    (b"\xCF\xFA\xED\xFE", program::mach_o),
    (b"\xCA\xFE\xBA\xBE", program::universal_or_java),
    // These are all letters, but long enough that text seldom has to wait for the binary data.
    (b"FUJIFILMCCD-RAW ", |reader| reader.expect_binary().and(Ok(RAF))),
    (b"#!AMR\n", |reader| reader.expect_binary().and(Ok(AMR))),
    (b"#!AMR-WB\n", |reader| reader.expect_binary().and(Ok(AMR_WB))),
    (b"AT&TFORM", |reader| reader.expect_binary().and(Ok(DJVU))),
    (b"!<arch>\ndebian-binary", |reader| reader.expect_binary().and(Ok(DEB))),
    // These have no magic number at the start.
    (b"", bmff::unbranded),
    (b"", tar::with_portable_name),
    // These come after tar, whose first name and its padding can look like them: `AC101/` or `CWS/`.
    (b"AC10", |reader| reader.expect(6, b"\0\0\0\0").and(Ok(DWG))),
    (b"FWS", program::flash),
    (b"CWS", program::flash),
    (b"ZWS", program::flash),
    // These come after the boxes, whose size can look like their start codes.
    (b"\0\0\x01\xBA", mpeg::program_stream),
    (b"\0\0\x01\xB3", mpeg::video_stream),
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
        if let Some(format) = reader.answer(signature(reader))? {
            return Ok(Some(format));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_byte_rules_out_no_text_signature_that_could_match() {
        for first in 0..=u8::MAX {
            let start = [first];
            assert_eq!(suggested_by_text(Prefix::partial(&start)), text_signature(Prefix::partial(&start)));
        }
    }
}
