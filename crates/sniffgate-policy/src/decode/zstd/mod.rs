//! `zstd` (RFC 8878).
//!
//! ```text
//!   ┌─> Magic ─> Descriptor ─> Fields ─> BlockHeader ─> Raw or Block ─> Skipped (a checksum) ─┐
//!   │     │                                   ^───── not the last ─┘                          │
//!   │     └────> SkipLength ─> Skipped ─┐                                                     │
//!   └───────────────────────────────────┴─────────────────────────────────────────────────────┘
//! ```
//!
//! `ruzstd` cannot wait for input, and allocates the history that a frame asks for. So the framing is read here, and
//! it gets each block once, whole. The start of a frame decodes alike whatever window and size it declares, so those
//! are ignored. So is the checksum, as in gzip.

mod blocks;

use self::blocks::{Blocks, COMPRESSED, MAX_BLOCK, RAW, RLE, number};
use super::{Codec, Output, Progress};

const MAGIC: u64 = 0xFD2F_B528;
const SKIPPABLE_MAGIC: std::ops::RangeInclusive<u64> = 0x184D_2A50..=0x184D_2A5F;

// The flags of a frame's descriptor.
const SINGLE_SEGMENT: u8 = 0x20;
const RESERVED: u8 = 0x08;
const HAS_CHECKSUM: u8 = 0x04;

pub(super) struct Zstd {
    part: Part,
    /// How many of the part's bytes are still to come.
    missing: usize,
    /// The part so far, if it can be used only whole.
    gathered: Vec<u8>,
    frame: Frame,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Magic {
        is_first: bool,
    },
    Descriptor,
    /// The window, the dictionary's id and the content's size, as far as the descriptor announces them.
    Fields,
    BlockHeader,
    /// Bytes that stand for themselves, and so count as soon as they arrive.
    Raw,
    Block {
        kind: u64,
        size: usize,
    },
    SkipLength,
    Skipped,
}

#[derive(Default)]
struct Frame {
    descriptor: u8,
    is_in_last_block: bool,
    /// Made for the first block that has to be decoded.
    blocks: Option<Blocks>,
}

impl Zstd {
    pub(super) fn new() -> Self {
        Self {
            part: Part::Magic { is_first: true },
            missing: 4,
            gathered: Vec::new(),
            frame: Frame::default(),
        }
    }

    /// Gives `None` if the input is not zstd.
    fn read(&mut self, mut input: &[u8], output: &mut Output) -> Option<()> {
        while !output.is_full() {
            let piece = input.split_off(..self.missing.min(input.len()))?;
            match self.part {
                Part::Raw if !piece.is_empty() => self.frame.decode(RAW, piece.len(), piece, output)?,
                Part::Raw | Part::Skipped => {}
                _ => self.gathered.extend_from_slice(piece),
            }
            self.missing -= piece.len();
            if self.missing > 0 {
                break;
            }
            (self.part, self.missing) = self.finish_part(output)?;
            self.gathered.clear();
        }
        Some(())
    }

    /// Acts on a part that is complete. Gives the next one, and its length.
    fn finish_part(&mut self, output: &mut Output) -> Option<(Part, usize)> {
        let (bytes, frame) = (&self.gathered[..], &mut self.frame);
        match self.part {
            Part::Magic { .. } if number(bytes) == MAGIC => Some((Part::Descriptor, 1)),
            Part::Magic { .. } => SKIPPABLE_MAGIC.contains(&number(bytes)).then_some((Part::SkipLength, 4)),
            Part::Descriptor => {
                *frame = Frame { descriptor: bytes[0], ..Frame::default() };
                (frame.descriptor & RESERVED == 0)
                    .then_some((Part::Fields, frame.field_lengths().iter().sum()))
            }
            Part::Fields => {
                // HTTP has another coding for frames that need a dictionary.
                let [window, dictionary, _] = frame.field_lengths();
                (number(&bytes[window..][..dictionary]) == 0).then_some((Part::BlockHeader, 3))
            }
            Part::BlockHeader => {
                let header = number(bytes);
                let size = Some(header as usize >> 3).filter(|&size| size <= MAX_BLOCK)?;
                frame.is_in_last_block = header & 1 == 1;
                let kind = header >> 1 & 0b11;
                match kind {
                    RAW => Some((Part::Raw, size)),
                    RLE => Some((Part::Block { kind, size }, 1)),
                    COMPRESSED => Some((Part::Block { kind, size }, size)),
                    _ => None,
                }
            }
            Part::Raw => Some(frame.after_block()),
            Part::Block { kind, size } => {
                frame.decode(kind, size, bytes, output).map(|()| frame.after_block())
            }
            Part::SkipLength => Some((Part::Skipped, number(bytes) as usize)),
            Part::Skipped => Some((Part::Magic { is_first: false }, 4)),
        }
    }
}

impl Codec for Zstd {
    fn decode(&mut self, input: &[u8], output: &mut Output) -> Progress {
        self.read(input, output).map_or(Progress::Broken, |()| Progress::NeedsInput)
    }

    fn may_end(&self) -> bool {
        self.part == Part::Magic { is_first: false } && self.gathered.is_empty()
    }

    fn memory_in_use(&self) -> usize {
        size_of::<Self>()
            + self.gathered.capacity()
            + self.frame.blocks.as_ref().map_or(0, |_| Blocks::MEMORY)
    }
}

impl Frame {
    /// The lengths of the three [`Part::Fields`].
    fn field_lengths(&self) -> [usize; 3] {
        let is_single = self.descriptor & SINGLE_SEGMENT != 0;
        let dictionary = [0, 1, 2, 4][usize::from(self.descriptor & 0b11)];
        let content_size = [usize::from(is_single), 2, 4, 8][usize::from(self.descriptor >> 6)];
        [usize::from(!is_single), dictionary, content_size]
    }

    fn after_block(&self) -> (Part, usize) {
        if self.is_in_last_block {
            (Part::Skipped, if self.descriptor & HAS_CHECKSUM == 0 { 0 } else { 4 })
        } else {
            (Part::BlockHeader, 3)
        }
    }

    fn decode(&mut self, kind: u64, size: usize, block: &[u8], output: &mut Output) -> Option<()> {
        if self.blocks.is_none() {
            self.blocks = Blocks::new(output.filled);
        }
        let before = output.filled;
        self.blocks.as_mut()?.decode(kind, size, block, output)?;
        // Encoders write an empty block raw. Any other costs tables, and nothing would bound their number.
        (output.filled > before).then_some(())
    }
}
