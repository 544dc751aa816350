//! A copy of the label's essence, for a sniffer that borrows nothing.

use core::array;

/// Enough of an essence to tell whether it is a signature's, which all have from 8 to 32 bytes.
///
/// It is kept as four words, which overlap in an essence of under 32 bytes. That saves a call to `memcpy`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShortEssence {
    words: [u64; 4],
    length: usize,
}

impl ShortEssence {
    #[inline]
    pub(crate) fn new(essence: &[u8]) -> Self {
        let word = |index: usize| {
            let start = (8 * index).min(essence.len().saturating_sub(8));
            essence[start..].first_chunk().map_or(0, |&word| u64::from_ne_bytes(word))
        };
        Self { words: array::from_fn(word), length: essence.len() }
    }

    /// Whether this is a signature's `essence`, in any letter case.
    pub(crate) fn is(&self, essence: &str) -> bool {
        debug_assert!((8..=32).contains(&essence.len()), "{essence} cannot be compared");
        let is_same =
            |(own, other): (&u64, u64)| own.to_ne_bytes().eq_ignore_ascii_case(&other.to_ne_bytes());
        let other = Self::new(essence.as_bytes());
        // Nearly every label is in lower case, and to compare it so saves 500 instructions.
        self.length == other.length
            && (self.words == other.words || self.words.iter().zip(other.words).all(is_same))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_every_length_counts_but_not_its_case() {
        let longest = "abcdefghijklmnopqrstuvwxyz/+-.09";
        for essence in (8..=longest.len()).map(|length| &longest[..length]) {
            assert!(ShortEssence::new(essence.to_ascii_uppercase().as_bytes()).is(essence));
            assert!(!ShortEssence::new(&essence.as_bytes()[1..]).is(essence));
            for index in 0..essence.len() {
                let mut changed = essence.as_bytes().to_vec();
                changed[index] = b'?';
                assert!(!ShortEssence::new(&changed).is(essence), "{essence} at {index}");
            }
        }
        assert!(!ShortEssence::new(b"aaaaaaaaa").is("aaaaaaaa"));
    }
}
