//! Compressed streams whose magic number alone is too weak.

use crate::format::Format;
use crate::format::catalog::{BZIP2, GZIP, ZSTD};
use crate::format::reader::{Check, Reader, ensure};

pub(super) const ZSTD_MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";

/// The reserved flags are clear (RFC 1952).
pub(super) fn gzip(reader: Reader<'_>) -> Check<Format> {
    ensure(reader.byte(3)? < 0x20).and(Ok(GZIP))
}

/// A block size, then the end of the stream or a block. `BZh91AY&SY` can be typed, but not the pointer after
/// the block's checksum: it is under 900,000, which makes its first byte a control byte.
pub(super) fn bzip2(reader: Reader<'_>) -> Check<Format> {
    ensure(matches!(reader.byte(3)?, b'1'..=b'9'))?;
    let has_block = reader.lookup(4, &[(b"1AY&SY", true), (b"\x17\x72\x45\x38\x50\x90", false)])?;
    ensure(!has_block || reader.byte(14)? <= 6).and(Ok(BZIP2))
}

/// The reserved bit is clear (RFC 8878). `(µ/ý` is Latin-1, so the data must be binary too.
pub(super) fn zstd(reader: Reader<'_>) -> Check<Format> {
    ensure(reader.byte(4)? & 0x08 == 0)?;
    reader.expect_binary().and(Ok(ZSTD))
}

/// `pzstd` puts a skippable frame of four bytes first. LZ4 has such frames too, so the next one decides.
pub(super) fn parallel_zstd(reader: Reader<'_>) -> Check<Format> {
    reader.expect(12, ZSTD_MAGIC).and(Ok(ZSTD))
}
