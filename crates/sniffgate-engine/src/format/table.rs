//! Tables of words that are built while compiling: small, and as quick with many rows as with few.
//!
//! A `match` on a string compares it with each arm in turn, and a slice for each word takes more room than the
//! word. With some thousand words, either would slow every response and outgrow the WebAssembly modules.

/// One cell for each row, kept as a single string. A cell is a name, or a list of words with spaces between.
pub(super) struct Column<const ROWS: usize> {
    text: &'static str,
    ends: [u16; ROWS],
}

/// Makes a [`Column`] of these literals.
macro_rules! packed {
    ($($cell:expr),+) => { Column::new(concat!($($cell),+), &[$($cell),+]) };
}

pub(super) use packed;

impl<const ROWS: usize> Column<ROWS> {
    /// `text` is all the `cells`, joined.
    pub const fn new(text: &'static str, cells: &[&str; ROWS]) -> Self {
        assert!(text.len() <= u16::MAX as usize);
        let mut ends = [0; ROWS];
        let (mut row, mut end) = (0, 0);
        while row < ROWS {
            end += cells[row].len() as u16;
            ends[row] = end;
            row += 1;
        }
        Self { text, ends }
    }

    #[inline]
    pub const fn cell(&self, row: usize) -> &'static str {
        let (start, end) = self.bounds(row);
        self.text.split_at(end).0.split_at(start).1
    }

    /// Whether `word` is one of the words in a row's cell.
    #[inline]
    pub fn has_word(&self, row: usize, word: &[u8]) -> bool {
        let (start, end) = self.bounds(row);
        start < end && has_word(&self.text.as_bytes()[start..end], word)
    }

    #[inline]
    const fn bounds(&self, row: usize) -> (usize, usize) {
        (if row == 0 { 0 } else { self.ends[row - 1] as usize }, self.ends[row] as usize)
    }

    pub const fn cells(&self) -> [&'static str; ROWS] {
        let mut cells = [""; ROWS];
        let mut row = 0;
        while row < ROWS {
            cells[row] = self.cell(row);
            row += 1;
        }
        cells
    }
}

/// Words are short, so comparing their bytes in place costs less than calling `memcmp`.
fn has_word(words: &[u8], word: &[u8]) -> bool {
    let is_word = |other: &[u8]| other.len() == word.len() && other.iter().zip(word).all(|(a, b)| a == b);
    words.split(|&byte| byte == b' ').any(is_word)
}

/// A hash table from a word to the rows that may have it, with linear probing.
///
/// It holds no words. A slot is a row's number and a few more bits of the hash, which rule out nearly all
/// other words before the row is looked at.
pub(super) struct Index<const SLOTS: usize>([u16; SLOTS]);

const ROW_BITS: u16 = 0x03FF;
const EMPTY: u16 = u16::MAX;

impl<const SLOTS: usize> Index<SLOTS> {
    /// Takes in every word of each of the `columns`.
    pub const fn new(mut columns: &[&[&str]]) -> Self {
        let mut index = Self([EMPTY; SLOTS]);
        let mut words = 0;
        while let [cells, others @ ..] = columns {
            assert!(cells.len() <= ROW_BITS as usize, "a slot needs more bits for the row");
            let mut row = 0;
            while row < cells.len() {
                let mut rest = cells[row].as_bytes();
                while !rest.is_empty() {
                    words += 1;
                    assert!(words <= SLOTS / 3 * 2, "the index needs more slots");
                    let word;
                    (word, rest) = first_word(rest);
                    index.insert(word, row as u16);
                }
                row += 1;
            }
            columns = others;
        }
        index
    }

    const fn insert(&mut self, word: &[u8], row: u16) {
        let Key { mut slot, mark } = Key::of(word);
        while self.0[slot % SLOTS] != EMPTY {
            slot += 1;
        }
        self.0[slot % SLOTS] = mark | row;
    }

    /// The rows that have the word, in the order of the table, and seldom one that does not.
    #[inline]
    pub fn rows(&self, word: Key) -> impl Iterator<Item = usize> {
        (word.slot..)
            .map(|slot| self.0[slot % SLOTS])
            .take_while(|&slot| slot != EMPTY)
            .filter(move |slot| slot & !ROW_BITS == word.mark)
            .map(|slot| usize::from(slot & ROW_BITS))
    }
}

/// The first word, and what follows its space.
const fn first_word(words: &[u8]) -> (&[u8], &[u8]) {
    let mut length = 0;
    while length < words.len() && words[length] != b' ' {
        length += 1;
    }
    match words.split_at(length) {
        (word, [_, rest @ ..] | rest) => (word, rest),
    }
}

/// Where to start looking for a word in any [`Index`], and the bits that mark its slot. The tables are fixed,
/// so no input can make a search longer than their longest run of full slots.
#[derive(Clone, Copy)]
pub(super) struct Key {
    slot: usize,
    mark: u16,
}

impl Key {
    #[inline]
    pub const fn of(word: &[u8]) -> Self {
        /// 2^64 divided by the golden ratio, as in Fibonacci hashing.
        const FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;
        let (mut hash, mut rest) = (0_u64, word);
        while let Some((chunk, others)) = rest.split_first_chunk() {
            hash = (hash ^ u64::from_le_bytes(*chunk)).wrapping_mul(FACTOR).rotate_left(32);
            rest = others;
        }
        if let Some(last) = word.last_chunk() {
            hash ^= u64::from_le_bytes(*last);
        } else {
            while let [byte, others @ ..] = rest {
                hash = hash << 8 | *byte as u64;
                rest = others;
            }
        }
        hash = hash.wrapping_mul(FACTOR);
        Self { slot: (hash >> 40) as u16 as usize, mark: (hash >> 48) as u16 & !ROW_BITS }
    }
}
