//! An ordered list of signatures, indexed by first byte.

use core::{iter, ops::Range};

use crate::{Prefix, scan, signature::Signature, tables::one_byte};

/// Signatures in the order in which a standard tries them.
pub(crate) struct Table {
    /// What to tell a person when no row matches.
    pub(crate) miss: &'static str,
    rows: &'static [Signature],
    /// For each first byte, one bit for each row that can match.
    index: [u32; 256],
    only_if_binary: bool,
}

impl Table {
    /// A table of at most 32 rows. Call it in a `static`, so that the index is built at compile time.
    pub(crate) const fn new(miss: &'static str, rows: &'static [Signature]) -> Self {
        assert!(!rows.is_empty() && rows.len() <= u32::BITS as usize);
        let mut index = [0; 256];
        let mut cell = 0;
        while cell < rows.len() * 256 {
            let (row, byte) = (cell / 256, cell % 256);
            if rows[row].may_start_with(byte as u8) {
                index[byte] += 1 << row;
            }
            cell += 1;
        }
        Self { miss, rows, index, only_if_binary: false }
    }

    /// The same rows, counting only in a resource that has a binary data byte too.
    pub(crate) const fn only_if_binary(&self, miss: &'static str) -> Self {
        Self { miss, only_if_binary: true, ..*self }
    }

    /// Extends the `range` of a row's match to all that the table asks for.
    #[inline]
    pub(crate) fn confirm(&self, prefix: Prefix<'_>, range: Range<usize>) -> Option<Range<usize>> {
        if !self.only_if_binary {
            return Some(range);
        }
        let binary = one_byte(prefix, scan::first_binary)?;
        Some(range.start..range.end.max(binary.end))
    }

    /// The rows that the first byte does not rule out, in order.
    #[inline]
    pub(crate) fn candidates(&self, prefix: Prefix<'_>) -> impl Iterator<Item = &'static Signature> {
        let rows = self.rows;
        let mut left = prefix.bytes().first().map_or(u32::MAX, |&byte| self.index[usize::from(byte)]);
        iter::from_fn(move || {
            let row = rows.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(row)
        })
    }
}
