//! A `Range` in the one spelling that `ServeDir` reads.

use http::HeaderValue;

/// `None` for all but a single range of bytes, which HTTP lets a server ignore.
///
/// The unit may be in any case, a number may have leading zeros and any size, and a list may have empty members
/// (RFC 9110, 14.1 and 5.6.1.2).
pub fn normalize(range: &HeaderValue) -> Option<HeaderValue> {
    let (_, list) =
        range.to_str().ok()?.split_once('=').filter(|(unit, _)| unit.eq_ignore_ascii_case("bytes"))?;
    let mut members = list.split(',').map(str::trim).filter(|member| !member.is_empty());
    let (first, last) =
        members.next().filter(|&only| only != "-" && members.next().is_none())?.split_once('-')?;
    format!("bytes={}-{}", number(first)?, number(last)?).try_into().ok()
}

/// Either end of a range may be empty.
fn number(digits: &str) -> Option<String> {
    let value = || digits.parse::<u64>().unwrap_or(u64::MAX).to_string();
    let is_valid = digits.bytes().all(|byte| byte.is_ascii_digit());
    is_valid.then(|| if digits.is_empty() { String::new() } else { value() })
}
