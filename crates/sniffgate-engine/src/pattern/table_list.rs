//! The tables that one rule tries, indexed by a resource's first byte.

use core::ops::Range;

use super::{Signature, Table};
use crate::bytes::Prefix;

const CAPACITY: usize = u8::BITS as usize;

/// Up to eight tables, in the order in which they are tried.
#[derive(Clone, Copy)]
pub(crate) struct TableList {
    tables: [Option<&'static Table>; CAPACITY],
    length: usize,
    /// For each first byte, one bit for each table that has a row for it. Most bytes leave one table or two.
    by_first_byte: [u8; 256],
}

/// A row that matches.
pub(crate) struct Match {
    /// Its table's place in the list.
    pub(crate) table: usize,
    pub(crate) row: &'static Signature,
    pub(crate) range: Range<usize>,
}

impl TableList {
    pub(crate) const EMPTY: Self = Self { tables: [None; CAPACITY], length: 0, by_first_byte: [0; 256] };

    /// This list, then `more`. Call it in a `static`, so that the index is built at compile time.
    pub(crate) const fn with(mut self, mut more: &[&'static Table]) -> Self {
        while let [table, rest @ ..] = more {
            self.tables[self.length] = Some(table);
            let mut byte = 0;
            while byte < 256 {
                self.by_first_byte[byte] |= (table.may_start_with(byte as u8) as u8) << self.length;
                byte += 1;
            }
            self.length += 1;
            more = rest;
        }
        self
    }

    #[inline]
    pub(crate) const fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub(crate) const fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The tables at these `places` in the list.
    #[inline]
    pub(crate) fn iter(&self, places: Range<usize>) -> impl Iterator<Item = &'static Table> {
        self.tables.get(places).unwrap_or_default().iter().flatten().copied()
    }

    /// The first row that matches a final prefix, from the table at `first_table` on.
    #[inline(always)]
    pub(crate) fn find(&self, first_table: usize, prefix: Prefix<'_>) -> Option<Match> {
        // Every signature takes at least one byte, so an empty resource matches none.
        let first_byte = *prefix.bytes().first()?;
        let mut remaining = self.by_first_byte[usize::from(first_byte)] & (u8::MAX << first_table);
        while remaining != 0 {
            let place = remaining.trailing_zeros() as usize;
            let table = self.tables[place]?;
            for (row, start) in table.candidates(prefix) {
                if let Some(range) = table.locate(row, prefix, start) {
                    return Some(Match { table: place, row, range });
                }
            }
            remaining &= remaining - 1;
        }
        None
    }
}
