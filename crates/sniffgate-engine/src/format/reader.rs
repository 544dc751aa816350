//! Reads the fields of a file's header from a prefix, and reports when more bytes are needed.

use crate::bytes::{Answer, NeedMore, Prefix, binary, slices};

/// A prefix whose reads fail with a [`Miss`], so that a signature is a plain run of `?`s.
///
/// A check that reads only through these methods cannot change its mind: with more bytes it makes the same
/// reads with the same results, until one that was short succeeds.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub Prefix<'a>);

/// Why a signature does not match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Miss {
    /// A byte rules it out.
    Mismatch,
    /// The bytes ran out first.
    Short,
}

pub(super) type Check<T = ()> = Result<T, Miss>;

impl<'a> Reader<'a> {
    /// The bytes at hand from `at` on.
    #[inline]
    pub fn rest(self, at: usize) -> &'a [u8] {
        self.0.after(at)
    }

    #[inline]
    pub fn array<const N: usize>(self, at: usize) -> Check<[u8; N]> {
        self.rest(at).first_chunk().copied().ok_or(Miss::Short)
    }

    #[inline]
    pub fn byte(self, at: usize) -> Check<u8> {
        self.array(at).map(u8::from_be_bytes)
    }

    pub fn u16_be(self, at: usize) -> Check<u16> {
        self.array(at).map(u16::from_be_bytes)
    }

    pub fn u16_le(self, at: usize) -> Check<u16> {
        self.array(at).map(u16::from_le_bytes)
    }

    pub fn u32_be(self, at: usize) -> Check<u32> {
        self.array(at).map(u32::from_be_bytes)
    }

    pub fn u32_le(self, at: usize) -> Check<u32> {
        self.array(at).map(u32::from_le_bytes)
    }

    /// Whether `expected` stands at `at`: no at the first byte that differs.
    #[inline]
    pub fn has(self, at: usize, expected: &[u8]) -> Check<bool> {
        let rest = self.rest(at);
        if rest.iter().zip(expected).any(|(seen, expected)| seen != expected) {
            Ok(false)
        } else if rest.len() < expected.len() {
            Err(Miss::Short)
        } else {
            Ok(true)
        }
    }

    #[inline]
    pub fn expect(self, at: usize, expected: &[u8]) -> Check {
        ensure(self.has(at, expected)?)
    }

    /// As [`expect`](Self::expect), where `?` stands for any byte.
    #[inline]
    pub fn expect_magic(self, at: usize, magic: &[u8]) -> Check {
        let rest = self.rest(at);
        ensure(rest.iter().zip(magic).all(|(&seen, &expected)| seen == expected || expected == b'?'))?;
        if rest.len() < magic.len() { Err(Miss::Short) } else { Ok(()) }
    }

    /// The value of the first row whose bytes stand at `at`. No row's bytes may start with another's.
    pub fn lookup<T: Copy>(self, at: usize, rows: &[(&[u8], T)]) -> Check<T> {
        let mut miss = Miss::Mismatch;
        for &(bytes, value) in rows {
            match self.has(at, bytes) {
                Ok(true) => return Ok(value),
                Ok(false) => {}
                Err(short) => miss = short,
            }
        }
        Err(miss)
    }

    /// The position of the first byte from `at` on that is not `skipped`.
    #[inline]
    pub fn skip(self, at: usize, skipped: impl Fn(u8) -> bool) -> Check<usize> {
        self.rest(at).iter().position(|&byte| !skipped(byte)).map(|run| at + run).ok_or(Miss::Short)
    }

    /// The position of the first `expected` from `at` on.
    pub fn find(self, at: usize, expected: &[u8]) -> Check<usize> {
        slices::find(self.rest(at), expected).map(|offset| at + offset).ok_or(Miss::Short)
    }

    /// Requires that the byte at `at` lies inside the window and the resource, without waiting for it.
    pub fn expect_in_reach(self, at: usize) -> Check {
        ensure(self.0.may_reach(at..at + 1).is_some())
    }

    /// Requires a chunk or table name: four printable ASCII characters.
    pub fn expect_tag(self, at: usize) -> Check {
        (at..at + 4).try_for_each(|at| ensure(matches!(self.byte(at)?, b' '..=b'~')))
    }

    /// Requires a binary data byte somewhere. This keeps text out where a signature can be spelt with letters.
    pub fn expect_binary(self) -> Check {
        binary::first_binary(self.0.bytes()).map(drop).ok_or(Miss::Short)
    }

    /// Requires binary data that is not UTF-16BE without a BOM either, for a signature that starts with `FF`:
    /// in that encoding so do the full-width forms, such as `＊` and `￥`, and binary data bytes are common.
    pub fn expect_not_utf16(self) -> Check {
        self.expect_binary()?;
        let is_not_a_character = |unit| matches!(unit, 0..=8 | 0x0E..=0x1A | 0xE000..=0xF8FF | 0xFFFF);
        let (units, _) = self.0.bytes().as_chunks();
        if units.iter().map(|&unit| u16::from_be_bytes(unit)).any(is_not_a_character) {
            Ok(())
        } else {
            Err(Miss::Short)
        }
    }

    /// Turns a check that ran out of bytes into `fallback`, once no more can count.
    pub fn or_at_end<T>(self, check: Check<T>, fallback: T) -> Check<T> {
        match check {
            Err(Miss::Short) => self.0.at_end(fallback).map_err(|NeedMore| Miss::Short),
            decided => decided,
        }
    }

    /// The answer that a check amounts to: running out of bytes is a mismatch, once no more can count.
    #[inline]
    pub fn answer<T>(self, check: Check<T>) -> Answer<Option<T>> {
        match check {
            Ok(value) => Ok(Some(value)),
            Err(Miss::Mismatch) => Ok(None),
            Err(Miss::Short) => self.0.at_end(None),
        }
    }
}

#[inline]
pub(super) fn ensure(condition: bool) -> Check {
    if condition { Ok(()) } else { Err(Miss::Mismatch) }
}

/// For a part of a header that may be absent: only running out of bytes stays a miss.
pub(super) fn optional<T>(check: Check<T>) -> Check<Option<T>> {
    match check {
        Err(Miss::Mismatch) => Ok(None),
        other => other.map(Some),
    }
}
