//! The request that is made of an `X-Accel-Redirect` names the same file, in a spelling that no origin can misread.
//! `path` checks that such a request then stays in its folder.
//!
//! The input is the field's value.

#![no_main]

#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/encoding.rs"]
mod encoding;
#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/route/path.rs"]
mod path;
#[path = "../../crates/sniffgate/src/route/target.rs"]
mod target;

use http::Uri;
use percent_encoding::percent_decode_str;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(target) = target::Target::read(input) else { return };
    for (prefix, start) in [("/", "/"), ("/p", "/p"), ("/%C3%A9/*", "/%C3%A9/")] {
        let Some(spelt) = target::spell(prefix, &target.path) else { continue };
        let uri = Uri::try_from(target.with_query(spelt.clone())).unwrap();
        assert_eq!((uri.authority(), uri.path()), (None, &*spelt));
        assert_eq!(uri.query().is_some(), input.contains(&b'?'));
        assert!(spelt.starts_with(start) && !spelt.contains("%00"));
        assert!(spelt.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/%-._~".contains(&byte)));
        assert!(percent_decode_str(&spelt).eq(target.path.iter().copied()));
    }
});
