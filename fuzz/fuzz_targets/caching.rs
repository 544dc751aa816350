//! Whatever the origin says about caching, no cache may keep the answer to a link for longer than the link lasts, nor
//! share what was private.
//!
//! The input is a byte for the seconds that are left, then field lines that each start with a byte for the name.

#![no_main]

#[path = "../../crates/sniffgate/src/route/caching.rs"]
mod caching;

use caching::Sharing;
use http::{HeaderName, header};
use sniffgate_fuzz::{fields, pick};

const NAMES: [&str; 5] =
    ["cache-control", "cdn-cache-control", "surrogate-control", "expires", "x-accel-expires"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [seconds, rest @ ..] = input else { return };
    let lines = rest.split(|&byte| byte == b'\n').filter_map(<[u8]>::split_first);
    let mut headers =
        fields(lines.map(|(&name, value)| (HeaderName::from_static(pick(&NAMES, name)), value)));
    let sharing = Sharing::strictest(&headers);

    caching::limit(&mut headers, (*seconds).into());
    assert_eq!(headers.len(), 1);
    assert!(Sharing::strictest(&headers) >= sharing);
    let sent = headers[header::CACHE_CONTROL].to_str().unwrap();
    match sent.split(", ").find_map(|directive| directive.strip_prefix("max-age=")) {
        Some(lifetime) => assert!(lifetime.parse::<u8>().unwrap() <= *seconds),
        None => assert_eq!(sent, "no-store"),
    }
});
