//! `Content-Range` (RFC 9110, 14.4), and whether a body starts its resource.

use http::{HeaderMap, header};

use super::syntax::only_line;

/// The bytes of a resource that a partial body holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContentRange {
    /// The offset of the first byte.
    pub start: u64,
    /// The offset after the last byte.
    pub end: u64,
    /// The length of the whole resource, if the sender knows it.
    pub length: Option<u64>,
}

impl ContentRange {
    /// Reads the field, if it is one valid range of bytes.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let value = only_line(headers, header::CONTENT_RANGE)?.to_str().ok()?;
        let (unit, range) = value.trim_ascii().split_once(' ')?;
        let (span, length) = range.split_once('/')?;
        let (first, last) = span.split_once('-')?;
        let (start, end) = (number(first)?, number(last)?.checked_add(1)?);
        let length = if length.trim_ascii() == "*" { None } else { Some(number(length)?) };
        let is_valid = start < end && length.is_none_or(|length| end <= length);
        (unit.eq_ignore_ascii_case("bytes") && is_valid).then_some(Self { start, end, length })
    }
}

/// Digits alone: `str::parse` would take a sign too.
pub(crate) fn number(text: &str) -> Option<u64> {
    Some(text.trim()).filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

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
        match ContentRange::of(headers) {
            Some(ContentRange { start: 0, end, length }) if length == Some(end) => Self::Whole,
            Some(ContentRange { start: 0, .. }) => Self::Start,
            _ => Self::Elsewhere,
        }
    }
}
