//! `br` (RFC 7932).

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use brotli_decompressor::{Allocator, BrotliDecompressStream, BrotliResult, BrotliState, StandardAlloc};

use super::{Codec, Output, Progress};

pub(super) struct Brotli {
    state: BrotliState<CountingAllocator, CountingAllocator, CountingAllocator>,
    allocated: CountingAllocator,
    has_begun: bool,
}

impl Brotli {
    pub(super) fn new() -> Self {
        let allocated = CountingAllocator::default();
        let state = BrotliState::new_strict(allocated.clone(), allocated.clone(), allocated.clone());
        Self { state, allocated, has_begun: false }
    }
}

impl Codec for Brotli {
    // A byte at a time: given more, the decoder would run ahead and keep back its output on an error.
    fn decode(&mut self, input: &[u8], output: &mut Output) -> Progress {
        for &byte in input {
            let byte = if self.has_begun { byte } else { with_small_window(byte) };
            self.has_begun = true;
            let mut room = output.bytes.len() - output.filled;
            match BrotliDecompressStream(
                &mut 1,
                &mut 0,
                &[byte],
                &mut room,
                &mut output.filled,
                &mut output.bytes,
                &mut 0,
                &mut self.state,
            ) {
                BrotliResult::ResultSuccess => return Progress::Ended,
                BrotliResult::ResultFailure => return Progress::Broken,
                _ if room == 0 => break,
                BrotliResult::NeedsMoreInput | BrotliResult::NeedsMoreOutput => {}
            }
        }
        Progress::NeedsInput
    }

    fn memory_in_use(&self) -> usize {
        size_of::<Self>() + self.allocated.0.load(Relaxed)
    }
}

/// Makes a stream's first byte ask for 256 KiB of history where it asked for up to 16 MiB.
///
/// The decoder fills that buffer before it yields anything. The first 8 KiB come out the same, since
/// no distance reaches back past the start.
fn with_small_window(first: u8) -> u8 {
    if first & 1 == 1 && first & 0b1110 != 0 { first & 0xF0 | 0b0011 } else { first }
}

/// The ordinary allocator, adding up what it hands out.
#[derive(Clone, Default)]
struct CountingAllocator(Arc<AtomicUsize>);

impl<T: Clone + Default> Allocator<T> for CountingAllocator {
    type AllocatedMemory = <StandardAlloc as Allocator<T>>::AllocatedMemory;

    fn alloc_cell(&mut self, length: usize) -> Self::AllocatedMemory {
        self.0.fetch_add(length * size_of::<T>(), Relaxed);
        StandardAlloc::default().alloc_cell(length)
    }

    fn free_cell(&mut self, _: Self::AllocatedMemory) {}
}
