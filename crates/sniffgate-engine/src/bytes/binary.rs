//! The search for binary data bytes, which is the only test that reads a whole window.

use core::ops::Range;

/// How many bytes are tested without a branch. The compiler turns a block into vector instructions.
const BLOCK: usize = 128;

/// The offset of the first binary data byte.
pub(crate) fn first_binary(bytes: &[u8]) -> Option<usize> {
    position(bytes, is_binary)
}

/// The offset of the first binary data byte as of 2007, when a vertical tab was still text.
pub(crate) fn first_binary_2007(bytes: &[u8]) -> Option<usize> {
    position(bytes, |byte| is_binary(byte) && byte != 0x0B)
}

/// What one pass over some bytes has shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)] // A whole word, for the same reason as the end of a `Prefix`.
pub(crate) enum Scan {
    /// Nothing: there was no pass, or it met a control character other than tab, LF and CR.
    Unknown,
    /// There is no such character, so no binary data byte and no escape.
    Plain,
    /// Nor is there any byte beyond ASCII.
    PlainAscii,
}

impl Scan {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let is_blank = |byte: u8| (byte == b'\t') | (byte == b'\r') | (byte == b'\n');
        if all(bytes, |byte| (b' '..0x80).contains(&byte) | is_blank(byte)) {
            Self::PlainAscii
        } else if all(bytes, |byte| (byte >= b' ') | is_blank(byte)) {
            Self::Plain
        } else {
            Self::Unknown
        }
    }
}

/// [`Iterator::all`] by blocks, for a `test` that a space passes.
#[inline]
fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    let passes = |block: &[u8; BLOCK]| block.iter().fold(true, |so_far, &byte| so_far & test(byte));
    let (blocks, rest) = bytes.as_chunks();
    blocks.iter().all(passes) && (rest.is_empty() || passes(&pad_with_spaces(rest)))
}

/// A *binary data byte*: a control character other than tab, LF, FF, CR and escape.
#[inline]
pub(crate) const fn is_binary(byte: u8) -> bool {
    matches!(byte, 0x00..=0x08 | 0x0B | 0x0E..=0x1A | 0x1C..=0x1F)
}

/// [`Iterator::position`] for some kind of binary data byte, skipping blocks of plain text.
#[inline]
fn position(bytes: &[u8], is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    // Most bytes are no control characters, and one comparison rules those out.
    let search =
        |start, block: &[u8]| Some(start + block.iter().position(|&byte| byte < b' ' && is_wanted(byte))?);
    let (blocks, rest) = bytes.as_chunks();
    let mut suspects = blocks.iter().enumerate().filter(|(_, block)| !is_plain_text(block));
    suspects.find_map(|(index, block)| search(index * BLOCK, block)).or_else(|| {
        let is_clear = rest.is_empty() || is_plain_text(&pad_with_spaces(rest));
        if is_clear { None } else { search(blocks.len() * BLOCK, rest) }
    })
}

#[inline]
fn pad_with_spaces(rest: &[u8]) -> [u8; BLOCK] {
    let mut block = [b' '; BLOCK];
    block[..rest.len()].copy_from_slice(rest);
    block
}

/// Whether a block has no control character but tab, LF, FF and CR.
#[inline(always)]
fn is_plain_text(block: &[u8; BLOCK]) -> bool {
    let has_vertical_tab = block.iter().fold(false, |found, &byte| found | (byte == 0x0B));
    !(has_byte_in(block, 0x00..0x09) | has_vertical_tab | has_byte_in(block, 0x0E..0x20))
}

/// Takes one minimum and compares that, which needs fewer vector instructions than comparing each byte.
#[inline(always)]
fn has_byte_in(block: &[u8; BLOCK], range: Range<u8>) -> bool {
    let nearest = block.iter().fold(u8::MAX, |nearest, &byte| nearest.min(byte.wrapping_sub(range.start)));
    nearest < range.end - range.start
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(bytes: &[u8]) -> Option<usize> {
        bytes.iter().position(|byte| *byte < b' ' && !b"\t\n\x0C\r\x1B".contains(byte))
    }

    fn plain_2007(bytes: &[u8]) -> Option<usize> {
        bytes.iter().position(|byte| *byte < b' ' && !b"\t\n\x0B\x0C\r\x1B".contains(byte))
    }

    #[test]
    fn only_plain_text_is_skipped_and_all_of_it_is() {
        for byte in 0..=u8::MAX {
            assert_eq!(
                is_plain_text(&[byte; BLOCK]),
                byte >= b' ' || b"\t\n\x0C\r".contains(&byte),
                "{byte:#04x}"
            );
        }
    }

    #[test]
    fn every_byte_is_judged_as_by_the_plain_scan() {
        for byte in 0..=u8::MAX {
            for offset in [0, BLOCK - 1, BLOCK, 2 * BLOCK + 2] {
                let mut bytes = [b'a'; 2 * BLOCK + 3];
                bytes[offset] = byte;
                assert_eq!(first_binary(&bytes), plain(&bytes), "{byte:#04x} at {offset}");
                assert_eq!(first_binary_2007(&bytes), plain_2007(&bytes), "{byte:#04x} at {offset}");
            }
        }
    }

    #[test]
    fn a_scan_sees_every_byte_at_every_offset() {
        for byte in 0..=u8::MAX {
            let expected = match byte {
                b'\t' | b'\n' | b'\r' | b' '..=0x7F => Scan::PlainAscii,
                0x80.. => Scan::Plain,
                _ => Scan::Unknown,
            };
            for offset in [0, BLOCK - 1, BLOCK, 2 * BLOCK + 2] {
                let mut bytes = [b'a'; 2 * BLOCK + 3];
                bytes[offset] = byte;
                assert_eq!(Scan::of(&bytes), expected, "{byte:#04x} at {offset}");
            }
        }
    }

    #[test]
    fn every_offset_in_every_length_is_found_as_by_the_plain_scan() {
        for offset in 0..3 * BLOCK {
            let mut bytes = [b'\n'; 3 * BLOCK + 1];
            bytes[offset / 2] = 0x1B;
            bytes[offset] = 0;
            bytes[3 * BLOCK] = 0;
            for length in 0..=bytes.len() {
                assert_eq!(first_binary(&bytes[..length]), plain(&bytes[..length]), "{offset} of {length}");
            }
        }
    }
}
