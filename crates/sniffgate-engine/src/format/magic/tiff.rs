//! TIFF, and the camera RAW formats that show themselves in its first directory.

use crate::format::{
    Format,
    catalog::{CR2, DNG, TIFF},
    reader::{Check, Miss, Reader, ensure},
};

const HEADER_LENGTH: u32 = 8;

/// The first directory lies after the header.
pub(super) fn header(reader: Reader<'_>) -> Check<Format> {
    ensure(first_directory(reader)? >= HEADER_LENGTH).and(Ok(TIFF))
}

/// Canon's mark after the header, or a `DNGVersion` tag.
pub(super) fn raw(reader: Reader<'_>) -> Check<Format> {
    const ENTRY_LENGTH: usize = 12;
    const DNG_VERSION: u16 = 0xC612;
    // BigTIFF's header and directories are laid out differently.
    reader.lookup(0, &[(b"II*", ()), (b"MM\0*", ())])?;
    if reader.has(HEADER_LENGTH as usize, b"CR\x02\0")? {
        return Ok(CR2);
    }
    let directory = usize::from(u16::try_from(first_directory(reader)?).or(Err(Miss::Mismatch))?);
    let u16_at = |at| {
        reader.expect_in_reach(at + 1)?;
        if reader.has(0, b"II")? { reader.u16_le(at) } else { reader.u16_be(at) }
    };
    for index in 0..usize::from(u16_at(directory)?) {
        if u16_at(directory + 2 + index * ENTRY_LENGTH)? == DNG_VERSION {
            return Ok(DNG);
        }
    }
    Err(Miss::Mismatch)
}

fn first_directory(reader: Reader<'_>) -> Check<u32> {
    if reader.has(0, b"II")? { reader.u32_le(4) } else { reader.u32_be(4) }
}
