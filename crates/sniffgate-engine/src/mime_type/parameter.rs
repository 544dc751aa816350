//! One parameter of a MIME type, as it stands in the input.

use alloc::{borrow::Cow, vec::Vec};

use crate::http::field;

#[derive(Clone, Copy)]
pub(super) struct Parameter<'a> {
    pub(super) name: &'a [u8],
    pub(super) value: Value<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Absent,
    Bare(&'a [u8]),
    /// What stood between the quotes, backslashes and all.
    Quoted(&'a [u8]),
}

impl<'a> Parameter<'a> {
    pub(super) fn is_called(&self, name: &str) -> bool {
        self.name
            .iter()
            .map(|&byte| char::from(byte.to_ascii_lowercase()))
            .eq(name.chars().map(|c| c.to_ascii_lowercase()))
    }

    pub(super) fn value(&self) -> Option<Cow<'a, [u8]>> {
        match self.value {
            Value::Absent => None,
            Value::Quoted(string) if string.contains(&b'\\') => Some(Cow::Owned(unescape(string))),
            Value::Bare(value) | Value::Quoted(value) => Some(Cow::Borrowed(value)),
        }
    }

    /// Appends `;name=value`. Unless told to `always_quote`, it leaves a token bare.
    pub(super) fn write(&self, output: &mut Vec<u8>, always_quote: bool) {
        output.push(b';');
        output.extend(self.name.iter().map(u8::to_ascii_lowercase));
        let Some(value) = self.value() else { return };
        output.push(b'=');
        if !always_quote && field::is_token(&value) {
            output.extend_from_slice(&value);
            return;
        }
        output.push(b'"');
        for &byte in value.iter() {
            if matches!(byte, b'"' | b'\\') {
                output.push(b'\\');
            }
            output.push(byte);
        }
        output.push(b'"');
    }
}

/// A backslash stands for the byte after it, or for itself at the end.
fn unescape(string: &[u8]) -> Vec<u8> {
    let mut bytes = string.iter().copied();
    let mut value = Vec::with_capacity(string.len());
    while let Some(byte) = bytes.next() {
        value.push(if byte == b'\\' { bytes.next().unwrap_or(byte) } else { byte });
    }
    value
}
