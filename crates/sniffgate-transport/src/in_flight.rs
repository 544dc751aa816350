//! What a drain waits for.

use tokio::sync::watch;

/// A thread's work that must not be cut off: its clients' connections, and the uploads that may outlive them.
#[derive(Clone, Debug, Default)]
pub struct InFlight(watch::Sender<()>);

/// One piece of work, until it is dropped.
#[derive(Debug)]
pub struct Work {
    _counted: watch::Receiver<()>,
}

impl InFlight {
    /// Counts one more piece of work.
    pub fn begin(&self) -> Work {
        Work { _counted: self.0.subscribe() }
    }

    /// Completes once there is none.
    pub async fn ended(&self) {
        self.0.closed().await;
    }
}
