//! The start of a resource, and answers that may have to wait for more of it.

use core::fmt;

use crate::Window;

/// The bytes of a resource that have arrived so far, counted from its first byte.
///
/// ```
/// use sniffgate_engine::{NeedMore, Prefix};
///
/// assert_eq!(Prefix::partial(b"GIF").starts_with(b"GIF89a"), Err(NeedMore));
/// assert_eq!(Prefix::complete(b"GIF").starts_with(b"GIF89a"), Ok(false));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefix<'a> {
    bytes: &'a [u8],
    end: End,
}

/// Why a prefix stops where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum End {
    /// More bytes may arrive.
    Open,
    /// The window is full. Whether the resource goes on is not known, and must not matter.
    Window,
    /// The resource ends here.
    Resource,
}

impl<'a> Prefix<'a> {
    /// The first bytes of a resource that may go on.
    pub const fn partial(bytes: &'a [u8]) -> Self {
        Self { bytes, end: End::Open }
    }

    /// A whole resource.
    pub const fn complete(bytes: &'a [u8]) -> Self {
        Self { bytes, end: End::Resource }
    }

    /// Cuts the prefix to the window. A full window is final: every question about it has an answer.
    #[inline]
    pub fn within(self, window: Window) -> Self {
        match self.bytes.get(..window.get()) {
            Some(bytes) => Self { bytes, end: End::Window },
            None => self,
        }
    }

    /// The bytes at hand.
    #[inline]
    pub const fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Whether the resource starts with `expected`, as soon as that is known.
    #[inline]
    pub fn starts_with(self, expected: &[u8]) -> Answer<bool> {
        let seen = self.bytes.len().min(expected.len());
        if self.bytes[..seen] != expected[..seen] {
            Ok(false)
        } else if seen == expected.len() {
            Ok(true)
        } else {
            self.at_end(false)
        }
    }

    /// For a rule that has run out of bytes: `answer` if no more can count.
    #[inline]
    pub(crate) fn at_end<T>(self, answer: T) -> Answer<T> {
        match self.end {
            End::Open => Err(NeedMore),
            End::Window | End::Resource => Ok(answer),
        }
    }
}

/// A decided answer, which no further byte could change, or [`NeedMore`].
pub type Answer<T> = Result<T, NeedMore>;

/// Bytes that have not arrived yet could change the answer. Ask again with a longer [`Prefix`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NeedMore;

impl fmt::Display for NeedMore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("more bytes are needed")
    }
}

impl core::error::Error for NeedMore {}
