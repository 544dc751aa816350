//! TIFF, and the camera RAW formats that show themselves in its first directory.

use crate::format::{
    Format,
    catalog::{CR2, DNG, OTHER_RAW, TIFF},
    reader::{Check, Miss, Reader, ensure, optional},
};

const HEADER_LENGTH: u32 = 8;

/// The first directory lies after the header.
pub(super) fn header(reader: Reader<'_>) -> Check<Format> {
    ensure(first_directory(reader)? >= HEADER_LENGTH).and(Ok(TIFF))
}

/// Canon's mark after the header, a `DNGVersion` tag, or the layout that Nikon, Sony and others use: the first
/// image is only a preview, and the photo lies in a directory below it.
pub(super) fn raw(reader: Reader<'_>) -> Check<Format> {
    const ENTRY_LENGTH: usize = 12;
    const VALUE: usize = 8;
    const SUBFILE_TYPE: u16 = 0x00FE;
    const SUB_DIRECTORIES: u16 = 0x014A;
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
    let mut is_preview = false;
    let mut has_sub_directories = false;
    for index in 0..usize::from(u16_at(directory)?) {
        let entry = directory + 2 + index * ENTRY_LENGTH;
        match optional(u16_at(entry))? {
            Some(DNG_VERSION) => return Ok(DNG),
            Some(SUBFILE_TYPE) => is_preview = optional(u32_at(reader, entry + VALUE))? == Some(1),
            Some(SUB_DIRECTORIES) => has_sub_directories = true,
            Some(_) => {}
            None => break,
        }
    }
    ensure(is_preview && has_sub_directories).and(Ok(OTHER_RAW))
}

fn first_directory(reader: Reader<'_>) -> Check<u32> {
    u32_at(reader, 4)
}

fn u32_at(reader: Reader<'_>, at: usize) -> Check<u32> {
    if reader.has(0, b"II")? { reader.u32_le(at) } else { reader.u32_be(at) }
}
