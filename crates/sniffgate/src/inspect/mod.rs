//! What `explain`, `scan` and the demo share: reading the start of a response, and judging it.
//!
//! ```text
//! file, pipe, URL -> Source -> Response -> Opinion (one for each profile), Guarded
//! ```

mod decoded;
mod fetch;
mod guarded;
mod message;
mod opinion;
mod response;
mod source;
pub mod style;
mod url;

use serde::Serialize;
use sniffgate_engine::Profile;

pub use self::{
    decoded::Decoded,
    fetch::Client,
    guarded::Guarded,
    message::Field,
    opinion::{Opinion, Question},
    response::{End, Response},
    source::{Hop, Source},
    url::Url,
};
use crate::text;

/// The profiles that predict a real browser.
pub const BROWSERS: [Profile; 3] = [Profile::Chromium, Profile::Firefox, Profile::Webkit];

/// Bytes as the standards turn them into text: one character each.
pub fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// `1 byte`, `2 bytes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// One line of JSON that is safe on a terminal. JSON itself lets DEL and the C1 controls go unescaped.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut line = String::new();
    for c in serde_json::to_string(value)?.chars() {
        if text::is_unsafe_to_print(c) { line += &format!("\\u{:04x}", u32::from(c)) } else { line.push(c) }
    }
    Ok(line)
}
