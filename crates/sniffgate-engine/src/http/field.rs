//! The small pieces of HTTP's field syntax, as Fetch defines them.
//!
//! ```
//! use sniffgate_engine::field;
//!
//! assert!(field::is_token(field::trim(b" utf-8\t")));
//! assert!(field::codings(b"aws-chunked, gzip").eq([b"gzip"]));
//! ```

use core::iter;

use crate::bytes::slices::{self, is_among, split_before};

/// The names in a `Content-Encoding` value, in its order, without those that leave the bytes as they are.
///
/// Those are the empty name, `identity`, and `aws-chunked`, which object stores repeat from the upload.
pub fn codings(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    values(value).map(trim).filter(|name| !is_among(name, &["", "identity", "aws-chunked"]))
}

/// The values of a field: what lies between commas that are outside double quotes, untrimmed.
#[inline]
pub(crate) fn values(field: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut unread = Some(field);
    iter::from_fn(move || {
        let field = unread?;
        let mut rest = field;
        loop {
            match split_before(rest, |byte| byte == b',' || byte == b'"').1 {
                [b'"', quoted @ ..] => rest = split_quoted(quoted).1,
                end => {
                    unread = end.get(1..);
                    return Some(&field[..field.len() - end.len()]);
                }
            }
        }
    })
}

/// Splits what follows an opening quote into the string, still escaped, and what follows its closing quote.
pub(crate) fn split_quoted(input: &[u8]) -> (&[u8], &[u8]) {
    let mut escaped = false;
    let (string, rest) = split_before(input, |byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    (string, rest.get(1..).unwrap_or_default())
}

/// Without the tabs, line breaks and spaces at either end.
#[inline]
pub fn trim(input: &[u8]) -> &[u8] {
    trim_end(trim_start(input))
}

#[inline]
pub(crate) fn trim_start(input: &[u8]) -> &[u8] {
    slices::trim_start(input, is_whitespace)
}

#[inline]
pub(crate) fn trim_end(input: &[u8]) -> &[u8] {
    slices::trim_end(input, is_whitespace)
}

/// *HTTP whitespace*, which leaves out the form feed. XML's white space is the same four bytes.
#[inline]
pub(crate) fn is_whitespace(byte: u8) -> bool {
    matches!(byte, b'\t' | b'\n' | b'\r' | b' ')
}

/// Whether `input` is a token (RFC 9110, 5.6.2).
#[inline]
pub fn is_token(input: &[u8]) -> bool {
    !input.is_empty() && input.iter().all(|&byte| is_token_byte(byte))
}

#[inline]
pub(crate) fn is_token_byte(byte: u8) -> bool {
    static TOKEN: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = b'!';
        while byte <= b'~' {
            table[byte as usize] =
                !matches!(byte, b'"' | b'(' | b')' | b',' | b'/' | b':'..=b'@' | b'['..=b']' | b'{' | b'}');
            byte += 1;
        }
        table
    };
    TOKEN[usize::from(byte)]
}

/// An *HTTP quoted-string token code point*.
pub(crate) fn is_quotable(byte: u8) -> bool {
    byte == b'\t' || !byte.is_ascii_control()
}
