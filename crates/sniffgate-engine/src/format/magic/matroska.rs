//! Matroska and WebM, told apart by the document type in their EBML header (RFC 8794).

use core::ops::Range;

use crate::format::Format;
use crate::format::catalog::{MATROSKA, WEBM};
use crate::format::reader::{Check, Miss, Reader, ensure, optional};

// The IDs of elements.
const DOC_TYPE: &[u8] = b"\x42\x82";
const SEGMENT: &[u8] = b"\x18\x53\x80\x67";
const TRACKS: &[u8] = b"\x16\x54\xAE\x6B";
const TRACK: &[u8] = b"\xAE";
const TRACK_TYPE: &[u8] = b"\x83";

/// Walks the header's elements, so that other EBML documents are left alone.
pub(super) fn doc_type(reader: Reader<'_>) -> Check<Format> {
    let name = find_element(reader, data(reader, 4)?, DOC_TYPE)?;
    reader.lookup(name.start, &[(b"webm", WEBM), (b"matroska", MATROSKA)])
}

/// Requires that there are tracks, and that all of them are sound.
pub(super) fn expect_sound_only(reader: Reader<'_>) -> Check {
    const SOUND: &[u8] = b"\x02";
    let segment = data(reader, 4)?.end;
    reader.expect(segment, SEGMENT)?;
    // The segment's size is not read: it is large, or unknown in a live recording.
    let size = segment + SEGMENT.len();
    let mut tracks = find_element(reader, size + integer_width(reader, size)?..usize::MAX, TRACKS)?;
    let mut has_sound = false;
    while let Some(track) = optional(find_element(reader, tracks.clone(), TRACK))? {
        tracks.start = track.end;
        reader.expect(find_element(reader, track, TRACK_TYPE)?.start, SOUND)?;
        has_sound = true;
    }
    ensure(has_sound && tracks.is_empty())
}

/// Where the data lies of the first element with this `id`, among the elements in `parent`.
fn find_element(reader: Reader<'_>, parent: Range<usize>, id: &[u8]) -> Check<Range<usize>> {
    let mut at = parent.start;
    while at < parent.end {
        reader.expect_in_reach(at)?;
        let element = data(reader, at + integer_width(reader, at)?)?;
        if reader.has(at, id)? {
            return Ok(element);
        }
        at = element.end;
    }
    Err(Miss::Mismatch)
}

/// Where the data lies whose size stands at `at`. No element that is read comes near 64 KiB.
fn data(reader: Reader<'_>, at: usize) -> Check<Range<usize>> {
    let width = integer_width(reader, at)?;
    let mut size = usize::from(reader.byte(at)?) & (0xFF >> width);
    for at in at + 1..at + width {
        ensure(size <= 0xFF)?;
        size = size * 256 + usize::from(reader.byte(at)?);
    }
    Ok(at + width..at + width + size)
}

/// A variable-size integer gives its width in bytes by the position of its first set bit.
fn integer_width(reader: Reader<'_>, at: usize) -> Check<usize> {
    let first = reader.byte(at)?;
    ensure(first != 0).and(Ok(first.leading_zeros() as usize + 1))
}
