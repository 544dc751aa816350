//! PDF and PostScript. Both are text at the start, so the whole first line counts.

use crate::format::Format;
use crate::format::catalog::{PDF, POSTSCRIPT};
use crate::format::reader::{Check, Reader, ensure};

/// A version that stands alone on its line, or that a comment or an object follows.
pub(super) fn pdf(reader: Reader<'_>) -> Check<Format> {
    // Viewers forgive the BOM or blank lines that a careless script prints first.
    let start = reader.skip(if reader.has(0, b"\xEF\xBB\xBF")? { 3 } else { 0 }, is_space)?;
    reader.expect(start, b"%PDF-")?;
    let at = version_end(reader, start + 5)?;
    if !matches!(reader.byte(at)?, b'\r' | b'\n' | b'%') {
        // Some scanners sign the first line, and some writers do not end it.
        if !is_object(reader, at)? {
            let next_line = reader.skip(reader.skip(at, |byte| !matches!(byte, b'\r' | b'\n'))?, is_space)?;
            ensure(reader.has(next_line, b"%")? || is_object(reader, next_line)?)?;
        }
    }
    Ok(PDF)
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

/// Whether something like `1 0 obj` stands at `at`.
fn is_object(reader: Reader<'_>, at: usize) -> Check<bool> {
    let keyword = reader.skip(at, |byte| byte.is_ascii_digit() || byte == b' ')?;
    Ok(keyword != at && reader.has(keyword, b"obj")?)
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace()
}
