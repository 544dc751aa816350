//! MPEG transport and program streams.

use crate::{
    bytes::binary::is_binary,
    format::{
        Format,
        catalog::{MPEG, MPEG_TS},
        reader::{Check, Reader, ensure},
    },
};

const SYNC: &[u8] = b"G";
const PACKET_LENGTH: usize = 188;

/// Packets of 188 bytes, as in HLS segments.
pub(super) fn transport_stream(reader: Reader<'_>) -> Check<Format> {
    packets(reader, 0, PACKET_LENGTH)
}

/// Camcorders and Blu-ray put four bytes of any value before each packet.
pub(super) fn timed_transport_stream(reader: Reader<'_>) -> Check<Format> {
    packets(reader, 4, PACKET_LENGTH + 4)
}

/// Three packets, or two if no more can be seen. The first has no error flag, is not scrambled, and has a
/// control byte in its header, which rules out text that starts with `G` at once.
fn packets(reader: Reader<'_>, start: usize, spacing: usize) -> Check<Format> {
    reader.expect(start, SYNC)?;
    let header @ [flags, _, kind, _] = reader.array(start + 1)?;
    ensure(flags < 0x80 && (0x10..0x40).contains(&kind) && header.into_iter().any(is_binary))?;
    reader.expect_in_reach(start + spacing)?;
    reader.expect(start + spacing, SYNC)?;
    reader.or_at_end(reader.expect(start + 2 * spacing, SYNC), ()).and(Ok(MPEG_TS))
}

/// A pack header with the marker bits of MPEG-1 or MPEG-2.
pub(super) fn program_stream(reader: Reader<'_>) -> Check<Format> {
    let clock = reader.byte(4)?;
    ensure(clock & 0xF1 == 0x21 || clock & 0xC4 == 0x44).and(Ok(MPEG))
}

/// A sequence header, whose picture is at least 16 pixels wide. In UTF-32 text this byte is zero.
pub(super) fn video_stream(reader: Reader<'_>) -> Check<Format> {
    ensure(reader.byte(4)? != 0).and(Ok(MPEG))
}
