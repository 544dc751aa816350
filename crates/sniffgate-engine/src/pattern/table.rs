//! An ordered list of signatures, indexed by their first two bytes.

use core::{iter, num::NonZero, ops::Range};

use super::Signature;
use crate::bytes::{Prefix, binary};

/// WebAssembly modules do not store runs of zeros, and must be small. Elsewhere a look-up saves the instruction.
const IS_SPARSE: bool = cfg!(target_family = "wasm");

/// Signatures in the order in which a standard tries them.
pub(crate) struct Table {
    /// What the trace says when no row matches.
    pub(crate) no_match: &'static str,
    rows: &'static [Signature],
    /// For each value of a pattern's first and second byte, one bit for each row that can match.
    index: [[u32; 256]; 2],
    /// What is left out of each half of `index`, if that is [sparse](IS_SPARSE): the rows that take any byte.
    for_any_byte: [u32; 2],
    /// One bit for each row that whitespace may come before.
    after_whitespace: u32,
    only_if_binary: bool,
}

impl Table {
    /// A table of at most 32 rows. Call it in a `static`, so that the index is built at compile time.
    pub(crate) const fn new(no_match: &'static str, rows: &'static [Signature]) -> Self {
        assert!(!rows.is_empty() && rows.len() <= u32::BITS as usize);
        let mut table = Self {
            no_match,
            rows,
            index: [[0; 256]; 2],
            for_any_byte: [0; 2],
            after_whitespace: 0,
            only_if_binary: false,
        };
        let mut row = 0;
        while row < rows.len() {
            table.after_whitespace += (rows[row].after_whitespace as u32) << row;
            let mut byte = 0;
            while byte < 256 {
                let is_skipped = rows[row].after_whitespace && (byte as u8).is_ascii_whitespace();
                table.index[0][byte] += ((is_skipped || rows[row].may_have(0, byte as u8)) as u32) << row;
                table.index[1][byte] += (rows[row].may_have(1, byte as u8) as u32) << row;
                byte += 1;
            }
            row += 1;
        }
        if IS_SPARSE {
            table.for_any_byte =
                [take_common_bits(&mut table.index[0]), take_common_bits(&mut table.index[1])];
        }
        table
    }

    /// The same rows, counting only in a resource that has a binary data byte too.
    pub(crate) const fn only_if_binary(&self, no_match: &'static str) -> Self {
        Self { no_match, only_if_binary: true, ..*self }
    }

    /// Whether any row can match a resource that starts with `byte`.
    pub(super) const fn may_start_with(&self, byte: u8) -> bool {
        self.rows_with(0, byte) != 0
    }

    /// The rows that two bytes do not rule out, in order, each with the offset where its pattern would stand.
    #[inline(always)]
    pub(crate) fn candidates(&self, prefix: Prefix<'_>) -> impl Iterator<Item = (&'static Signature, usize)> {
        let mut remaining = self.rows_for(prefix.bytes());
        let mut whitespace = 0;
        if self.after_whitespace != 0 && prefix.bytes().first().is_some_and(u8::is_ascii_whitespace) {
            whitespace = prefix.skip(0, |byte| byte.is_ascii_whitespace());
            remaining |= self.rows_for(prefix.after(whitespace)) & self.after_whitespace;
        }
        let rows = self.rows;
        iter::from_fn(move || {
            let row = rows.get(NonZero::new(remaining)?.trailing_zeros() as usize)?;
            remaining &= remaining - 1;
            Some((row, if row.after_whitespace { whitespace } else { 0 }))
        })
    }

    /// One bit for each row whose pattern may start as `bytes` do.
    #[inline]
    fn rows_for(&self, bytes: &[u8]) -> u32 {
        match *bytes {
            [] => u32::MAX,
            [only] => self.rows_with(0, only),
            [one, two, ..] => self.rows_with(0, one) & self.rows_with(1, two),
        }
    }

    /// One bit for each row whose pattern may have `byte` at `place`.
    #[inline(always)]
    const fn rows_with(&self, place: usize, byte: u8) -> u32 {
        self.index[place][byte as usize] | if IS_SPARSE { self.for_any_byte[place] } else { 0 }
    }

    /// Where a candidate is or may yet be, together with a binary data byte if the table asks for one.
    #[inline(always)]
    pub(crate) fn locate(&self, row: &Signature, prefix: Prefix<'_>, start: usize) -> Option<Range<usize>> {
        let range = row.locate(prefix, start)?;
        if !self.only_if_binary {
            return Some(range);
        }
        Some(range.start..range.end.max(prefix.may_find_binary(binary::first_binary)?.end))
    }
}

/// Clears the bits that all of `sets` have, and returns them.
const fn take_common_bits(sets: &mut [u32; 256]) -> u32 {
    let (mut common, mut byte) = (u32::MAX, 0);
    while byte < sets.len() {
        common &= sets[byte];
        byte += 1;
    }
    while byte > 0 {
        byte -= 1;
        sets[byte] &= !common;
    }
    common
}
