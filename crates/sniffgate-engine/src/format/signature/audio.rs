//! Audio without a container: MPEG frames, AAC in ADTS frames, FLAC, and the ID3 tags before them.
//!
//! A frame header is weak evidence. One random start in ten thousand is one, and so are the Russian words
//! `ясно` and `ягода` in Windows-1251.

use crate::format::Format;
use crate::format::catalog::{AAC, FLAC, ID3_TAGGED, MP3};
use crate::format::reader::{Check, Miss, Reader, ensure, optional};

/// A frame that a second one of the same stream follows, or that holds an encoder's summary of the file.
pub(super) fn two_frames(reader: Reader<'_>) -> Check<Format> {
    let first = Frame::read(reader, 0)?;
    if !first.holds_summary(reader)? {
        reader.expect_in_reach(first.length)?;
        ensure(Frame::read(reader, first.length)?.stream == first.stream)?;
    }
    reader.expect_no_text().and(Ok(first.format))
}

/// A frame alone: at high bit rates the second lies past the window.
pub(super) fn one_frame(reader: Reader<'_>) -> Check<Format> {
    let frame = Frame::read(reader, 0)?;
    reader.expect_no_text().and(Ok(frame.format))
}

/// The first metadata block is STREAMINFO, of 34 bytes, with or without the flag of the last block.
pub(super) fn flac(reader: Reader<'_>, at: usize) -> Check<Format> {
    reader.lookup(at, &[(b"fLaC\0\0\0\x22", FLAC), (b"fLaC\x80\0\0\x22", FLAC)])
}

/// An ID3v2 tag, whose version is a control byte, and the audio after it if that is in sight.
pub(super) fn tagged(reader: Reader<'_>) -> Check<Format> {
    let end = tag_end(reader, 0)?;
    let audio = optional(audio_after_tag(reader, end));
    Ok(reader.or_at_end(audio, None)?.unwrap_or(ID3_TAGGED))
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
        // Layer I is left out: nobody uses it, and its header starts like the BOM of UTF-16LE.
        match reader.byte(at + 1)? {
            0xF0 | 0xF1 | 0xF8 | 0xF9 => Self::adts(reader.array(at)?),
            0xFA | 0xFB => Self::mpeg(reader.array(at)?, &MPEG_1_LAYER_3),
            0xFC | 0xFD => Self::mpeg(reader.array(at)?, &MPEG_1_LAYER_2),
            0xF2 | 0xF3 => Self::mpeg(reader.array(at)?, &MPEG_2_LAYER_3),
            0xF4 | 0xF5 => Self::mpeg(reader.array(at)?, &MPEG_2_LAYER_2),
            0xE2 | 0xE3 => Self::mpeg(reader.array(at)?, &MPEG_2_5_LAYER_3),
            _ => Err(Miss::Mismatch),
        }
    }

    fn mpeg([_, kind, rates, mode]: [u8; 4], layer: &Layer) -> Check<Self> {
        const RESERVED_EMPHASIS: u8 = 2;
        let (bit_rate, sampling_rate, padding) = (rates >> 4, (rates >> 2) & 3, (rates >> 1) & 1);
        let bit_rate = layer.kilobits.get(usize::from(bit_rate).wrapping_sub(1)).ok_or(Miss::Mismatch)?;
        let hertz = layer.hertz.get(usize::from(sampling_rate)).ok_or(Miss::Mismatch)?;
        ensure(mode & 3 != RESERVED_EMPHASIS)?;
        let length = layer.samples / 8 * bit_rate * 1000 / hertz + usize::from(padding);
        Ok(Self { format: MP3, stream: [kind >> 1, sampling_rate], length })
    }

    fn adts([_, kind, rates, high, middle, low]: [u8; 6]) -> Check<Self> {
        const HEADER: usize = 7;
        const SAMPLING_RATES: u8 = 13;
        let sampling_rate = (rates >> 2) & 0x0F;
        let length = (u32::from_be_bytes([0, high & 3, middle, low]) >> 5) as usize;
        ensure(sampling_rate < SAMPLING_RATES && length > HEADER)?;
        Ok(Self { format: AAC, stream: [kind >> 1, sampling_rate], length })
    }

    /// Whether this frame, at the start of the resource, has a summary where its side information ends.
    fn holds_summary(&self, reader: Reader<'_>) -> Check<bool> {
        for at in [13, 21, 36].into_iter().filter(|at| at + 4 < self.length) {
            if optional(reader.lookup(at, &[(b"Xing\0", ()), (b"Info\0", ()), (b"VBRI\0", ())]))?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A layer of one version of MPEG audio.
struct Layer {
    samples: usize,
    /// By index, from 1. Index 0 is the free format, whose frames have no stated length.
    kilobits: [usize; 14],
    hertz: [usize; 3],
}

const MPEG_1_LAYER_3: Layer = Layer {
    samples: 1152,
    kilobits: [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
    hertz: [44100, 48000, 32000],
};
const MPEG_1_LAYER_2: Layer =
    Layer { kilobits: [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384], ..MPEG_1_LAYER_3 };
const MPEG_2_LAYER_3: Layer = Layer {
    samples: 576,
    kilobits: [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
    hertz: [22050, 24000, 16000],
};
const MPEG_2_LAYER_2: Layer = Layer { samples: 1152, ..MPEG_2_LAYER_3 };
const MPEG_2_5_LAYER_3: Layer = Layer { hertz: [11025, 12000, 8000], ..MPEG_2_LAYER_3 };
