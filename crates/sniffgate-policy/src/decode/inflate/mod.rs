//! `gzip` (RFC 1952) and `deflate` (RFC 1950, or bare RFC 1951, which browsers accept too).
//!
//! The output is the start of the stream, so it serves as the dictionary as well. The stream ends with
//! its last block: the checksum after it covers more than a window, and is never looked at.

mod size;

use miniz_oxide::inflate::{
    TINFLStatus,
    core::{
        DecompressorOxide, decompress,
        inflate_flags::{
            TINFL_FLAG_HAS_MORE_INPUT, TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY,
            TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
        },
    },
};

pub(super) use self::size::Counter;
use super::{Codec, Output, Progress};
use crate::header::content_encoding::is_zlib_header;

/// Each block has its code tables built anew, and an empty one takes only ten bits. So a stream may have this many
/// blocks, which is eight for each byte of the default window.
const FREE_BLOCKS: u64 = 4096;
/// It earns one more by yielding this many bytes, which costs about as much as the tables.
const DECODED_PER_BLOCK: u64 = 1024;
/// And one by sending this many, which leaves room for a flush after each short record, and for zlib's least
/// `memLevel`. That ends a block after 127 symbols.
const ENCODED_PER_BLOCK: u64 = 32;

pub(super) struct Inflate {
    start: Position,
    position: Position,
    /// The optional parts of a gzip header that are still to come.
    flags: u8,
    /// The length of the checksum after the blocks, as the header implies it.
    trailer: usize,
    blocks: DecompressorOxide,
    block_count: u64,
    /// How many bytes of blocks have gone in.
    encoded_size: u64,
    /// How many bytes have come out.
    size: u64,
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
        Self::at(Position::Gzip(0))
    }

    #[cfg(feature = "deflate")]
    pub(super) fn deflate() -> Self {
        Self::at(Position::Zlib(None))
    }

    fn at(start: Position) -> Self {
        let blocks = DecompressorOxide::new();
        Self {
            start,
            position: start,
            flags: 0,
            trailer: 0,
            blocks,
            block_count: 0,
            encoded_size: 0,
            size: 0,
        }
    }

    /// Gets ready for another stream, and goes on counting. Gives the length of the last one's trailer.
    fn restart(&mut self) -> usize {
        self.position = self.start;
        self.blocks.init();
        std::mem::take(&mut self.trailer)
    }

    fn next_field(&mut self) -> Position {
        let Some(&(flag, at)) = OPTIONAL.iter().find(|(flag, _)| self.flags & flag != 0) else {
            return Position::Blocks;
        };
        self.flags &= !flag;
        at
    }

    fn inflate(&mut self, input: &mut &[u8], output: &mut Output) -> Progress {
        let flags = TINFL_FLAG_HAS_MORE_INPUT
            | TINFL_FLAG_STOP_ON_BLOCK_BOUNDARY
            | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        loop {
            let (status, used, written) =
                decompress(&mut self.blocks, input, &mut output.bytes, output.filled, flags);
            *input = &input[used..];
            output.filled += written;
            self.encoded_size += used as u64;
            self.size += written as u64;
            match status {
                TINFLStatus::BlockBoundary | TINFLStatus::Done => self.block_count += 1,
                TINFLStatus::NeedsMoreInput | TINFLStatus::HasMoreOutput => return Progress::NeedsInput,
                _ => return Progress::Broken,
            }
            let earned = self.size / DECODED_PER_BLOCK + self.encoded_size / ENCODED_PER_BLOCK;
            if self.block_count > FREE_BLOCKS + earned {
                return Progress::Broken;
            } else if status == TINFLStatus::Done {
                return Progress::Ended;
            }
        }
    }

    /// Decodes until the stream ends, `input` is used up or `output` is full. What is left stays in `input`.
    fn read(&mut self, input: &mut &[u8], output: &mut Output) -> Progress {
        while !matches!(self.position, Position::Blocks) {
            let Some(&byte) = input.split_off_first() else { return Progress::NeedsInput };
            self.position = match (self.position, byte) {
                (Position::Gzip(at @ 0), 0x1F)
                | (Position::Gzip(at @ 1), 0x8B)
                | (Position::Gzip(at @ 2), 8) => Position::Gzip(at + 1),
                (Position::Gzip(3), 0..0x20) => {
                    (self.flags, self.trailer) = (byte, 8);
                    Position::Skip(6) // The time, the compression level and the operating system.
                }
                (Position::Gzip(_) | Position::Blocks, _) => return Progress::Broken,
                (Position::ExtraLength(None), _) => Position::ExtraLength(Some(byte)),
                (Position::ExtraLength(Some(0)) | Position::Text, 0) | (Position::Skip(1), _) => {
                    self.next_field()
                }
                (Position::ExtraLength(Some(low)), _) => Position::Skip(u16::from_le_bytes([low, byte])),
                (Position::Skip(left), _) => Position::Skip(left - 1),
                (Position::Text, _) => Position::Text,
                (Position::Zlib(None), _) => Position::Zlib(Some(byte)),
                (Position::Zlib(Some(first)), _) if is_zlib_header(first, byte) => {
                    self.trailer = 4;
                    Position::Blocks
                }
                (Position::Zlib(Some(first)), _) => match self.inflate(&mut &[first, byte][..], output) {
                    Progress::NeedsInput => Position::Blocks,
                    finished => return finished,
                },
            };
        }
        self.inflate(input, output)
    }
}

impl Codec for Inflate {
    fn decode(&mut self, mut input: &[u8], output: &mut Output) -> Progress {
        self.read(&mut input, output)
    }

    fn memory_in_use(&self) -> usize {
        size_of::<Self>()
    }
}
