//! Audio without a container: MPEG frames, AAC in ADTS frames, FLAC, and the ID3 tags before them.
//!
//! A frame header is weak evidence. One random start in ten thousand is one, and so are the Russian words
//! `ясно` and `ягода` in Windows-1251.

use crate::bytes::Prefix;
use crate::format::Format;
use crate::format::catalog::{AAC, FLAC, MP3};
use crate::format::reader::{Check, Miss, Reader, ensure, optional};
use crate::pattern::mpeg_audio;

/// A frame that a second one of the same stream follows, or that holds an encoder's summary of the file.
pub(super) fn two_frames(reader: Reader<'_>) -> Check<Format> {
    let first = Frame::read(reader, 0)?;
    if !holds_summary(reader)? {
        reader.expect_in_reach(first.length)?;
        ensure(Frame::read(reader, first.length)?.stream == first.stream)?;
    }
    reader.expect_not_utf16().and(Ok(first.format))
}

/// A frame alone: at high bit rates the second lies past the window.
pub(super) fn one_frame(reader: Reader<'_>) -> Check<Format> {
    let frame = Frame::read(reader, 0)?;
    reader.expect_not_utf16().and(Ok(frame.format))
}

/// A frame after junk, as in a file that was padded, or cut from a stream.
pub(super) fn frame_after_junk(reader: Reader<'_>) -> Check<Format> {
    let mut at = reader.find(0, b"\xFF")?;
    while optional(Frame::read(reader, at))?.is_none_or(|frame| frame.format != MP3) {
        at = reader.find(at + 1, b"\xFF")?;
    }
    reader.expect_not_utf16().and(Ok(MP3))
}

/// The first metadata block is STREAMINFO, of 34 bytes, with or without the flag of the last block.
pub(super) fn flac(reader: Reader<'_>, at: usize) -> Check<Format> {
    reader.lookup(at, &[(b"fLaC\0\0\0\x22", FLAC), (b"fLaC\x80\0\0\x22", FLAC)])
}

/// An ID3v2 tag, whose version is a control byte. If the audio after it is out of sight, it is nearly always MP3.
pub(super) fn tagged(reader: Reader<'_>) -> Check<Format> {
    Ok(tagged_audio(reader)?.unwrap_or(MP3))
}

/// Whether the file opens with a tag, and the window does not show what audio follows.
pub(in crate::format) fn is_hidden_by_tag(prefix: Prefix<'_>) -> bool {
    matches!(tagged_audio(Reader(prefix)), Ok(None))
}

fn tagged_audio(reader: Reader<'_>) -> Check<Option<Format>> {
    let end = tag_end(reader, 0)?;
    reader.or_at_end(optional(audio_after_tag(reader, end)), None)
}

fn audio_after_tag(reader: Reader<'_>, mut at: usize) -> Check<Format> {
    // Taggers stack their tags, and pad them beyond the size that they state.
    while let Some(end) = reader.expect_in_reach(at).and_then(|()| optional(tag_end(reader, at)))? {
        at = end;
    }
    at = reader.skip(at, |byte| byte == 0)?;
    optional(Frame::read(reader, at))?.map_or_else(|| flac(reader, at), |frame| Ok(frame.format))
}

fn tag_end(reader: Reader<'_>, at: usize) -> Check<usize> {
    const HEADER: usize = 10;
    const HAS_FOOTER: u8 = 0x10;
    reader.expect(at, b"ID3")?;
    ensure(matches!(reader.byte(at + 3)?, 2..=4))?;
    let [_revision, flags, digits @ ..] = reader.array::<6>(at + 4)?;
    ensure(digits.is_ascii())?;
    let size = digits.iter().fold(0, |size, &digit| size * 128 + usize::from(digit));
    Ok(at + HEADER + size + if flags & HAS_FOOTER == 0 { 0 } else { HEADER })
}

/// A frame header without a reserved value.
struct Frame {
    format: Format,
    /// The bits that all frames of a stream share: version, layer and sampling rate.
    stream: [u8; 2],
    length: usize,
}

impl Frame {
    fn read(reader: Reader<'_>, at: usize) -> Check<Self> {
        reader.expect(at, b"\xFF")?;
        match reader.byte(at + 1)? {
            0xF0 | 0xF1 | 0xF8 | 0xF9 => Self::adts(reader.array(at)?),
            0xE0.. => Self::mpeg(reader.array(at)?),
            _ => Err(Miss::Mismatch),
        }
    }

    fn mpeg([sync, kind, rates, mode]: [u8; 4]) -> Check<Self> {
        const FREE_FORMAT: u8 = 0;
        const RESERVED_EMPHASIS: u8 = 2;
        ensure(rates >> 4 != FREE_FORMAT && mode & 3 != RESERVED_EMPHASIS)?;
        let length = mpeg_audio::frame_length([sync, kind, rates]).ok_or(Miss::Mismatch)?;
        Ok(Self { format: MP3, stream: [kind >> 1, (rates >> 2) & 3], length })
    }

    fn adts([_, kind, rates, high, middle, low]: [u8; 6]) -> Check<Self> {
        const HEADER: usize = 7;
        const SAMPLING_RATES: u8 = 13;
        let sampling_rate = (rates >> 2) & 0x0F;
        let length = (u32::from_be_bytes([0, high & 3, middle, low]) >> 5) as usize;
        ensure(sampling_rate < SAMPLING_RATES && length > HEADER)?;
        Ok(Self { format: AAC, stream: [kind >> 1, sampling_rate], length })
    }
}

/// Whether the first frame has a summary where its side information ends, which depends on the version and
/// the channels.
fn holds_summary(reader: Reader<'_>) -> Check<bool> {
    for at in [13, 21, 36] {
        if optional(reader.lookup(at, &[(b"Xing\0", ()), (b"Info\0", ()), (b"VBRI\0", ())]))?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
