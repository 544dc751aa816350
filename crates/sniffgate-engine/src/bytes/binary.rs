//! The search for binary data bytes, which is the only test that reads a whole window.

/// How many bytes are tested without a branch. The compiler turns a block into vector instructions.
const BLOCK: usize = 64;

/// The offset of the first binary data byte.
pub(crate) fn first_binary(bytes: &[u8]) -> Option<usize> {
    position(bytes, is_binary)
}

/// The offset of the first binary data byte as of 2007, when a vertical tab was still text.
pub(crate) fn first_binary_2007(bytes: &[u8]) -> Option<usize> {
    position(bytes, |byte| is_binary(byte) && byte != 0x0B)
}

/// A *binary data byte*: a control character other than tab, LF, FF, CR and escape.
#[inline]
pub(crate) const fn is_binary(byte: u8) -> bool {
    matches!(byte, 0x00..=0x08 | 0x0B | 0x0E..=0x1A | 0x1C..=0x1F)
}

/// [`Iterator::position`] for some kind of binary data byte, skipping blocks of plain text.
#[inline]
fn position(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let search = |start, block: &[u8]| Some(start + block.iter().position(|&byte| wanted(byte))?);
    let (blocks, rest) = bytes.as_chunks();
    let mut suspects = blocks.iter().enumerate().filter(|(_, block)| !is_plain_text(block));
    suspects.find_map(|(index, block)| search(index * BLOCK, block)).or_else(|| {
        // One more block, which overlaps the last, covers the rest.
        let is_clear = rest.is_empty() || bytes.last_chunk().is_some_and(is_plain_text);
        if is_clear { None } else { search(blocks.len() * BLOCK, rest) }
    })
}

/// Whether a block has no control character but tab, LF and CR. Tab and CR differ in one bit.
#[inline]
fn is_plain_text(block: &[u8; BLOCK]) -> bool {
    let is_unusual = |byte: u8| (byte < 0x20) & (byte != b'\n') & (byte | 0x04 != b'\r');
    !block.iter().fold(false, |found, &byte| found | is_unusual(byte))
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
                byte >= b' ' || b"\t\n\r".contains(&byte),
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
