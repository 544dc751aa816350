//! `explain` and `scan`, as their users run them.

mod buckets;
mod check;
mod configured;
mod explain;
mod findings;
mod guarded;
mod notes;
mod outside;
mod recorded;
mod saved;
mod scan;
mod urls;

use std::{
    ffi::OsStr,
    io::Write,
    process::{Output, Stdio},
    thread,
};

use serde_json::Value;

use crate::support::sniffgate;

/// `<html><script>`, in gzip.
const GZIPPED_HTML: &[u8] = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xb3\xc9\x28\xc9\xcd\xb1\xb3\x29\x4e\x2e\xca\x2c\x28\xb1\x03\x00\x38\x08\x31\x0f\x0e\x00\x00\x00";

/// Runs `explain -` on this input.
fn explain(input: impl AsRef<[u8]>, args: &[impl AsRef<OsStr>]) -> Output {
    let mut command = sniffgate();
    command
        .args(["explain", "-"])
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    thread::scope(|scope| {
        // The program stops reading once it knows the answer.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

/// What `explain` tells people.
#[track_caller]
fn told(input: impl AsRef<[u8]>, args: &[&str]) -> String {
    success(explain(input, args))
}

#[track_caller]
fn json(input: impl AsRef<[u8]>, args: &[&str]) -> Value {
    serde_json::from_str(&told(input, &[args, &["--json"]].concat())).unwrap()
}

#[track_caller]
fn success(output: Output) -> String {
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

/// A response as `curl -i` saves it. Each of `fields` is a whole line.
fn response(status: u16, fields: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let fields: String = fields.iter().map(|field| format!("{field}\r\n")).collect();
    [format!("HTTP/1.1 {status} Status\r\n{fields}\r\n").as_bytes(), body.as_ref()].concat()
}

fn has_controls(text: &str) -> bool {
    text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202E}')
}
