//! tar, which starts with a file name and so looks like text for up to 100 bytes.

use crate::format::Format;
use crate::format::catalog::TAR;
use crate::format::reader::{Check, Reader, ensure};

const NAME_LENGTH: usize = 100;
const CHECKSUM: core::ops::Range<usize> = 148..156;
const MAGIC: usize = 257;
const HEADER_LENGTH: usize = 512;

/// Only a name of the usual characters leads to a proof. That rules out prose at its first space, and JSON
/// and markup at their first byte, so that they are not kept waiting.
pub(super) fn with_portable_name(reader: Reader<'_>) -> Check<Format> {
    let is_portable = |byte: u8| byte.is_ascii_alphanumeric() || b"./_-+@~".contains(&byte);
    let name = reader.rest(0).iter().take(NAME_LENGTH);
    ensure(name.take_while(|&&byte| byte != 0).all(|&byte| is_portable(byte)))?;
    with_any_name(reader)
}

/// A name padded with zeros, a mode in octal, then the POSIX or GNU magic, or else the right checksum.
pub(super) fn with_any_name(reader: Reader<'_>) -> Check<Format> {
    ensure(reader.byte(0)? != 0)?;
    let mut padding = reader.rest(0).iter().take(NAME_LENGTH).skip_while(|&&byte| byte >= b' ');
    ensure(padding.all(|&byte| byte == 0))?;
    octal(reader, NAME_LENGTH)?;
    if reader.has(MAGIC, b"ustar\0")? || reader.has(MAGIC, b"ustar  \0")? {
        return Ok(TAR);
    }
    let stated = octal(reader, CHECKSUM.start)?;
    let mut header = reader.array::<HEADER_LENGTH>(0)?;
    header[CHECKSUM].fill(b' ');
    ensure(header.into_iter().map(u32::from).sum::<u32>() == stated)?;
    reader.expect_binary().and(Ok(TAR))
}

/// The number in a field of eight bytes: octal digits between spaces or zeros.
fn octal(reader: Reader<'_>, at: usize) -> Check<u32> {
    (at..at + 8).try_fold(0, |number, at| match reader.byte(at)? {
        digit @ b'0'..=b'7' => Ok(number * 8 + u32::from(digit - b'0')),
        other => ensure(matches!(other, b' ' | 0)).and(Ok(number)),
    })
}
