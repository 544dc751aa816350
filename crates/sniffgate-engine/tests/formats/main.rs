//! The table of formats: what bytes prove, what they only suggest, and what labels name.

mod corpus;
mod headers;
mod labels;
mod properties;
mod samples;
mod svg;
mod text;

use sniffgate_engine::format::{Content, describe, prove};
use sniffgate_engine::{Prefix, Window};

/// What a whole resource holds under the guard's window, checked against every shorter prefix of it.
fn content(resource: &[u8]) -> Content {
    content_within(resource, Window::CLASSIC)
}

fn content_within(resource: &[u8], window: Window) -> Content {
    let whole = Prefix::complete(resource).within(window);
    let content = describe(whole).expect("a whole resource is decided");
    let proof = if let Content::Proved(format) = content { Some(format) } else { None };
    assert_eq!(prove(whole), Ok(proof));
    let (mut was_described, mut was_proved) = (false, false);
    for length in 0..=whole.bytes().len() {
        let early = Prefix::partial(&resource[..length]).within(window);
        let (described, proved) = (describe(early), prove(early));
        let at = || format!("after {length} bytes of {}", whole.bytes().escape_ascii());
        assert!(described.map_or(!was_described, |early| early == content), "{described:?} {}", at());
        assert!(proved.map_or(!was_proved, |early| early == proof), "{proved:?} {}", at());
        (was_described, was_proved) = (described.is_ok(), proved.is_ok());
    }
    content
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
