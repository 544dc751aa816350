//! The start of a resource, and answers that may have to wait for more of it.

use core::{fmt, ops::Range};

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
    /// The most bytes that can ever count. Unless the prefix is open, that is how many it has.
    limit: usize,
    end: End,
}

/// Why a prefix stops where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)] // A whole word: copying the padding after a fresh byte stalls the processor.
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
        Self { bytes, limit: usize::MAX, end: End::Open }
    }

    /// A whole resource.
    pub const fn complete(bytes: &'a [u8]) -> Self {
        Self { bytes, limit: bytes.len(), end: End::Resource }
    }

    /// Cuts the prefix to the window. A full window is final: every question about it has an answer.
    #[inline]
    pub fn within(self, window: Window) -> Self {
        match self.bytes.get(..window.get()) {
            Some(bytes) => Self { bytes, limit: bytes.len(), end: End::Window },
            None => Self { limit: self.limit.min(window.get()), ..self },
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
        match self.may_hold(0, expected) {
            None => Ok(false),
            Some(range) if self.has(&range) => Ok(true),
            Some(_) => Err(NeedMore),
        }
    }

    /// The bytes at hand from `offset` on, if any.
    #[inline]
    pub(crate) fn after(self, offset: usize) -> &'a [u8] {
        self.bytes.get(offset..).unwrap_or_default()
    }

    /// Whether it is the window that ends the prefix.
    #[inline]
    pub(crate) fn is_cut(self) -> bool {
        self.end == End::Window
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

/// Looking ahead. These take every byte that may yet arrive to be the one that is wanted, so a
/// range is where something *is or may yet be*, and [`Prefix::has`] tells which of the two.
impl Prefix<'_> {
    /// Whether all of `range` has arrived.
    #[inline]
    pub(crate) fn has(self, range: &Range<usize>) -> bool {
        range.end <= self.bytes.len()
    }

    /// `range`, unless it runs past the window or the end of the resource.
    #[inline]
    pub(crate) fn may_reach(self, range: Range<usize>) -> Option<Range<usize>> {
        (range.end <= self.limit).then_some(range)
    }

    /// The range of `expected` at `offset`, unless it is ruled out there.
    #[inline]
    pub(crate) fn may_hold(self, offset: usize, expected: &[u8]) -> Option<Range<usize>> {
        let agrees = self.after(offset).iter().zip(expected).all(|(byte, expected)| byte == expected);
        self.may_reach(offset..offset + expected.len()).filter(|_| agrees)
    }

    /// The first range from `offset` on that may hold `expected`.
    #[inline]
    pub(crate) fn may_find(self, offset: usize, expected: &[u8]) -> Option<Range<usize>> {
        (offset..=offset.max(self.bytes.len())).find_map(|start| self.may_hold(start, expected))
    }

    /// The first offset from `offset` on that does not hold a byte to be skipped.
    #[inline]
    pub(crate) fn skip(self, offset: usize, skipped: impl Fn(u8) -> bool) -> usize {
        offset + self.after(offset).iter().take_while(|&&byte| skipped(byte)).count()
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
