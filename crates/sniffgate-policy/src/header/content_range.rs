//! `Content-Range` (RFC 9110, 14.4), as far as it tells whether a body starts its resource.

use http::{HeaderMap, header};

use super::syntax::only_line;

/// Which part of the resource a body holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// All of it.
    Whole,
    /// Its start: the end of the body is not known to be the end of the resource.
    Start,
    /// Some other part, or several, or there is no telling.
    Elsewhere,
}

impl Extent {
    /// The extent of a body that is said to be partial, as that of a 206 is.
    pub(crate) fn of_partial(headers: &HeaderMap) -> Self {
        let value = only_line(headers, header::CONTENT_RANGE).and_then(|value| value.to_str().ok());
        value.and_then(Self::parse).unwrap_or(Self::Elsewhere)
    }

    fn parse(value: &str) -> Option<Self> {
        let (unit, range) = value.trim().split_once(' ')?;
        let (span, length) = range.split_once('/')?;
        let (first, last) = span.split_once('-')?;
        if !unit.eq_ignore_ascii_case("bytes") || number(first)? != 0 {
            return None;
        }
        let end = number(last)?.checked_add(1)?;
        if length.trim() == "*" {
            return Some(Self::Start);
        }
        match number(length)?.checked_sub(end)? {
            0 => Some(Self::Whole),
            _ => Some(Self::Start),
        }
    }
}

/// Digits alone: `str::parse` would take a sign too.
fn number(text: &str) -> Option<u64> {
    Some(text.trim()).filter(|digits| !digits.starts_with('+'))?.parse().ok()
}
