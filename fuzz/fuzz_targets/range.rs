//! A directory sends only a part that the file has, and meets a condition only by the file's own tag or a date.
//!
//! The input is two bytes for the file's length, one for the condition's name, a `Range`, a line feed and the condition.

#![no_main]

#[path = "../../crates/sniffgate/src/directory/conditions.rs"]
mod conditions;
#[path = "../../crates/sniffgate/src/directory/range.rs"]
mod range;
#[path = "../../crates/sniffgate/src/directory/version.rs"]
mod version;

use std::time::{Duration, UNIX_EPOCH};

use http::{HeaderMap, HeaderValue, StatusCode, header};
use sniffgate_fuzz::{fields, pick};

const CONDITIONS: [&str; 5] =
    ["if-match", "if-none-match", "if-range", "if-modified-since", "if-unmodified-since"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [high, low, name, rest @ ..] = input else { return };
    let length = u16::from_be_bytes([*high, *low]).into();
    let mut lines = rest.split(|&byte| byte == b'\n');
    if let Some(Ok(field)) = lines.next().map(HeaderValue::from_bytes)
        && let range::Selection::Part(part) = range::select(&field, length)
    {
        assert!(part.start < part.end && part.end <= length, "{part:?} of {length}");
    }

    let name = header::HeaderName::from_static(pick(&CONDITIONS, *name));
    let request = fields(lines.map(|line| (name.clone(), line)));
    let modified = Some(UNIX_EPOCH + Duration::from_secs(1));
    let validators = conditions::Validators::of(version::Version { length: 1, modified });
    let (unmet, allows_range) = (validators.unmet_condition(&request), validators.allows_range(&request));
    let mut response = HeaderMap::new();
    validators.write_to(&mut response);

    let holds =
        |text: &str| request.values().any(|line| String::from_utf8_lossy(line.as_bytes()).contains(text));
    if !request.is_empty() && ![response[header::ETAG].to_str().unwrap(), "*", ":"].into_iter().any(holds) {
        assert_eq!(unmet, (name == header::IF_MATCH).then_some(StatusCode::PRECONDITION_FAILED));
        assert_eq!(allows_range, name != header::IF_RANGE);
    }
});
