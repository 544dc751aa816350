//! The small pieces of HTTP's field syntax, as Fetch defines them.

use core::iter;

/// The values of a field: what lies between commas that are outside double quotes, untrimmed.
#[inline]
pub(crate) fn values(field: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut left = Some(field);
    iter::from_fn(move || {
        let field = left?;
        let mut rest = field;
        loop {
            match split_before(rest, |byte| byte == b',' || byte == b'"').1 {
                [b'"', quoted @ ..] => rest = split_quoted(quoted).1,
                end => {
                    left = end.get(1..);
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

/// Splits before the first byte that `stops`, or at the end.
#[inline]
pub(crate) fn split_before(input: &[u8], mut stops: impl FnMut(u8) -> bool) -> (&[u8], &[u8]) {
    input.split_at(input.iter().position(|&byte| stops(byte)).unwrap_or(input.len()))
}

#[inline]
pub(crate) fn trim(input: &[u8]) -> &[u8] {
    trim_end(trim_start(input))
}

#[inline]
pub(crate) fn trim_start(input: &[u8]) -> &[u8] {
    split_before(input, |byte| !is_whitespace(byte)).1
}

#[inline]
pub(crate) fn trim_end(input: &[u8]) -> &[u8] {
    &input[..input.iter().rposition(|&byte| !is_whitespace(byte)).map_or(0, |last| last + 1)]
}

/// Whether `input` is `lower_case` in any letter case. For a constant this is far cheaper than
/// `eq_ignore_ascii_case`, which converts both sides.
#[inline(always)]
pub(crate) fn equals(input: &[u8], lower_case: &str) -> bool {
    let case_bit = |byte: u8| if byte.is_ascii_lowercase() { 0x20 } else { 0 };
    input.len() == lower_case.len()
        && input.iter().zip(lower_case.bytes()).all(|(byte, wanted)| byte | case_bit(wanted) == wanted)
}

/// *HTTP whitespace*, which a form feed is not.
#[inline]
fn is_whitespace(byte: u8) -> bool {
    matches!(byte, b'\t' | b'\n' | b'\r' | b' ')
}

/// Whether `input` is one or more *HTTP token code points*.
pub(crate) fn is_token(input: &[u8]) -> bool {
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
