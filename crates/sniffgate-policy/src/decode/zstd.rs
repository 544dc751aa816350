//! `zstd` (RFC 8878).

use zstd_safe::{DCtx, DParameter, InBuffer, OutBuffer};

use super::{Codec, Output, Progress};

const MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];
const SINGLE_SEGMENT: u8 = 0x20;
/// The window descriptor for 256 KiB: room for the largest block and what precedes it in the output.
const SMALL_WINDOW: u8 = (18 - 10) << 3;
/// 8 MiB, the most that HTTP allows (RFC 9659). It binds the frames after the first.
const WINDOW_LOG_MAX: u32 = 23;
const BLOCK_HEADER: usize = 3;

pub(super) struct Zstd {
    /// Absent if there was no memory for it.
    context: Option<DCtx<'static>>,
    /// The first six bytes, gathered so that the frame header can be edited.
    start: Vec<u8>,
    /// How many bytes the decoder would like next; 0 between frames.
    wanted: usize,
}

impl Zstd {
    pub(super) fn new() -> Self {
        let context = DCtx::try_create().and_then(|mut context| {
            context.set_parameter(DParameter::WindowLogMax(WINDOW_LOG_MAX)).ok().map(|_| context)
        });
        Self { context, start: Vec::new(), wanted: 1 }
    }

    /// Never gives the decoder a block together with the next block's header. If that header were
    /// damaged, the decoder would discard the good block's output too.
    fn run(&mut self, mut input: &[u8], output: &mut Output) -> Progress {
        let Some(context) = &mut self.context else { return Progress::Broken };
        while !input.is_empty() && !output.is_full() {
            let step = self.wanted.saturating_sub(BLOCK_HEADER).clamp(1, input.len());
            let mut source = InBuffer::around(&input[..step]);
            let mut sink = OutBuffer::around_pos(&mut output.bytes[..], output.filled);
            let Ok(wanted) = context.decompress_stream(&mut sink, &mut source) else {
                return Progress::Broken;
            };
            self.wanted = wanted;
            output.filled = sink.pos();
            input = &input[source.pos()..];
        }
        Progress::NeedsInput
    }
}

impl Codec for Zstd {
    fn decode(&mut self, input: &[u8], output: &mut Output) -> Progress {
        let (first, rest) = input.split_at(input.len().min(6 - self.start.len()));
        self.start.extend(first);
        if let Ok(start) = <[u8; 6]>::try_from(&self.start[..])
            && !first.is_empty()
            && let Progress::Broken = self.run(&with_small_window(start), output)
        {
            return Progress::Broken;
        }
        self.run(rest, output)
    }

    fn may_end(&self) -> bool {
        self.wanted == 0
    }

    fn memory_in_use(&self) -> usize {
        self.context.as_ref().map_or(0, DCtx::sizeof)
    }
}

/// Makes a frame header ask for no more history than the start of the frame can use.
fn with_small_window(start: [u8; 6]) -> Vec<u8> {
    let [magic @ .., descriptor, next] = start;
    let edited: &[u8] = match descriptor {
        _ if magic != MAGIC => &[descriptor, next],
        _ if descriptor & SINGLE_SEGMENT == 0 => &[descriptor, next.min(SMALL_WINDOW)],
        // A single segment's window is its content size, which is large if it takes four bytes or eight.
        0x80.. => &[descriptor & !SINGLE_SEGMENT, SMALL_WINDOW, next],
        _ => &[descriptor, next],
    };
    [&magic, edited].concat()
}
