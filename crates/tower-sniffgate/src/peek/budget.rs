//! The memory that all waiting decoders share. Uploaders choose the coding, and so the cost.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// One decoder's share, given back when it is dropped.
///
/// A decoder takes a share only to wait for another frame. One that gets its answer from the first
/// frame is gone before the next can start on its thread, so it is served however full the budget is.
#[derive(Debug, Default)]
pub(super) struct Share(usize);

impl Share {
    /// Grows the share to `bytes`, unless all shares together would then exceed `limit`.
    pub(super) fn grow_to(&mut self, bytes: usize, limit: usize) -> bool {
        let more = bytes.saturating_sub(self.0);
        let fits = |in_use: usize| in_use.checked_add(more).filter(|&total| total <= limit);
        let granted = IN_USE.fetch_update(Relaxed, Relaxed, fits).is_ok();
        if granted {
            self.0 += more;
        }
        granted
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if self.0 != 0 {
            IN_USE.fetch_sub(self.0, Relaxed);
        }
    }
}
