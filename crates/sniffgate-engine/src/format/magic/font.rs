//! Fonts. `OTTO`, `true` and `wOFF` can be typed, but the small big-endian counts after them cannot.

use crate::format::Format;
use crate::format::catalog::{EOT, FONT_COLLECTION};
use crate::format::reader::{Check, Reader, ensure};

/// A count of tables, and a first table that has a name and lies after the directory.
pub(super) fn sfnt(reader: Reader<'_>) -> Check {
    let tables = table_count(reader, 4)?;
    reader.expect_tag(12)?;
    ensure((12 + 16 * tables..1 << 28).contains(&reader.u32_be(20)?))
}

/// Either version of WOFF: a count of tables, and a reserved field of zero.
pub(super) fn woff(reader: Reader<'_>) -> Check {
    table_count(reader, 12)?;
    reader.expect(14, b"\0\0")
}

/// Version 1.0 or 2.0, and the high half of a count of fonts.
pub(super) fn collection(reader: Reader<'_>) -> Check<Format> {
    reader.lookup(4, &[(b"\0\x01\0\0\0\0", FONT_COLLECTION), (b"\0\x02\0\0\0\0", FONT_COLLECTION)])
}

/// One of three versions, and the magic number. The file starts with its size, which can be any bytes: as a
/// proof it would keep every other resource waiting.
pub(super) fn eot(reader: Reader<'_>) -> Check<Format> {
    reader.lookup(8, &[(b"\0\0\x01\0", ()), (b"\x01\0\x02\0", ()), (b"\x02\0\x02\0", ())])?;
    reader.expect(34, b"LP").and(Ok(EOT))
}

/// From 1 to 255.
fn table_count(reader: Reader<'_>, at: usize) -> Check<u32> {
    reader.expect(at, b"\0")?;
    let count = reader.byte(at + 1)?;
    ensure(count != 0).and(Ok(count.into()))
}
