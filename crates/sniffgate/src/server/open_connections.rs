//! Counts the open connections from clients, for their limit and for the drain.

use std::sync::Arc;

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct OpenConnections(Arc<watch::Sender<usize>>);

/// Counts as an open connection until it is dropped.
pub struct Admission(OpenConnections);

impl OpenConnections {
    pub fn count(&self) -> usize {
        *self.0.borrow()
    }

    /// One more, if fewer than `limit` are open.
    pub fn admit(&self, limit: usize) -> Option<Admission> {
        let has_room = self.0.send_if_modified(|open| {
            let has_room = *open < limit;
            *open += usize::from(has_room);
            has_room
        });
        has_room.then(|| Admission(self.clone()))
    }

    pub async fn all_closed(&self) {
        let _ = self.0.subscribe().wait_for(|&open| open == 0).await;
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.0.0.send_modify(|open| *open -= 1);
    }
}
