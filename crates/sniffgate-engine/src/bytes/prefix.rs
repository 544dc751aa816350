//! The start of a resource, and answers that may have to wait for more of it.

use core::{fmt, ops::Range};

use super::{
    Window,
    binary::{self, Scan},
};

/// The bytes of a resource that have arrived so far, counted from its first byte.
///
/// ```
/// use sniffgate_engine::{NeedMore, Prefix};
///
/// assert_eq!(Prefix::partial(b"GIF").starts_with(b"GIF89a"), Err(NeedMore));
/// assert_eq!(Prefix::complete(b"GIF").starts_with(b"GIF89a"), Ok(false));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Prefix<'a> {
    bytes: &'a [u8],
    /// The most bytes that can ever count. Once no more can arrive, it equals `bytes.len()`.
    limit: usize,
    end: End,
    scan: Scan,
}

/// A scan changes no answer, so it does not count.
impl PartialEq for Prefix<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.bytes, self.limit, self.end) == (other.bytes, other.limit, other.end)
    }
}

impl Eq for Prefix<'_> {}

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
        Self { bytes, limit: usize::MAX, end: End::Open, scan: Scan::Unknown }
    }

    /// A whole resource.
    pub const fn complete(bytes: &'a [u8]) -> Self {
        Self { bytes, limit: bytes.len(), end: End::Resource, scan: Scan::Unknown }
    }

    /// Cuts the prefix to the window. A full window is final: every question about it has an answer.
    #[inline]
    pub fn within(self, window: Window) -> Self {
        match self.bytes.get(..window.get()) {
            Some(bytes) => Self { bytes, limit: bytes.len(), end: End::Window, ..self },
            None => Self { limit: self.limit.min(window.get()), ..self },
        }
    }

    /// The same prefix, after one pass over its bytes. No answer changes, but if it is ordinary text, the questions
    /// that would each read all of it read none. For 512 bytes that saves about 500 instructions a question.
    #[inline]
    #[must_use]
    pub fn scanned(self) -> Self {
        Self { scan: Scan::of(self.bytes), ..self }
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

    /// Whether no more bytes can count, because the window is full or the resource has ended.
    #[inline]
    pub fn is_final(self) -> bool {
        self.end != End::Open
    }

    /// The offset of the first binary data byte.
    #[inline]
    pub(crate) fn first_binary(self) -> Option<usize> {
        if self.is_known_plain() { None } else { binary::first_binary(self.bytes) }
    }

    /// Whether a scan has ruled out binary data bytes and escapes.
    #[inline]
    pub(crate) fn is_known_plain(self) -> bool {
        self.scan != Scan::Unknown
    }

    #[inline]
    pub(crate) fn is_ascii(self) -> bool {
        self.scan == Scan::PlainAscii || self.bytes.is_ascii()
    }

    /// The bytes at hand from `offset` on, if any.
    #[inline]
    pub(crate) fn after(self, offset: usize) -> &'a [u8] {
        self.bytes.get(offset..).unwrap_or_default()
    }

    /// Whether it is the window that ends the prefix.
    #[inline]
    pub(crate) fn is_cut_by_window(self) -> bool {
        self.end == End::Window
    }

    /// Whether the resource is known to end here.
    #[inline]
    pub(crate) fn is_whole(self) -> bool {
        self.end == End::Resource
    }

    /// The most bytes that can ever count.
    #[inline]
    pub(crate) fn limit(self) -> usize {
        self.limit
    }

    /// Gives `answer` if the window is full or the resource has ended, and else asks for more.
    #[inline]
    pub(crate) fn at_end<T>(self, answer: T) -> Answer<T> {
        if self.is_final() { Ok(answer) } else { Err(NeedMore) }
    }
}

/// Looking ahead. The `may_` methods assume that bytes which have not arrived yet will match. So `None` means
/// "never", and a range means "here, now or later". `has` tells whether it is there now.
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

    /// Where `word`, in any letter case, would end if it stood at `offset`, unless the bytes at hand differ.
    pub(crate) fn may_hold_any_case(self, offset: usize, word: &[u8]) -> Option<usize> {
        let agrees =
            self.after(offset).iter().zip(word).all(|(byte, letter)| byte.eq_ignore_ascii_case(letter));
        agrees.then_some(offset + word.len())
    }

    /// The binary data byte that `search` finds, or else the next byte to arrive.
    #[inline]
    pub(crate) fn may_find_binary(self, search: impl Fn(&[u8]) -> Option<usize>) -> Option<Range<usize>> {
        let found = if self.is_known_plain() { None } else { search(self.bytes) };
        let offset = found.unwrap_or(self.bytes.len());
        self.may_reach(offset..offset + 1)
    }

    /// The bytes at `offset`, with those of `defaults` in place of any that have not arrived.
    pub(crate) fn array_or<const N: usize>(self, offset: usize, mut defaults: [u8; N]) -> [u8; N] {
        for (place, &byte) in defaults.iter_mut().zip(self.after(offset)) {
            *place = byte;
        }
        defaults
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
