//! If some server could read a path as one that a route's pattern matches, the pattern says that it may.
//!
//! The input is a request's path.

#![no_main]

#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/route/path.rs"]
mod path;
#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/route/pattern.rs"]
mod pattern;

use http::Uri;
use sniffgate_fuzz::paths::{STEPS, Step, each_segment, readings};

/// How a server then finds its file or handler.
const RESOLVING: [Step; 4] = [
    without_dot_segments,
    |path| path.split('/').filter(|segment| !segment.is_empty()).flat_map(|name| ["/", name]).collect(),
    |path| each_segment(path, |segment| segment.trim_end_matches(['.', ' '])),
    str::to_lowercase,
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(target) = Uri::try_from([b"/", input].concat()) else { return };
    let folded = path::Folded::new(target.path());
    let readings = readings(target.path(), STEPS.into_iter().chain(RESOLVING));
    for prefix in ["/*/raw", "/a/*/raw", "/*/*/raw", "/a/*"] {
        let pattern = pattern::Pattern::new(prefix).unwrap();
        if let Some(reading) = readings.iter().find(|reading| pattern.matches(reading)) {
            assert!(pattern.may_match(&folded, 0), "{prefix} matches {reading:?}");
        }
    }
});

fn without_dot_segments(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path::segments(path) {
        match segment {
            "." => {}
            ".." => drop(kept.pop()),
            name => kept.push(name),
        }
    }
    format!("/{}", kept.join("/"))
}
