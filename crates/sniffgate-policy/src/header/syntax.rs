//! The pieces of syntax that several fields share (RFC 9110, section 5).

use http::{HeaderMap, HeaderName, HeaderValue};
use memchr::memchr2;

/// The field's value, if it has exactly one line.
pub(crate) fn only_line(headers: &HeaderMap, name: HeaderName) -> Option<&HeaderValue> {
    let mut lines = headers.get_all(name).into_iter();
    lines.next().filter(|_| lines.next().is_none())
}

/// A field value of `bytes`, less any control byte that a value may not hold.
pub(crate) fn field_value(bytes: impl Into<Vec<u8>>) -> HeaderValue {
    let mut bytes = bytes.into();
    let is_allowed = |byte: &u8| *byte == b'\t' || !byte.is_ascii_control();
    // A test that never stops early takes many bytes at a time, where `retain` costs 14 instructions for each.
    if !bytes.iter().fold(true, |so_far, byte| so_far & is_allowed(byte)) {
        bytes.retain(is_allowed);
    }
    HeaderValue::try_from(bytes).expect("every byte that a value may not hold is gone")
}

/// Appends `text` in double quotes, escaped as both quoted strings and structured fields want it.
pub(crate) fn push_quoted(out: &mut Vec<u8>, mut text: &[u8]) {
    out.push(b'"');
    while let Some(at) = memchr2(b'"', b'\\', text) {
        out.extend(&text[..at]);
        out.extend([b'\\', text[at]]);
        text = &text[at + 1..];
    }
    out.extend(text);
    out.push(b'"');
}
