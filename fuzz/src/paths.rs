//! The ways in which servers read a request's path.

use percent_encoding::percent_decode_str;

/// One thing that a server may do to a path before it resolves it.
pub type Step = fn(&str) -> String;

/// Each server may take any of these steps, in this order.
pub const STEPS: [Step; 7] = [
    decode,
    decode,
    |path| path.replace('\\', "/"),
    |path| path.replace(['\t', '\r', '\n'], ""),
    |path| path.split(['\0', '?', '#']).next().unwrap().to_owned(),
    |path| each_segment(path, |segment| segment.split(';').next().unwrap()),
    decode,
];

/// What becomes of `path` by every choice among `steps`.
pub fn readings(path: &str, steps: impl IntoIterator<Item = Step>) -> Vec<String> {
    let mut readings = vec![path.to_owned()];
    for step in steps {
        readings.extend(readings.clone().iter().map(|reading| step(reading)));
        readings.sort_unstable();
        readings.dedup();
    }
    readings
}

pub fn decode(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

pub fn each_segment(path: &str, change: fn(&str) -> &str) -> String {
    path.split('/').map(change).collect::<Vec<_>>().join("/")
}
