//! A 206 is evidence only if its `Content-Range` plainly starts at 0, and whole only if it says so.
//!
//! The input is the field's value.

#![no_main]

use http::header::CONTENT_RANGE;
use sniffgate_fuzz::{fields, send};
use sniffgate_policy::{Mode, Policy};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let headers = fields([(CONTENT_RANGE, input)]);
    let is_sniffed =
        |body: &[u8]| send(&Policy::new(Mode::Observe), "", 206, &headers, [body]).0.sniffed_type().is_some();
    // A signature decides wherever the range ends. Text this short decides only at the end of the file.
    let is_start = is_sniffed(b"GIF89a");
    let is_whole = is_sniffed(b"hi");
    assert!(is_start || !is_whole);
    if is_start {
        let plain = String::from_utf8_lossy(input).to_lowercase().replace([' ', '\t'], "");
        let (first, rest) = plain.strip_prefix("bytes").unwrap().split_once('-').unwrap();
        let (last, length) = rest.split_once('/').unwrap();
        let [first, last, length] = [first, last, length].map(|digits| digits.parse::<u128>().ok());
        assert_eq!(first, Some(0));
        assert_eq!(is_whole, length == Some(last.unwrap() + 1));
        assert!(length.is_none_or(|length| Some(length) > last));
    }
});
