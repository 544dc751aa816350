//! Formats that start as text, so that the whole first line counts: PDF, PostScript, HLS and WebVTT.

use crate::format::Format;
use crate::format::catalog::{HLS, PDF, POSTSCRIPT, WEBVTT};
use crate::format::reader::{Check, Reader, ensure};

const PDF_MAGIC: &[u8] = b"%PDF-";
const PLAYLIST_MAGIC: &[u8] = b"#EXTM3U";

/// A version at byte 0, and then PDF's syntax or binary data. Prose about PDF has neither.
pub(super) fn pdf(reader: Reader<'_>) -> Check<Format> {
    let header_end = version_end(reader, PDF_MAGIC.len())?;
    expect_pdf_body(reader, header_end).or_else(|_| reader.expect_binary()).and(Ok(PDF))
}

/// Viewers forgive the BOM or blank lines that a careless script prints first.
pub(super) fn pdf_after_blanks(reader: Reader<'_>) -> Check<Format> {
    let start = reader.skip(bom_end(reader)?, is_space)?;
    reader.expect(start, PDF_MAGIC)?;
    expect_pdf_body(reader, version_end(reader, start + PDF_MAGIC.len())?).and(Ok(PDF))
}

/// Viewers also look for the header behind anything else, such as the head of a form's part.
pub(super) fn pdf_after_junk(reader: Reader<'_>) -> Check<Format> {
    version_end(reader, reader.find(0, PDF_MAGIC)? + PDF_MAGIC.len()).and(Ok(PDF))
}

/// Requires a comment or an object: at once, or on the next line that is not blank. Some scanners sign the
/// first line, and some writers do not end it.
fn expect_pdf_body(reader: Reader<'_>, header_end: usize) -> Check {
    if starts_body(reader, header_end)? {
        return Ok(());
    }
    let line_end = reader.skip(header_end, |byte| !matches!(byte, b'\r' | b'\n'))?;
    // Bytes over 7F mark the file as binary, and not every writer makes them a comment.
    let next_line = reader.skip(line_end, |byte| !byte.is_ascii() || is_space(byte))?;
    ensure(starts_body(reader, next_line)?)
}

/// HLS and WebVTT, whose first word ends at whitespace or at the end of the file.
pub(super) fn playlist_or_captions(reader: Reader<'_>) -> Check<Format> {
    const WORDS: &[(&[u8], (usize, Format))] = &[(PLAYLIST_MAGIC, (7, HLS)), (b"WEBVTT", (6, WEBVTT))];
    let start = bom_end(reader)?;
    let (length, format) = reader.lookup(start, WORDS)?;
    ensure(is_space(reader.or_at_end(reader.byte(start + length), b'\n')?)).and(Ok(format))
}

/// Some players forgive the blank lines that a template prints before a playlist.
pub(super) fn playlist_after_blanks(reader: Reader<'_>) -> Check<Format> {
    reader.expect(reader.skip(bom_end(reader)?, is_space)?, PLAYLIST_MAGIC).and(Ok(HLS))
}

fn bom_end(reader: Reader<'_>) -> Check<usize> {
    const BOM: &[u8] = b"\xEF\xBB\xBF";
    Ok(if reader.has(0, BOM)? { BOM.len() } else { 0 })
}

/// A version of the structuring conventions, alone or before the kind of document.
pub(super) fn postscript(reader: Reader<'_>) -> Check<Format> {
    const ENDINGS: &[(&[u8], ())] = &[(b"\r", ()), (b"\n", ()), (b"EPSF", ()), (b"Resource-", ())];
    reader.expect(0, b"%!PS-Adobe-")?;
    reader.lookup(version_end(reader, 11)?, ENDINGS).and(Ok(POSTSCRIPT))
}

/// Skips a digit, a dot, any more digits, and the blanks after them.
fn version_end(reader: Reader<'_>, at: usize) -> Check<usize> {
    ensure(reader.byte(at)?.is_ascii_digit())?;
    reader.expect(at + 1, b".")?;
    reader.skip(reader.skip(at + 2, |byte| byte.is_ascii_digit())?, |byte| matches!(byte, b' ' | b'\t'))
}

/// Whether a comment or something like `1 0 obj` stands at `at`.
fn starts_body(reader: Reader<'_>, at: usize) -> Check<bool> {
    let keyword = reader.skip(at, |byte| byte.is_ascii_digit() || byte == b' ')?;
    reader.has(keyword, if keyword == at { b"%" } else { b"obj" })
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace()
}
