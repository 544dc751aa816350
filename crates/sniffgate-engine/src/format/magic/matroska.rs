//! Matroska and WebM, told apart by the document type in their EBML header (RFC 8794).

use crate::format::Format;
use crate::format::catalog::{MATROSKA, WEBM};
use crate::format::reader::{Check, Miss, Reader, ensure};

const DOC_TYPE: &[u8] = b"\x42\x82";

/// Walks the header's elements, so that other EBML documents are left alone.
pub(super) fn doc_type(reader: Reader<'_>) -> Check<Format> {
    let header = data(reader, 4)?;
    let mut at = header.start;
    while at < header.end {
        let element = data(reader, at + integer_width(reader, at)?)?;
        if reader.has(at, DOC_TYPE)? {
            return reader.lookup(element.start, &[(b"webm", WEBM), (b"matroska", MATROSKA)]);
        }
        at = element.end;
    }
    Err(Miss::Mismatch)
}

/// Where the data lies whose size stands at `at`. Nothing in a header comes near 64 KiB.
fn data(reader: Reader<'_>, at: usize) -> Check<core::ops::Range<usize>> {
    let width = integer_width(reader, at)?;
    let mut size = usize::from(reader.byte(at)?) & (0xFF >> width);
    for at in at + 1..at + width {
        ensure(size <= 0xFF)?;
        size = size * 256 + usize::from(reader.byte(at)?);
    }
    Ok(at + width..at + width + size)
}

/// A variable-size integer gives its width in bytes by the position of its first set bit.
fn integer_width(reader: Reader<'_>, at: usize) -> Check<usize> {
    let first = reader.byte(at)?;
    ensure(first != 0).and(Ok(first.leading_zeros() as usize + 1))
}
