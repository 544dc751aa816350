//! Raster images that have a container of their own.

use crate::bytes::binary::is_binary;
use crate::format::Format;
use crate::format::catalog::{BMP, DICOM, GIF, ICO, JPEG, JPEG_2000, JPEG_XL, NETPBM};
use crate::format::reader::{Check, Miss, Reader, ensure};

/// A second marker, or fill before one. `ÿØÿà` is Latin-1, so the data must be binary too.
pub(super) fn jpeg(reader: Reader<'_>) -> Check<Format> {
    /// Starts a frame of JPEG-LS, which no JPEG decoder reads.
    const LOSSLESS_FRAME: u8 = 0xF7;
    let marker = reader.byte(3)?;
    ensure(marker >= 0xC0 && marker != LOSSLESS_FRAME)?;
    reader.expect_binary().and(Ok(JPEG))
}

/// The brand after the signature box. Motion JPEG 2000 and compound pages have others.
pub(super) fn jpeg_2000(reader: Reader<'_>) -> Check<Format> {
    reader.lookup(20, &[(b"jp2 ", JPEG_2000), (b"jpx ", JPEG_2000)])
}

/// Nearly any bits may follow the two of a bare codestream, so all that can be done is to rule out text.
pub(super) fn jpeg_xl_codestream(reader: Reader<'_>) -> Check<Format> {
    reader.expect_not_utf16().and(Ok(JPEG_XL))
}

/// The screen descriptor holds a binary byte: its aspect ratio is 0, or a side is under 2304 pixels.
pub(super) fn gif(reader: Reader<'_>) -> Check<Format> {
    for at in 6..13 {
        if is_binary(reader.byte(at)?) {
            return Ok(GIF);
        }
    }
    Err(Miss::Mismatch)
}

/// A pixel offset under 16 MiB, the size of a known header, and one plane. The file size is often wrong.
pub(super) fn bmp(reader: Reader<'_>) -> Check<Format> {
    reader.expect(13, b"\0")?;
    let planes_at = match reader.u32_le(14)? {
        12 => 22,
        16 | 40 | 52 | 56 | 64 | 108 | 124 => 26,
        _ => return Err(Miss::Mismatch),
    };
    reader.expect(planes_at, b"\x01\0").and(Ok(BMP))
}

/// Up to 255 images, the first of which is under 16 MiB and starts after the directory. Targa files
/// can start alike, and have no images by this count. So can UTF-32LE, which has a plane for an offset.
pub(super) fn icon(reader: Reader<'_>) -> Check<Format> {
    const SMALL: u32 = 1 << 24;
    const LAST_PLANE: u16 = 16;
    let images = u32::from(reader.u16_le(4)?);
    ensure((1..=255).contains(&images))?;
    ensure((1..SMALL).contains(&reader.u32_le(14)?))?;
    ensure(reader.u16_le(18)? > LAST_PLANE)?;
    ensure((6 + 16 * images..SMALL).contains(&reader.u32_le(18)?)).and(Ok(ICO))
}

/// The mark behind an unused preamble. Scanners write such files with no extension.
pub(super) fn dicom(reader: Reader<'_>) -> Check<Format> {
    reader.expect(0, &[0; 128])?;
    reader.expect(128, b"DICM").and(Ok(DICOM))
}

/// `P` and a digit, then whitespace.
pub(super) fn netpbm(reader: Reader<'_>) -> Check<Format> {
    let [letter, kind, blank] = reader.array(0)?;
    ensure(letter == b'P' && matches!(kind, b'1'..=b'7') && blank.is_ascii_whitespace()).and(Ok(NETPBM))
}
