//! Programs whose magic number alone is too weak, or is shared.

use crate::{
    bytes::binary::is_binary,
    format::{
        Format,
        catalog::{ELF, FLASH, JAVA_CLASS, MACH_O, PE},
        reader::{Check, Miss, Reader, ensure},
    },
};

/// A word size and a byte order, each 1 or 2.
pub(super) fn elf(reader: Reader<'_>) -> Check<Format> {
    ensure(matches!(reader.array(4)?, [1 | 2, 1 | 2])).and(Ok(ELF))
}

/// A DOS header that points to a PE header. The DOS header's second field is under 512, so its high byte is a
/// control byte, which rules out text that starts with `MZ` at once.
pub(super) fn pe(reader: Reader<'_>) -> Check<Format> {
    const PE_OFFSET: usize = 0x3C;
    ensure(is_binary(reader.byte(3)?))?;
    let offset = usize::from(u16::try_from(reader.u32_le(PE_OFFSET)?).or(Err(Miss::Mismatch))?);
    reader.expect_in_reach(offset + 3)?;
    reader.expect(offset, b"PE\0\0").and(Ok(PE))
}

/// A DOS header alone: the PE header may lie past the window. Its first 64 bytes are mostly zeros.
pub(super) fn dos_header(reader: Reader<'_>) -> Check<Format> {
    reader.expect(0, b"MZ")?;
    ensure(reader.byte(3)? < 2)?;
    ensure(reader.array::<64>(0)?.windows(8).any(|run| run == [0; 8])).and(Ok(PE))
}

/// A processor type, whose two middle bytes are zero in either byte order.
pub(super) fn mach_o(reader: Reader<'_>) -> Check<Format> {
    reader.expect(5, b"\0\0").and(Ok(MACH_O))
}

/// Both start with `CA FE BA BE`. Then Mach-O has a small count of processors, and Java a version from 45 up.
pub(super) fn universal_or_java(reader: Reader<'_>) -> Check<Format> {
    match reader.array(4)? {
        [0, 0, 0, 1..20] => Ok(MACH_O),
        [_, _, 0, 45..128] => Ok(JAVA_CLASS),
        _ => Err(Miss::Mismatch),
    }
}

/// A version, and a length under 128 MiB, whose high byte is a control byte.
pub(super) fn flash(reader: Reader<'_>) -> Check<Format> {
    ensure(matches!(reader.array(3)?, [1..64, _, _, _, 0..8])).and(Ok(FLASH))
}
