//! Each edition's way to find the charset of a supplied type.

use alloc::borrow::Cow;

use super::read::first_line;
use crate::{
    bytes::slices::{after, split_before, trim_start},
    http::Head,
    mime_type::MimeType,
};

const CHARSET: &str = "charset";

/// From 2014 on: the parameter.
pub(crate) fn parameter<'a>(mime_type: &MimeType<'a>, _: &Head<'a>) -> Option<Cow<'a, [u8]>> {
    mime_type.parameter(CHARSET)
}

/// 2008: after the first `charset` in the line, wherever it is and in any letter case.
pub(crate) fn html5_2008<'a>(_: &MimeType<'a>, head: &Head<'a>) -> Option<Cow<'a, [u8]>> {
    let line = first_line(head);
    let start = line.windows(CHARSET.len()).position(|word| word.eq_ignore_ascii_case(CHARSET.as_bytes()))?;
    let is_blank = |byte: u8| byte.is_ascii_whitespace();
    value(&line[start + CHARSET.len()..], is_blank, |byte| is_blank(byte) || byte == b';')
}

/// 2007: only as the first parameter and in lower case. A bare value runs on past a `;`.
pub(crate) fn html5_2007<'a>(_: &MimeType<'a>, head: &Head<'a>) -> Option<Cow<'a, [u8]>> {
    let is_blank = |byte: u8| byte.is_ascii_whitespace() || byte == 0x0B;
    let parameters = after(first_line(head), b';')?;
    value(trim_start(parameters, is_blank).strip_prefix(CHARSET.as_bytes())?, is_blank, is_blank)
}

/// The value in what follows the word `charset`: `=`, then a quoted or a bare string.
fn value(input: &[u8], is_blank: fn(u8) -> bool, ends_bare: impl Fn(u8) -> bool) -> Option<Cow<'_, [u8]>> {
    match trim_start(trim_start(input, is_blank).strip_prefix(b"=")?, is_blank) {
        [] => None,
        [quote @ (b'"' | b'\''), rest @ ..] => {
            Some(rest[..rest.iter().position(|byte| byte == quote)?].into())
        }
        bare => Some(split_before(bare, ends_bare).0.into()),
    }
}
