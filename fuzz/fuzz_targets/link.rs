//! A link reads back as it is written, and what is signed stands for that link alone.
//!
//! The input is a request's target.

#![no_main]

#[path = "../../crates/sniffgate/src/encoding.rs"]
mod encoding;
#[path = "../../crates/sniffgate/src/route/link.rs"]
mod link;
#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/route/path.rs"]
mod path;
#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/route/target.rs"]
mod target;

use link::Link;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (path, query) = input.split_once('?').unwrap_or((input, ""));
    // Mutation would be slow to find 64 hex digits.
    let signed = format!("{query}&signature={}", "0f".repeat(32));
    let Some((link, signature)) = Link::read(path, query).or_else(|| Link::read(path, &signed)) else {
        return;
    };

    let message = link.message();
    let lines: Vec<_> = message.split(|&byte| byte == b'\n').collect();
    let [expires, path, download] = lines[..] else { panic!("{lines:?}") };
    let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    assert_eq!(
        Link::new(text(expires).parse().unwrap(), path.to_vec(), text(download)).as_ref(),
        Some(&link)
    );

    let disposition = link.disposition();
    assert_eq!(disposition.is_some(), !download.is_empty());
    assert!(disposition.is_none_or(|field| field.to_str().unwrap().matches('"').count() == 2));

    if let Some(spelt) = target::spell("/", link.path()) {
        assert_eq!(Link::read(&spelt, &link.query(&signature)), Some((link, signature)));
    }
});
