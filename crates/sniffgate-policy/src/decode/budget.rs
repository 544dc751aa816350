//! The memory that waiting decoders share. Uploaders choose the coding, and so what decoding costs.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// Counts the memory of decoders that wait for more of a body. Clones share one count.
///
/// Give the same one to every policy in a program, with
/// [`PolicyBuilder::decoder_budget`](crate::PolicyBuilder::decoder_budget), to bound them all together.
#[derive(Clone, Debug, Default)]
pub struct DecoderBudget {
    in_use: Arc<AtomicUsize>,
}

impl DecoderBudget {
    /// A budget of which nothing is in use.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty reservation, which may grow while all of them together stay within `limit` bytes.
    pub(crate) fn reservation(&self, limit: usize) -> Reservation {
        Reservation { budget: self.clone(), limit, bytes: 0 }
    }
}

/// One decoder's part of the budget, which is given back when this is dropped.
///
/// A decoder reserves memory only to wait for another frame. One that gets its answer from the first frame
/// is gone before the next can start on its thread, so it runs however full the budget is.
#[derive(Debug)]
pub(crate) struct Reservation {
    budget: DecoderBudget,
    limit: usize,
    bytes: usize,
}

impl Reservation {
    /// Grows to `bytes`, and says whether there was room.
    pub(crate) fn grow_to(&mut self, bytes: usize) -> bool {
        let more = bytes.saturating_sub(self.bytes);
        let add = |in_use: usize| in_use.checked_add(more).filter(|&total| total <= self.limit);
        let is_granted = self.budget.in_use.fetch_update(Relaxed, Relaxed, add).is_ok();
        if is_granted {
            self.bytes += more;
        }
        is_granted
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.in_use.fetch_sub(self.bytes, Relaxed);
    }
}
