//! How far the process has come in its life.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Serving,
    /// Told to stop.
    Draining,
    /// Another process has taken over the ports.
    Replaced,
}
