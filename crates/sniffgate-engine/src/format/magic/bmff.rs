//! The ISO base media file format: MP4 and its relatives, told apart by the brands in their first box.

use core::ops::Range;

use crate::bytes::binary::is_binary;
use crate::format::Format;
use crate::format::catalog::{AVIF, CR3, HEIC, HEIF, M4A, MP4, QUICKTIME, THREE_G2, THREE_GP};
use crate::format::reader::{Check, Miss, Reader, ensure, optional};

/// What brands start with, the most specific first. `None` is a format that is built on these boxes, but is
/// not in the table.
const BRANDS: &[(&[&[u8]], Option<Format>)] = &[
    (&[b"crx "], Some(CR3)),
    (&[b"mjp2", b"mj2s"], None), // Motion JPEG 2000
    (&[b"avif", b"avis", b"avio"], Some(AVIF)),
    (&[b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs"], Some(HEIC)),
    (&[b"mif", b"msf1", b"miaf"], Some(HEIF)),
    (&[b"qt  "], Some(QUICKTIME)),
    (&[b"iso", b"mp4", b"avc1", b"dash", b"cmf", b"msdh"], Some(MP4)),
    (&[b"M4V", b"f4v ", b"F4V ", b"F4P ", b"isml", b"mmp4", b"MSNV", b"XAVC"], Some(MP4)), // vendors' profiles
    (&[b"M4A ", b"M4B ", b"M4P ", b"F4A ", b"F4B "], Some(M4A)),
    (&[b"3g2"], Some(THREE_G2)),
    (&[b"3g"], Some(THREE_GP)),
];

/// A file or segment type box of a sensible size, whose high bytes are zero, with a known brand.
pub(super) fn branded(reader: Reader<'_>) -> Check<Format> {
    reader.lookup(4, &[(b"ftyp", ()), (b"styp", ())])?;
    let size = usize::from(reader.u16_be(2)?);
    ensure((12..=1024).contains(&size))?;
    let mut best = brand_row(reader.array(8)?);
    // A vendor's major brand tells nothing and HEIF's does not tell the codec. The compatible brands may.
    if best.is_none_or(|row| BRANDS[row].1 == Some(HEIF)) {
        for at in (16..size - 3).step_by(4) {
            best = best.into_iter().chain(brand_row(reader.array(at)?)).min();
        }
    }
    best.and_then(|row| BRANDS[row].1).ok_or(Miss::Mismatch)
}

fn brand_row(brand: [u8; 4]) -> Option<usize> {
    BRANDS.iter().position(|(starts, _)| starts.iter().any(|start| brand.starts_with(start)))
}

/// Older QuickTime movies and bare MP4 fragments start with another box. Its size starts with a binary
/// byte, which `The free` and `Too wide` do not.
pub(super) fn unbranded(reader: Reader<'_>) -> Check<Format> {
    const MOVIE: &[(&[u8], Format)] = &[(b"moov", QUICKTIME), (b"mdat", QUICKTIME), (b"moof", MP4)];
    const PADDING: &[(&[u8], ())] = &[(b"wide", ()), (b"free", ()), (b"skip", ()), (b"pnot", ())];
    ensure(is_binary(reader.byte(0)?))?;
    let mut at = 0;
    while optional(reader.lookup(at + 4, PADDING))?.is_some() {
        reader.expect(at, b"\0\0")?;
        let size = usize::from(reader.u16_be(at + 2)?);
        ensure(size >= 8)?;
        at += size;
    }
    reader.lookup(at + 4, MOVIE)
}

/// A movie that starts with so much media data that its size may look like text.
pub(super) fn large_movie(reader: Reader<'_>) -> Check<Format> {
    reader.expect(4, b"mdat").and(Ok(QUICKTIME))
}

/// A movie box at the start of the file, whose only track is sound.
pub(super) fn sound_only(reader: Reader<'_>) -> Check<Format> {
    /// The boxes that a video track must have take more bytes than this.
    const ROOM_FOR_A_TRACK: usize = 400;
    const HANDLER_TYPE: usize = 8;
    let movie = find_box(reader, 0, b"moov")?;
    let track = find_box(reader, movie.start, b"trak")?;
    ensure(movie.end.saturating_sub(track.end) < ROOM_FOR_A_TRACK)?;
    let media = find_box(reader, track.start, b"mdia")?;
    let handler = find_box(reader, media.start, b"hdlr")?;
    reader.expect(handler.start + HANDLER_TYPE, b"soun").and(Ok(M4A))
}

/// Where the data lies of the first box called `name`, among the box at `at` and those after it.
fn find_box(reader: Reader<'_>, mut at: usize, name: &[u8; 4]) -> Check<Range<usize>> {
    const HEADER: usize = 8;
    loop {
        reader.expect_in_reach(at + HEADER - 1)?;
        let end = at.saturating_add(reader.u32_be(at)? as usize);
        ensure((at + HEADER..1 << 30).contains(&end))?;
        if reader.has(at + 4, name)? {
            return Ok(at + HEADER..end);
        }
        at = end;
    }
}
