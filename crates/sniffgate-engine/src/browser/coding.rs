//! Content codings.

use crate::names::named_enum;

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

/// The most codings that a caller is ever asked to undo.
pub(super) const MAX_CODINGS: usize = 16;

impl Coding {
    /// The coding with this name in any letter case.
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        let is_called = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
        Self::ALL
            .iter()
            .copied()
            .find(|coding| is_called(coding.name()))
            .or(is_called("x-gzip").then_some(Self::Gzip))
    }
}
