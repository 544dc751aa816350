//! The first bytes of a body that count as the start of its file, or the reason that there are none.

mod reader;
mod skipped;

use sniffgate_engine::{Answer, NeedMore, Prefix, Window};

pub use self::skipped::Skipped;
pub(crate) use self::{reader::PrefixReader, skipped::SkipReason};

/// All the bytes of one response that the policy accepts as evidence, whatever the label.
///
/// An [`Exchange`](crate::Exchange) stops at its answer and keeps no bytes. This is for tools that show them.
/// [`Policy::evidence`](crate::Policy::evidence) makes one.
#[derive(Debug)]
pub struct Evidence {
    reader: PrefixReader,
    window: Window,
    bytes: Vec<u8>,
}

impl Evidence {
    pub(crate) fn new(reader: PrefixReader, window: Window) -> Self {
        Self { reader, window, bytes: Vec::new() }
    }

    /// Whether more of the body could add to the prefix.
    pub fn wants_bytes(&self) -> bool {
        self.reader.wants_bytes()
    }

    /// Shows it the next bytes of the body, still in their content coding.
    pub fn feed(&mut self, data: &[u8]) {
        self.reader.feed(data, |prefix| keep(prefix, self.window, &mut self.bytes));
    }

    /// Says that the body has ended, whole.
    pub fn end(&mut self) {
        self.reader.end(|prefix| keep(prefix, self.window, &mut self.bytes));
    }

    /// The decoded bytes from the start of the file, cut to the window.
    pub fn prefix(&self) -> Prefix<'_> {
        match self.reader.skip_reason() {
            None => Prefix::complete(&self.bytes).within(self.window),
            Some(_) => Prefix::partial(&self.bytes).within(self.window),
        }
    }

    /// Why the prefix will reach neither the end of the window nor that of the file. `None` if it has
    /// reached one, or still may.
    pub fn skipped(&self) -> Option<Skipped> {
        self.reader.skip_reason().filter(|_| !self.wants_bytes()).map(Skipped::from)
    }
}

/// Copies `prefix`, and wants more until it fills the window or is the whole file.
fn keep(prefix: Prefix<'_>, window: Window, kept: &mut Vec<u8>) -> Answer<()> {
    kept.extend_from_slice(&prefix.bytes()[kept.len()..]);
    if prefix == Prefix::complete(kept).within(window) { Ok(()) } else { Err(NeedMore) }
}
