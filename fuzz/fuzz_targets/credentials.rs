//! A credentials file reads the same with any line end or a BOM, and yields nothing that could break a header field.
//!
//! The input is the file.

#![no_main]

#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/s3/credentials.rs"]
mod credentials;
#[path = "../../crates/sniffgate/src/s3/ini.rs"]
mod ini;
#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/text.rs"]
mod text;

use credentials::Credentials;
use http::HeaderValue;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(clean) = text::decode(input) else { return };
    let read = Credentials::parse(&clean).ok();
    let from_windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    assert!(Credentials::parse(&text::decode(from_windows.as_bytes()).unwrap()).ok() == read);

    let Some(Credentials { key_id, secret, token }) = read else { return };
    for value in [key_id, secret].into_iter().chain(token) {
        assert!(
            !value.is_empty() && value.trim() == value && HeaderValue::from_bytes(value.as_bytes()).is_ok()
        );
    }
});
