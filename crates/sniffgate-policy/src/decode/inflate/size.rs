//! Holds a whole `gzip` or `deflate` body to a decoded size, and keeps none of it.

use super::Inflate;
use crate::decode::{Output, Progress, SizeLimit};

/// How far back a match can reach.
const HISTORY: usize = 32 << 10;

pub(in crate::decode) struct Counter {
    inflate: Inflate,
    /// The history, and as much room again.
    output: Output,
    /// How many bytes of a stream's checksum are still to come.
    trailer: usize,
    limit: u64,
}

impl Counter {
    pub(in crate::decode) fn new(inflate: Inflate, limit: u64) -> Self {
        Self { inflate, output: Output { bytes: vec![0; 2 * HISTORY].into(), filled: 0 }, trailer: 0, limit }
    }
}

impl SizeLimit for Counter {
    fn admits(&mut self, mut input: &[u8]) -> bool {
        loop {
            let skipped = self.trailer.min(input.len());
            input = &input[skipped..];
            self.trailer -= skipped;
            match self.inflate.read(&mut input, &mut self.output) {
                _ if self.inflate.size > self.limit => return false,
                Progress::Broken => return false,
                // Servers read on into a stream that follows.
                Progress::Ended => self.trailer = self.inflate.restart(),
                Progress::NeedsInput if self.output.is_full() => {
                    self.output.bytes.copy_within(HISTORY.., 0);
                    self.output.filled = HISTORY;
                }
                Progress::NeedsInput => return true,
            }
        }
    }
}
