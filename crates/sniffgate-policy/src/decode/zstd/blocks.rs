//! The blocks of one frame, through `ruzstd`.

use std::io::{self, Read, Write};

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use sniffgate_engine::Window;

use crate::decode::Output;

// The types of block.
pub(super) const RAW: u64 = 0;
pub(super) const RLE: u64 = 1;
pub(super) const COMPRESSED: u64 = 2;

pub(super) const MAX_BLOCK: usize = 128 << 10;

/// The header that `ruzstd` gets for every frame: no flags, and a window that fits the largest block.
const PLAIN_HEADER: [u8; 6] = [0x28, 0xB5, 0x2F, 0xFD, 0, (17 - 10) << 3];

// The types of literals that are Huffman coded.
const WITH_TREE: u64 = 2;
const TREELESS: u64 = 3;
const MAX_CODE_BITS: usize = 11;

pub(super) struct Blocks {
    decoder: FrameDecoder,
    /// Where the frame's content starts in the output.
    start: usize,
    /// The description of the latest Huffman tree, which later blocks may use again.
    tree: Vec<u8>,
}

impl Blocks {
    /// `ruzstd` does not say what it holds. It waits only after blocks that did not fill the largest window, and
    /// the tables and buffers for those fit in this.
    pub(super) const MEMORY: usize = 192 << 10;

    pub(super) fn new(start: usize) -> Option<Self> {
        let mut decoder = FrameDecoder::new();
        decoder.init(&PLAIN_HEADER[..]).ok()?;
        Some(Self { decoder, start, tree: Vec::new() })
    }

    /// Adds one block's content to the output. `size` is the one in its header.
    pub(super) fn decode(&mut self, kind: u64, size: usize, block: &[u8], output: &mut Output) -> Option<()> {
        if kind == COMPRESSED {
            self.check_literals(block)?;
        }
        self.feed(kind, size, block)?;
        self.decoder.collect_to_writer(Onlooker { start: self.start, output }).ok().map(drop)
    }

    /// `ruzstd` shows nothing before it has a window's worth or has seen the last block, so it is told that each
    /// block is the last. It takes more after that. Should a later version not, the stream counts as broken.
    fn feed(&mut self, kind: u64, size: usize, block: &[u8]) -> Option<()> {
        let header = ((size as u64) << 3 | kind << 1 | 1).to_le_bytes();
        let mut input = header[..3].chain(block);
        self.decoder.decode_blocks(&mut input, BlockDecodingStrategy::UptoBlocks(1)).ok()?;
        matches!(input.into_inner(), ([], [])).then_some(())
    }

    /// Checks that literals in four Huffman streams are shared out evenly (RFC 8878, 3.1.1.3.1.6), as far as any
    /// window reaches.
    ///
    /// `ruzstd` reads each stream to its end, and checks only the total. The library in browsers takes a quarter
    /// from each, and checks nothing. So uneven streams could show us one file, and a browser another.
    fn check_literals(&mut self, block: &[u8]) -> Option<()> {
        let first = u64::from(*block.first()?);
        let (kind, format) = (first & 0b11, first as usize >> 2 & 0b11);
        if kind != WITH_TREE && kind != TREELESS {
            return Some(());
        }
        let (header_length, size_bits) = [(3, 10), (3, 10), (4, 14), (5, 18)][format];
        let (header, mut rest) = block.split_at_checked(header_length)?;
        if kind == WITH_TREE {
            // The weights are either compressed to this many bytes, or counted and packed in pairs.
            let weights = usize::from(*rest.first()?);
            let length = if weights < 128 { weights } else { (weights - 127).div_ceil(2) };
            self.tree = rest.split_off(..=length)?.to_vec();
        }
        if format == 0 {
            return Some(()); // One stream.
        }

        let count = (number(header) >> 4 & ((1 << size_bits) - 1)) as usize;
        let quarter = (6..=MAX_BLOCK).contains(&count).then_some(count.div_ceil(4))?;
        let reach = Window::MAX.get();
        for length in rest.split_off(..6)?.chunks(2).take(reach.div_ceil(quarter)) {
            let stream = rest.split_off(..number(length) as usize)?;
            let fills_any_window = quarter >= reach && stream.len() * 8 > (reach + 1) * MAX_CODE_BITS;
            if !fills_any_window {
                self.check_stream(stream, quarter)?;
            }
        }
        Some(())
    }

    /// Checks that a stream holds `count` literals, by decoding a block of four copies of it.
    fn check_stream(&self, stream: &[u8], count: usize) -> Option<()> {
        let lengths = u16::try_from(stream.len()).ok()?.to_le_bytes().repeat(3);
        let literals = [&self.tree[..], &lengths, &stream.repeat(4)].concat();
        let header = (literals.len() as u64) << 22 | (4 * count as u64) << 4 | 0b11 << 2 | WITH_TREE;
        let no_sequences = [0];
        let block = [&header.to_le_bytes()[..5], &literals, &no_sequences].concat();
        Self::new(0).filter(|_| block.len() <= MAX_BLOCK)?.feed(COMPRESSED, block.len(), &block)
    }
}

/// Is shown a frame's content so far, and copies what is new. It accepts none, since later blocks refer to it.
struct Onlooker<'a> {
    start: usize,
    output: &'a mut Output,
}

impl Write for Onlooker<'_> {
    fn write(&mut self, content: &[u8]) -> io::Result<usize> {
        let Output { bytes, filled } = self.output;
        let mut new = content.get(*filled - self.start..).ok_or(io::ErrorKind::InvalidData)?;
        *filled += new.read(&mut bytes[*filled..])?;
        Ok(0)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A little-endian number of at most eight bytes.
pub(super) fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
