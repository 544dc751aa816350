//! PDF and PostScript. Both are text at the start, so the whole first line counts.

use crate::format::Format;
use crate::format::catalog::{PDF, POSTSCRIPT};
use crate::format::reader::{Check, Reader, ensure};

/// A version, then a comment or an object: at once, or on the next line that is not blank. Some scanners
/// sign the first line, and some writers do not end it.
pub(super) fn pdf(reader: Reader<'_>) -> Check<Format> {
    // Viewers forgive the BOM or blank lines that a careless script prints first.
    let start = reader.skip(if reader.has(0, b"\xEF\xBB\xBF")? { 3 } else { 0 }, is_space)?;
    reader.expect(start, b"%PDF-")?;
    let at = version_end(reader, start + 5)?;
    if !starts_body(reader, at)? {
        let line_end = reader.skip(at, |byte| !matches!(byte, b'\r' | b'\n'))?;
        // Bytes over 7F mark the file as binary, and not every writer makes them a comment.
        let next_line = reader.skip(line_end, |byte| !byte.is_ascii() || is_space(byte))?;
        ensure(starts_body(reader, next_line)?)?;
    }
    Ok(PDF)
}

/// In binary data the version is enough, since that cannot be prose.
pub(super) fn binary_pdf(reader: Reader<'_>) -> Check<Format> {
    reader.expect(0, b"%PDF-")?;
    version_end(reader, 5).and(Ok(PDF))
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
