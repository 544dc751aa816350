//! The pieces of syntax that several fields share (RFC 9110, section 5).

use http::{HeaderMap, HeaderName, HeaderValue};

/// The field's value, if it has exactly one line.
pub(crate) fn only_line(headers: &HeaderMap, name: HeaderName) -> Option<&HeaderValue> {
    let mut lines = headers.get_all(name).into_iter();
    lines.next().filter(|_| lines.next().is_none())
}

/// A field value of `bytes`, less any control byte that a value may not hold.
pub(crate) fn field_value(bytes: impl Into<Vec<u8>>) -> HeaderValue {
    let mut bytes = bytes.into();
    bytes.retain(|&byte| byte == b'\t' || !byte.is_ascii_control());
    HeaderValue::try_from(bytes).expect("every byte that a value may not hold is gone")
}

/// Appends `text` in double quotes, escaped as both quoted strings and structured fields want it.
pub(crate) fn push_quoted(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for &byte in text {
        if matches!(byte, b'"' | b'\\') {
            out.push(b'\\');
        }
        out.push(byte);
    }
    out.push(b'"');
}
