//! A lenient parser of HTTP/1 responses, for connections and for files that curl saved.
//!
//! An HTTP library would refuse or tidy the very lines that browsers disagree on, so heads are read here,
//! and kept as they came. This folder uses nothing else of the program, so that a fuzz target can include it.

mod body;
mod head;
mod lookahead;
mod saved;

use std::io;

pub use self::{
    body::BodyReader,
    head::{RawField, RawHead},
    lookahead::Lookahead,
    saved::SavedResponse,
};

/// How many responses may come before the final one.
pub const MAX_EARLIER: usize = 100;

fn malformed(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}
