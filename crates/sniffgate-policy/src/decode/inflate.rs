//! `gzip` (RFC 1952) and `deflate` (RFC 1950, or bare RFC 1951, which browsers accept too).
//!
//! The output is the start of the stream, so it serves as the dictionary as well. The stream ends with
//! its last block: the checksum after it covers more than a window, and is never looked at.

use miniz_oxide::inflate::{
    TINFLStatus,
    core::{
        DecompressorOxide, decompress,
        inflate_flags::{TINFL_FLAG_HAS_MORE_INPUT, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF},
    },
};

use super::{Codec, Output, Progress};

pub(super) struct Inflate {
    position: Position,
    /// The optional parts of a gzip header that are still to come.
    flags: u8,
    blocks: DecompressorOxide,
}

/// A place in the wrapper around the blocks.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "which wrapper is read depends on the features")]
enum Position {
    /// This many bytes into gzip's fixed fields.
    Gzip(u8),
    /// At the length of gzip's extra field, or after its low byte.
    ExtraLength(Option<u8>),
    Skip(u16),
    /// In a file name or a comment.
    Text,
    /// At what may be a zlib header, or after its first byte.
    Zlib(Option<u8>),
    Blocks,
}

/// gzip's optional fields in their order: the flag of each, and how it starts.
const OPTIONAL: [(u8, Position); 4] =
    [(4, Position::ExtraLength(None)), (8, Position::Text), (16, Position::Text), (2, Position::Skip(2))];

impl Inflate {
    #[cfg(feature = "gzip")]
    pub(super) fn gzip() -> Self {
        Self { position: Position::Gzip(0), flags: 0, blocks: DecompressorOxide::new() }
    }

    #[cfg(feature = "deflate")]
    pub(super) fn deflate() -> Self {
        Self { position: Position::Zlib(None), flags: 0, blocks: DecompressorOxide::new() }
    }

    fn next_field(&mut self) -> Position {
        let Some(&(flag, at)) = OPTIONAL.iter().find(|(flag, _)| self.flags & flag != 0) else {
            return Position::Blocks;
        };
        self.flags &= !flag;
        at
    }

    fn inflate(&mut self, input: &[u8], output: &mut Output) -> Progress {
        let flags = TINFL_FLAG_HAS_MORE_INPUT | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        let (status, _, written) =
            decompress(&mut self.blocks, input, &mut output.bytes, output.filled, flags);
        output.filled += written;
        match status {
            TINFLStatus::Done => Progress::Ended,
            TINFLStatus::NeedsMoreInput | TINFLStatus::HasMoreOutput => Progress::NeedsInput,
            _ => Progress::Broken,
        }
    }
}

impl Codec for Inflate {
    fn decode(&mut self, input: &[u8], output: &mut Output) -> Progress {
        for (index, &byte) in input.iter().enumerate() {
            self.position = match (self.position, byte) {
                (Position::Blocks, _) => return self.inflate(&input[index..], output),
                (Position::Gzip(at @ 0), 0x1F)
                | (Position::Gzip(at @ 1), 0x8B)
                | (Position::Gzip(at @ 2), 8) => Position::Gzip(at + 1),
                (Position::Gzip(3), 0..0x20) => {
                    self.flags = byte;
                    Position::Skip(6) // The time, the compression level and the operating system.
                }
                (Position::Gzip(_), _) => return Progress::Broken,
                (Position::ExtraLength(None), _) => Position::ExtraLength(Some(byte)),
                (Position::ExtraLength(Some(0)) | Position::Text, 0) | (Position::Skip(1), _) => {
                    self.next_field()
                }
                (Position::ExtraLength(Some(low)), _) => Position::Skip(u16::from_le_bytes([low, byte])),
                (Position::Skip(left), _) => Position::Skip(left - 1),
                (Position::Text, _) => Position::Text,
                (Position::Zlib(None), _) => Position::Zlib(Some(byte)),
                (Position::Zlib(Some(first)), _) if is_zlib_header(first, byte) => Position::Blocks,
                (Position::Zlib(Some(first)), _) => match self.inflate(&[first, byte], output) {
                    Progress::NeedsInput => Position::Blocks,
                    finished => return finished,
                },
            };
        }
        Progress::NeedsInput
    }

    fn memory_in_use(&self) -> usize {
        size_of::<Self>()
    }
}

/// Method 8, a window of at most 32 KiB, no preset dictionary, and the check bits.
fn is_zlib_header(method: u8, flags: u8) -> bool {
    method & 0x8F == 8 && flags & 0x20 == 0 && u16::from_be_bytes([method, flags]).is_multiple_of(31)
}
