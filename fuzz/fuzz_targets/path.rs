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
use percent_encoding::percent_decode_str;

/// What servers do to a path before they resolve it. Each may do any of them, in this order.
const STEPS: [fn(&str) -> String; 8] = [
    decode,
    decode,
    |path| path.replace('\\', "/"),
    |path| path.replace(['\t', '\r', '\n'], ""),
    |path| path.split(['\0', '?', '#']).next().unwrap().to_owned(),
    |path| each_segment(path, |segment| segment.split(';').next().unwrap()),
    |path| each_segment(path, str::trim),
    decode,
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(target) = Uri::try_from([b"/files", input].concat()) else { return };
    let Some(mapped) = mapping::Mapping::new("/files", "/bucket").apply(&target) else { return };
    assert_eq!(mapped.path().strip_prefix("/bucket"), target.path().strip_prefix("/files"));
    assert_eq!(mapped.query(), target.query());

    let mut readings = vec![mapped.path().to_owned()];
    for step in STEPS {
        readings.extend(readings.clone().iter().map(|reading| step(reading)));
        readings.sort_unstable();
        readings.dedup();
    }
    for reading in readings {
        let mut segments = reading.split('/').skip(1);
        assert!(segments.next() == Some("bucket") && segments.all(|segment| segment != ".."), "{reading:?}");
    }
});

fn decode(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

fn each_segment(path: &str, change: fn(&str) -> &str) -> String {
    path.split('/').map(change).collect::<Vec<_>>().join("/")
}
