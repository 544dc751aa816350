//! The phases of the process, from serving to stopping.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Serving,
    /// Told to stop.
    Draining,
    /// Another process has taken over the ports.
    Replaced,
}
