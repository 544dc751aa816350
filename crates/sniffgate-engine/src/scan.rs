//! The search for binary data bytes, which is the only test that reads a whole window.

/// How many bytes are tested without a branch. The compiler turns a block into vector instructions.
const BLOCK: usize = 64;

/// The offset of the first binary data byte.
pub(crate) fn first_binary(bytes: &[u8]) -> Option<usize> {
    position(bytes, is_binary)
}

/// The offset of the first binary data byte as of 2007, when a vertical tab was still text.
pub(crate) fn first_binary_2007(bytes: &[u8]) -> Option<usize> {
    position(bytes, |byte| is_binary(byte) & (byte != 0x0B))
}

/// A *binary data byte*: a control character other than tab, LF, FF, CR and escape.
#[inline]
pub(crate) const fn is_binary(byte: u8) -> bool {
    (byte < 0x20) & (byte != 0x09) & (byte != 0x0A) & (byte != 0x0C) & (byte != 0x0D) & (byte != 0x1B)
}

/// [`Iterator::position`], skipping whole blocks. `wanted` must not branch.
#[inline]
fn position(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let is_clean = |block: &[u8; BLOCK]| !block.iter().fold(false, |found, &byte| found | wanted(byte));
    let (blocks, rest) = bytes.as_chunks();
    let start = match blocks.iter().position(|block| !is_clean(block)) {
        Some(index) => index * BLOCK,
        // One more block, which overlaps the last, covers the rest.
        None if rest.is_empty() || bytes.last_chunk().is_some_and(is_clean) => return None,
        None => blocks.len() * BLOCK,
    };
    bytes[start..].iter().position(|&byte| wanted(byte)).map(|offset| start + offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(bytes: &[u8]) -> Option<usize> {
        bytes.iter().position(|byte| matches!(byte, 0x00..=0x08 | 0x0B | 0x0E..=0x1A | 0x1C..=0x1F))
    }

    fn plain_2007(bytes: &[u8]) -> Option<usize> {
        bytes.iter().position(|byte| matches!(byte, 0x00..=0x08 | 0x0E..=0x1A | 0x1C..=0x1F))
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
            bytes[offset] = 0;
            bytes[3 * BLOCK] = 0;
            for length in 0..=bytes.len() {
                assert_eq!(first_binary(&bytes[..length]), plain(&bytes[..length]), "{offset} of {length}");
            }
        }
    }
}
