//! The content codings that browsers undo.

use crate::{bytes::slices::equals, names::named_enum};

named_enum! {
    /// A content coding that a browser undoes before it sniffs. See [`Page::codings`](crate::Page::codings).
    pub enum Coding {
        /// Only the first member counts, and whatever follows it is ignored.
        Gzip = "gzip",
        /// The zlib format or, if the bytes are not that, raw deflate.
        Deflate = "deflate",
        /// Brotli.
        Brotli = "br",
        /// Zstandard.
        Zstd = "zstd",
    }
}

impl Coding {
    /// The coding with this name, in any letter case. `x-gzip` is gzip.
    pub fn named(name: &[u8]) -> Option<Self> {
        if equals(name, "x-gzip") {
            return Some(Self::Gzip);
        }
        Self::ALL.iter().copied().find(|coding| equals(name, coding.name()))
    }
}
