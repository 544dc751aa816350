//! A file's validators, and the `If-*` fields that a request tests them with (RFC 9110, 8.8 and 13).

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use httpdate::{fmt_http_date, parse_http_date};

use super::version::Version;

/// How far hyper's `Date` may be behind the clock, with a margin. It keeps one for a second.
const DATE_LAG: Duration = Duration::from_secs(2);

/// A file whose time is unknown, or before 1970, has neither.
pub struct Validators {
    tag: Option<HeaderValue>,
    /// In whole seconds, like an HTTP date.
    modified: Option<SystemTime>,
}

impl Validators {
    pub fn of(Version { length, modified }: Version) -> Self {
        let time = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self {
            tag: time.and_then(|time| entity_tag(time, length)),
            modified: time.map(|time| UNIX_EPOCH + Duration::from_secs(time.as_secs())),
        }
    }

    /// The 412 or 304 that the request's conditions call for, taken in the order of 13.2.2.
    pub fn unmet_condition(&self, request: &HeaderMap) -> Option<StatusCode> {
        let is_modified_since = |name| Some(only_date(request, name)? < self.modified?);
        let is_as_expected = if request.contains_key(header::IF_MATCH) {
            members(request, header::IF_MATCH).any(|tag| tag == b"*" || self.has_tag(tag))
        } else {
            is_modified_since(header::IF_UNMODIFIED_SINCE) != Some(true)
        };
        if !is_as_expected {
            return Some(StatusCode::PRECONDITION_FAILED);
        }
        let is_known = if request.contains_key(header::IF_NONE_MATCH) {
            members(request, header::IF_NONE_MATCH)
                .any(|tag| tag == b"*" || self.has_tag(tag.strip_prefix(b"W/").unwrap_or(tag)))
        } else {
            is_modified_since(header::IF_MODIFIED_SINCE) == Some(false)
        };
        is_known.then_some(StatusCode::NOT_MODIFIED)
    }

    /// Whether `If-Range` is absent, or names this version.
    pub fn allows_range(&self, request: &HeaderMap) -> bool {
        let is_this_date = |date| Some(date) == self.modified;
        let mut known = request.get_all(header::IF_RANGE).iter();
        known.all(|value| self.has_tag(value.as_bytes()) || date(value).is_some_and(is_this_date))
    }

    pub fn write_to(self, response: &mut HeaderMap) {
        let (Some(tag), Some(modified)) = (self.tag, self.modified) else { return };
        response.insert(header::ETAG, tag);
        let now = SystemTime::now();
        let mut set_date =
            |name, time| response.extend(fmt_http_date(time).try_into().ok().map(|date| (name, date)));
        // No `Last-Modified` may be later than `Date` (8.8.2.1): a cache would miss every change until then.
        set_date(header::LAST_MODIFIED, modified.min(now));
        if modified > now - DATE_LAG {
            set_date(header::DATE, now);
        }
    }

    fn has_tag(&self, tag: &[u8]) -> bool {
        self.tag.as_ref().is_some_and(|own| own == tag)
    }
}

/// `"SECONDS.NANOSECONDS-LENGTH"` in hex. `format!` would take some 1,800 instructions for it, at each request.
fn entity_tag(modified: Duration, length: u64) -> Option<HeaderValue> {
    let parts = [(b'"', modified.as_secs(), 1), (b'.', modified.subsec_nanos().into(), 8), (b'-', length, 1)];
    let mut tag = Vec::with_capacity(48);
    for (mark, number, least_digits) in parts {
        let digits = (u64::BITS - number.leading_zeros()).div_ceil(4).max(least_digits);
        tag.push(mark);
        tag.extend((0..digits).rev().map(|place| b"0123456789abcdef"[(number >> (4 * place)) as usize % 16]));
    }
    tag.push(b'"');
    HeaderValue::from_bytes(&tag).ok()
}

/// This also splits a tag that has a comma in it. No piece of that can equal a tag of ours.
fn members(request: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &[u8]> {
    let lines = request.get_all(name).into_iter();
    lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).map(<[u8]>::trim_ascii)
}

/// A condition with anything but one valid date is to be ignored (13.1.3 and 13.1.4).
fn only_date(request: &HeaderMap, name: HeaderName) -> Option<SystemTime> {
    let mut lines = request.get_all(name).into_iter();
    date(lines.next().filter(|_| lines.next().is_none())?)
}

fn date(value: &HeaderValue) -> Option<SystemTime> {
    parse_http_date(value.to_str().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_is_the_time_and_the_length_in_hex() {
        for (seconds, nanos, length) in
            [(0, 0, 0), (0x6b36_4416, 0xac5_3bca, 0x400), (u64::MAX, 15, u64::MAX)]
        {
            let tag = entity_tag(Duration::new(seconds, nanos), length).unwrap();
            assert_eq!(tag, format!("\"{seconds:x}.{nanos:08x}-{length:x}\""));
        }
    }
}
