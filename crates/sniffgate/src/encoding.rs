//! Bytes as text, in the spellings that URLs and signatures share.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

/// All but the characters that mean the same to every server, encoded or not (RFC 3986, 2.3).
pub const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// In lower case.
pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
