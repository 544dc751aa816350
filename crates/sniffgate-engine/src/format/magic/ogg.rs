//! Ogg (RFC 3533), named after the codecs that its opening pages announce.

use crate::format::Format;
use crate::format::catalog::{OGG, OGG_AUDIO, OGG_VIDEO};
use crate::format::reader::{Check, Reader, ensure, optional};

const FLAGS: usize = 5;
const SEGMENT_COUNT: usize = 26;
const BEGINS_STREAM: u8 = 0x02;

/// What a stream's first packet starts with.
const CODECS: &[(&[u8], Format)] = &[
    (b"\x01vorbis", OGG_AUDIO),
    (b"OpusHead", OGG_AUDIO),
    (b"\x7FFLAC", OGG_AUDIO),
    (b"Speex   ", OGG_AUDIO),
    (b"\x80theora", OGG_VIDEO),
    (b"OVP80", OGG_VIDEO),
    (b"BBCD\0", OGG_VIDEO),    // Dirac
    (b"\x01video", OGG_VIDEO), // OGM, with any codec
];

/// The version and the flags are both control bytes.
pub(super) fn streams(reader: Reader<'_>) -> Check<Format> {
    ensure(reader.byte(FLAGS)? < 0x08)?;
    let mut format = OGG;
    let walked = walk_opening_pages(reader, &mut format);
    reader.or_at_end(walked, ()).and(Ok(format))
}

/// Every stream's first page comes before any other page. Video may follow audio, or a Skeleton stream.
fn walk_opening_pages(reader: Reader<'_>, format: &mut Format) -> Check {
    let mut page = 0;
    while *format != OGG_VIDEO && reader.has(page, b"OggS\0")? && reader.byte(page + FLAGS)? == BEGINS_STREAM
    {
        let sizes = page + SEGMENT_COUNT + 1;
        let packet = sizes + usize::from(reader.byte(page + SEGMENT_COUNT)?);
        *format = optional(reader.lookup(packet, CODECS))?.unwrap_or(*format);
        page = (sizes..packet).try_fold(packet, |end, at| Ok(end + usize::from(reader.byte(at)?)))?;
    }
    Ok(())
}
