//! A mapped path stays below its `upstream_path`, however a server then reads it, and only its prefix changes.
//!
//! The input is what follows the route's prefix in the request's target.

#![no_main]

#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/route/mapping.rs"]
mod mapping;
#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/route/path.rs"]
mod path;

use http::Uri;
use sniffgate_fuzz::paths::{STEPS, Step, decode, each_segment, readings};

/// A segment with blanks around it can still be `..` to a server that trims them.
const TRIMMING: [Step; 2] = [|path| each_segment(path, str::trim), decode];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(target) = Uri::try_from([b"/files", input].concat()) else { return };
    let Some(mapped) = mapping::Mapping::new("/files", "/bucket").apply(&target) else { return };
    assert_eq!(mapped.path().strip_prefix("/bucket"), target.path().strip_prefix("/files"));
    assert_eq!(mapped.query(), target.query());

    for reading in readings(mapped.path(), STEPS.into_iter().chain(TRIMMING)) {
        let mut segments = reading.split('/').skip(1);
        assert!(segments.next() == Some("bucket") && segments.all(|segment| segment != ".."), "{reading:?}");
    }
});
