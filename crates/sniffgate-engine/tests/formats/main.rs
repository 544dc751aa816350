//! The table of formats: what bytes prove, what they only suggest, and what labels name.

mod containers;
mod corpus;
#[cfg(feature = "std")]
mod files;
mod headers;
mod labels;
mod magic_numbers;
mod named;
mod properties;
mod samples;
mod svg;
mod text;

use std::fmt::Debug;

use sniffgate_engine::format::{Content, Detection, Extension, describe, detect, prove};
use sniffgate_engine::{Answer, Prefix, Window};

/// What a whole resource holds under the guard's window, checked against every shorter prefix of it.
fn content(resource: &[u8]) -> Content {
    content_within(resource, Window::CLASSIC)
}

fn content_within(resource: &[u8], window: Window) -> Content {
    let content = streamed(resource, window, describe);
    let proof = if let Content::Proved(format) = content { Some(format) } else { None };
    assert_eq!(streamed(resource, window, prove), proof);
    content
}

/// What the bytes and the name show under the guard's window, checked against every shorter prefix.
fn detection(resource: &[u8], name: &str) -> Option<Detection> {
    streamed(resource, Window::CLASSIC, |prefix| detect(prefix, Extension::of(name.as_bytes())))
}

/// The answer for a whole resource. Any prefix that has an answer must have this one, as must all longer ones.
fn streamed<T: Debug + PartialEq>(
    resource: &[u8],
    window: Window,
    ask: impl Fn(Prefix<'_>) -> Answer<T>,
) -> T {
    let whole = Prefix::complete(resource).within(window);
    let answer = ask(whole).expect("a whole resource is decided");
    let mut was_decided = false;
    for length in 0..=whole.bytes().len() {
        let early = ask(Prefix::partial(&resource[..length]).within(window));
        let is_consistent = early.as_ref().map_or(!was_decided, |early| *early == answer);
        assert!(is_consistent, "{early:?} after {length} bytes of {}", whole.bytes().escape_ascii());
        was_decided = early.is_ok();
    }
    answer
}

/// The essence of the format that is proved or suggested.
fn essence(content: Content) -> Option<&'static str> {
    match content {
        Content::Proved(format) | Content::Suggested(format) => Some(format.essence()),
        _ => None,
    }
}

/// How many bytes must have arrived before `is_decided` holds under the guard's window.
fn bytes_needed(resource: &[u8], is_decided: impl Fn(Prefix<'_>) -> bool) -> Option<usize> {
    (0..=resource.len())
        .find(|&length| is_decided(Prefix::partial(&resource[..length]).within(Window::CLASSIC)))
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// `text` in UTF-8, UTF-16 and UTF-32, in both byte orders, with and without a BOM.
fn unicode_forms(text: &str) -> Vec<Vec<u8>> {
    let utf32 =
        |text: &str, to_bytes: fn(u32) -> [u8; 4]| text.chars().map(u32::from).flat_map(to_bytes).collect();
    let forms = |text: &str| {
        [
            text.as_bytes().to_vec(),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            utf32(text, u32::to_le_bytes),
            utf32(text, u32::to_be_bytes),
        ]
    };
    [forms(text), forms(&format!("\u{FEFF}{text}"))].concat()
}
