//! In every profile and context, and for the formats: an early answer is the final one, and bytes past the
//! window never count.
//!
//! The input is one byte each for the question, the head and the context, two for the window, and then the
//! body. An input asks one question only, so the fuzzer spends its time on those that still find new paths.

#![no_main]

#[path = "../../crates/sniffgate-engine/tests/editions/invariants/streaming.rs"]
mod streaming;

use sniffgate_engine::{
    Context, Head, Profile, Window,
    format::{self, Extension},
};

use crate::streaming::{assert_sniffs, assert_streams};

const LABELS: [&str; 16] = [
    "",
    "*/*",
    "unknown/unknown",
    "application/octet-stream",
    "text/plain",
    "text/plain; charset=UTF-8",
    "text/html",
    "text/xml",
    "image/png",
    "image/x-icon",
    "audio/mpeg",
    "audio/wave",
    "video/mp4",
    "video/webm",
    "font/woff",
    "application/vnd.ms-fontobject",
];
const PATHS: [&str; 4] = ["/", "/a.html", "/a.txt", "/a.png"];
/// No name, and those under which weaker evidence is looked for.
const NAMES: [&str; 5] = ["", "a.pdf", "a.svg", "a.mp3", "a.ts"];

#[derive(Clone, Copy)]
enum Question {
    Sniff(Profile),
    Prove,
    Describe,
    Text,
    Detect { name: &'static str },
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [question, choices, context, high, low, body @ ..] = data else { return };
    let context = Context::ALL[usize::from(*context) % Context::ALL.len()];
    let window = Window::new(usize::from(u16::from_be_bytes([*high, *low]))).unwrap_or(Window::CLASSIC);

    let mut questions = (Profile::ALL.iter().copied().map(Question::Sniff))
        .chain([Question::Prove, Question::Describe, Question::Text])
        .chain(NAMES.map(|name| Question::Detect { name }))
        .cycle();
    match questions.nth(usize::from(*question)).expect("a cycle has no end") {
        Question::Sniff(profile) => assert_sniffs(profile, context, window, &head(*choices), body),
        Question::Prove => assert_streams(body, window, |prefix| format::prove(prefix.within(window))),
        Question::Describe => assert_streams(body, window, |prefix| format::describe(prefix.within(window))),
        Question::Text => assert_streams(body, window, |prefix| format::text(prefix.within(window))),
        Question::Detect { name } => {
            let extension = Extension::of(name.as_bytes());
            assert_streams(body, window, |prefix| format::detect(prefix.within(window), extension));
        }
    }
});

/// Four bits choose the label, one the status, one `nosniff`, and two the path.
fn head(choices: u8) -> Head<'static> {
    let choices = usize::from(choices);
    let status = if choices & 0x10 == 0 { 200 } else { 404 };
    let mut head = Head::new().with_status(status).with_path(PATHS[choices >> 6]);
    if let Some(label) = Some(LABELS[choices & 0x0F]).filter(|label| !label.is_empty()) {
        head.push("Content-Type", label.as_bytes());
    }
    if choices & 0x20 != 0 {
        head.push("X-Content-Type-Options", b"nosniff");
    }
    head
}
