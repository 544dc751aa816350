//! RIFF and IFF: a length, a form type, then named chunks.
//!
//! `RIFF....WAVEfmt ` can be typed. The first chunk's length cannot: its high byte is a control byte.

use crate::format::Format;
use crate::format::catalog::{AIFF, AVI, WAV, WEBP};
use crate::format::reader::{Check, Reader, ensure};

const FORM_TYPE: usize = 8;
const CHUNK_NAME: usize = 12;
const CHUNK_LENGTH: usize = 16;

/// The least length whose high byte is a character of text, the tab.
const TYPABLE_LENGTH: u32 = 0x0900_0000;

pub(super) fn little_endian(reader: Reader<'_>) -> Check<Format> {
    let format = reader.lookup(FORM_TYPE, &[(b"WEBPVP8", WEBP), (b"WAVE", WAV), (b"AVI LIST", AVI)])?;
    reader.expect_tag(CHUNK_NAME)?;
    ensure(reader.u32_le(CHUNK_LENGTH)? < TYPABLE_LENGTH).and(Ok(format))
}

pub(super) fn big_endian(reader: Reader<'_>) -> Check<Format> {
    let format = reader.lookup(FORM_TYPE, &[(b"AIFF", AIFF), (b"AIFC", AIFF), (b"WAVE", WAV)])?;
    reader.expect_tag(CHUNK_NAME)?;
    ensure(reader.u32_be(CHUNK_LENGTH)? < TYPABLE_LENGTH).and(Ok(format))
}
