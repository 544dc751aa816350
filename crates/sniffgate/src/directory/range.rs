//! The part of a file that a `Range` selects (RFC 9110, 14).

use std::{ops::Range, str};

use http::HeaderValue;
use http_range::{HttpRange, HttpRangeParseError};

pub enum Selection {
    Whole,
    Part(Range<u64>),
    Unsatisfiable,
}

/// All but a single valid range of bytes gets the whole file, since HTTP lets a server ignore the field.
pub fn select(range: &HeaderValue, length: u64) -> Selection {
    let range = with_numbers_capped(range.as_bytes());
    let is_suffix = range.windows(2).any(|pair| pair == b"=-");
    match HttpRange::parse_bytes(&range, length).as_deref() {
        // No `Content-Range` can describe a part of nothing.
        _ if length == 0 => Selection::Whole,
        // The last N bytes of a file that has no more are all of it.
        Ok([only]) if is_suffix && only.length == length => Selection::Whole,
        Ok([only]) => Selection::Part(only.start..only.start + only.length),
        Err(HttpRangeParseError::NoOverlap) => Selection::Unsatisfiable,
        Ok(_) | Err(HttpRangeParseError::InvalidRange) => Selection::Whole,
    }
}

/// A number may have any size (RFC 9110, 14.1.1), but the parser takes only 64 bits.
fn with_numbers_capped(range: &[u8]) -> Vec<u8> {
    const LARGEST: &[u8] = b"18446744073709551615";
    let overflows = |run: &[u8]| {
        run[0].is_ascii_digit() && str::from_utf8(run).is_ok_and(|digits| digits.parse::<u64>().is_err())
    };
    let runs = range.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit());
    runs.flat_map(|run| if overflows(run) { LARGEST } else { run }).copied().collect()
}
