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
    at: At,
    /// The optional parts of a gzip header that are still to come.
    flags: u8,
    blocks: DecompressorOxide,
}

/// A place in the wrapper around the blocks.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "which wrapper is read depends on the features")]
enum At {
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
const OPTIONAL: [(u8, At); 4] = [(4, At::ExtraLength(None)), (8, At::Text), (16, At::Text), (2, At::Skip(2))];

impl Inflate {
    #[cfg(feature = "gzip")]
    pub(super) fn gzip() -> Self {
        Self { at: At::Gzip(0), flags: 0, blocks: DecompressorOxide::new() }
    }

    #[cfg(feature = "deflate")]
    pub(super) fn deflate() -> Self {
        Self { at: At::Zlib(None), flags: 0, blocks: DecompressorOxide::new() }
    }

    fn next_field(&mut self) -> At {
        let Some(&(flag, at)) = OPTIONAL.iter().find(|(flag, _)| self.flags & flag != 0) else {
            return At::Blocks;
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
            TINFLStatus::NeedsMoreInput | TINFLStatus::HasMoreOutput => Progress::Hungry,
            _ => Progress::Broken,
        }
    }
}

impl Codec for Inflate {
    fn decode(&mut self, input: &[u8], output: &mut Output) -> Progress {
        for (index, &byte) in input.iter().enumerate() {
            self.at = match (self.at, byte) {
                (At::Blocks, _) => return self.inflate(&input[index..], output),
                (At::Gzip(at @ 0), 0x1F) | (At::Gzip(at @ 1), 0x8B) | (At::Gzip(at @ 2), 8) => {
                    At::Gzip(at + 1)
                }
                (At::Gzip(3), 0..0x20) => {
                    self.flags = byte;
                    At::Skip(6) // The time, the compression level and the operating system.
                }
                (At::Gzip(_), _) => return Progress::Broken,
                (At::ExtraLength(None), _) => At::ExtraLength(Some(byte)),
                (At::ExtraLength(Some(0)) | At::Text, 0) | (At::Skip(1), _) => self.next_field(),
                (At::ExtraLength(Some(low)), _) => At::Skip(u16::from_le_bytes([low, byte])),
                (At::Skip(left), _) => At::Skip(left - 1),
                (At::Text, _) => At::Text,
                (At::Zlib(None), _) => At::Zlib(Some(byte)),
                (At::Zlib(Some(first)), _) if is_zlib_header(first, byte) => At::Blocks,
                (At::Zlib(Some(first)), _) => match self.inflate(&[first, byte], output) {
                    Progress::Hungry => At::Blocks,
                    over => return over,
                },
            };
        }
        Progress::Hungry
    }

    fn footprint(&self) -> usize {
        size_of::<Self>()
    }
}

/// Method 8, a window of at most 32 KiB, no preset dictionary, and the check bits.
fn is_zlib_header(method: u8, flags: u8) -> bool {
    method & 0x8F == 8 && flags & 0x20 == 0 && u16::from_be_bytes([method, flags]).is_multiple_of(31)
}
