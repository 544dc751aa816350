//! The ISO base media file format: MP4 and its relatives, told apart by the brands in their first box.

use crate::bytes::binary::is_binary;
use crate::format::Format;
use crate::format::catalog::{AVIF, HEIC, HEIF, M4A, MP4, QUICKTIME, THREE_G2, THREE_GP};
use crate::format::reader::{Check, Miss, Reader, ensure, optional};

/// What brands start with, the most telling first. `None` is a format that is built on these boxes, and
/// that no browser plays.
const BRANDS: &[(&[&[u8]], Option<Format>)] = &[
    (&[b"crx ", b"mjp2", b"mj2s"], None), // Canon RAW, Motion JPEG 2000
    (&[b"avif", b"avis", b"avio"], Some(AVIF)),
    (&[b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs"], Some(HEIC)),
    (&[b"mif", b"msf1", b"miaf"], Some(HEIF)),
    (&[b"qt  "], Some(QUICKTIME)),
    (&[b"iso", b"mp4", b"avc1", b"dash", b"cmf", b"msdh"], Some(MP4)),
    (&[b"M4V", b"f4v ", b"F4V ", b"isml", b"mmp4", b"MSNV", b"XAVC"], Some(MP4)), // vendors' profiles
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
