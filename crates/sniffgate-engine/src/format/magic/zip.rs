//! What a ZIP archive's first entries say of the format that is built on it.

use crate::format::{
    Format,
    catalog::{APK, DOCX, PPTX, XLSX, ZIP},
    reader::{Check, Miss, Reader, ensure, optional},
};

const MAGIC: &[u8] = b"PK\x03\x04";

// Offsets in an entry's header.
const FLAGS: usize = 6;
const STORED_SIZE: usize = 18;
const NAME_LENGTH: usize = 26;
const EXTRA_LENGTH: usize = 28;
const NAME: usize = 30;

/// What the names of a ZIP's entries show.
#[derive(Clone, Copy)]
pub(in crate::format) enum ZipEntries {
    Unknown,
    /// Only the parts that all Office files have.
    OfficeParts,
    Of(Format),
}

/// EPUB, OpenDocument and their like start with an uncompressed entry `mimetype`, which holds their label.
pub(super) fn declared_type(reader: Reader<'_>) -> Check<Format> {
    reader.expect(0, MAGIC)?;
    reader.expect(NAME_LENGTH, b"\x08\0")?;
    reader.expect(NAME, b"mimetype")?;
    // The entry's size may be missing, so the label is read up to the `PK` that follows it.
    let start = data_start(reader, 0)?;
    let end =
        reader.skip(start, |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'/' | b'.' | b'+' | b'-'))?;
    let label = str::from_utf8(&reader.rest(start)[..end - start]).unwrap_or_default();
    Format::named(label).filter(|&format| ZIP.may_hold(format)).ok_or(Miss::Mismatch)
}

/// Reads entries until one shows the format, or is not one that an Office file has. `found` keeps what was
/// learnt, in case the bytes run out first.
pub(super) fn read_entries(reader: Reader<'_>, found: &mut ZipEntries) -> Check {
    const APP_FILES: &[(&[u8], ())] = &[
        (b"AndroidManifest.xml", ()),
        (b"classes.dex", ()),
        (b"resources.arsc", ()),
        (b"META-INF/com/android/build/", ()),
    ];
    const COMMON_PARTS: &[(&[u8], ())] =
        &[(b"[Content_Types].xml", ()), (b"_rels/", ()), (b"docProps/", ()), (b"customXml/", ())];
    const FOLDERS: &[(&[u8], Format)] = &[(b"word/", DOCX), (b"xl/", XLSX), (b"ppt/", PPTX)];

    let mut entry = 0;
    loop {
        reader.expect_in_reach(entry + NAME)?;
        reader.expect(entry, MAGIC)?;
        let name = entry + NAME;
        if optional(reader.lookup(name, APP_FILES))?.is_some() {
            *found = ZipEntries::Of(APK);
            return Ok(());
        } else if optional(reader.lookup(name, COMMON_PARTS))?.is_some() {
            *found = ZipEntries::OfficeParts;
        } else {
            // Anybody's folder may be called `word`, so it takes one of Office's files inside.
            let format = reader.lookup(name, FOLDERS)?;
            let name_end = name + usize::from(reader.u16_le(entry + NAME_LENGTH)?);
            if optional(reader.lookup(name_end - 4, &[(b".xml", ()), (b"rels", ())]))?.is_some() {
                *found = ZipEntries::Of(format);
                return Ok(());
            }
            ensure(reader.byte(name_end - 1)? == b'/')?;
        }
        entry = next_entry(reader, entry)?;
    }
}

fn data_start(reader: Reader<'_>, entry: usize) -> Check<usize> {
    let name_length = usize::from(reader.u16_le(entry + NAME_LENGTH)?);
    Ok(entry + NAME + name_length + usize::from(reader.u16_le(entry + EXTRA_LENGTH)?))
}

fn next_entry(reader: Reader<'_>, entry: usize) -> Check<usize> {
    /// A writer that streams puts the size after the data.
    const SIZE_COMES_LATER: u16 = 0x08;
    let start = data_start(reader, entry)?;
    if reader.u16_le(entry + FLAGS)? & SIZE_COMES_LATER != 0 {
        return reader.find(start, MAGIC);
    }
    // Anything larger lies past every window.
    let size = u16::try_from(reader.u32_le(entry + STORED_SIZE)?).or(Err(Miss::Mismatch))?;
    Ok(start + usize::from(size))
}
