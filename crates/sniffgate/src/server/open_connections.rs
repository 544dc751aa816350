//! Counts the open connections from clients, for their limit.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

#[derive(Clone, Default)]
pub struct OpenConnections(Arc<AtomicUsize>);

/// Counts as an open connection until it is dropped.
pub struct Admission(OpenConnections);

impl OpenConnections {
    pub fn count(&self) -> usize {
        self.0.load(Relaxed)
    }

    /// One more, if fewer than `limit` are open.
    pub fn admit(&self, limit: usize) -> Option<Admission> {
        let admission = Admission(self.clone());
        (self.0.fetch_add(1, Relaxed) < limit).then_some(admission)
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Relaxed);
    }
}
