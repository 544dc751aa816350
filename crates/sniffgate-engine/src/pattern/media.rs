//! The signatures for MP4, WebM and MP3 without ID3, which take more than a pattern.
//!
//! Each function is a [`Finder`](super::Finder), and runs once its row's pattern may match.

use core::ops::Range;

use super::mpeg_audio;
use crate::bytes::Prefix;

pub(crate) const EBML: &[u8] = b"\x1A\x45\xDF\xA3";

/// A whole `ftyp` box, with a major or compatible brand that starts with `mp4`.
pub(super) fn mp4(prefix: Prefix<'_>) -> Option<Range<usize>> {
    const MAJOR_BRAND: usize = 8;
    const COMPATIBLE_BRANDS: usize = 16;

    let size = u32::from_be_bytes(prefix.array_or(0, [0; 4])) as usize;
    let range = prefix.may_reach(0..size.max(12))?;
    let mut brands = [MAJOR_BRAND].into_iter().chain((COMPATIBLE_BRANDS..size).step_by(4));
    (size.is_multiple_of(4) && brands.any(|offset| prefix.may_hold(offset, b"mp4").is_some()))
        .then_some(range)
}

/// A DocType element that starts in the first 38 bytes and holds `webm`, after any zeros.
///
/// The standard reads the element's length at offset 0 and gives the padded match no end, so by its
/// letter no real file matches.
pub(super) fn webm(prefix: Prefix<'_>) -> Option<Range<usize>> {
    let mut offset = EBML.len();
    while offset < 38 {
        if let Some(id) = prefix.may_hold(offset, b"\x42\x82") {
            let [first] = prefix.array_or(id.end, [0x80]);
            offset = id.end + (first.leading_zeros() as usize + 1).min(8);
            if let Some(name) = prefix.may_hold(prefix.skip(offset, |byte| byte == 0), b"webm") {
                return Some(0..name.end);
            }
        }
        offset += 1;
    }
    None
}

/// A layer III frame header, and another where the first frame ends.
///
/// By the standard's letter nothing matches: this follows the MPEG audio format, as its authors meant.
pub(crate) fn mp3(prefix: Prefix<'_>) -> Option<Range<usize>> {
    /// MPEG-2 at 8 kbit/s and 24 kHz. Missing bytes are taken from this header, which gives the shortest frame.
    const SHORTEST: [u8; 3] = [0xFF, 0xF3, 0x14];
    const HEADER: usize = 4;

    let size = layer_3_frame_length(prefix.array_or(0, SHORTEST)).filter(|&size| size >= HEADER)?;
    layer_3_frame_length(prefix.array_or(size, SHORTEST))?;
    prefix.may_reach(0..size + HEADER)
}

/// The length of the frame whose header starts so, if that is a layer III header.
fn layer_3_frame_length([sync, kind, rates]: [u8; 3]) -> Option<usize> {
    let kind = match kind {
        0xE2 | 0xE3 | 0xF2 | 0xF3 | 0xFA | 0xFB => kind,
        // The standard does not rule out the reserved version, which then counts as MPEG-1.
        0xEA | 0xEB => 0xFB,
        _ => return None,
    };
    mpeg_audio::frame_length([sync, kind, rates])
}
