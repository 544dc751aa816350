//! What `explain`, `scan` and the demo share: reading the start of a response, and working out what browsers
//! and the guard do with it.
//!
//! ```text
//! file, pipe or URL -> ResponseReader -> ResponseSample -+-> Prediction (one for each profile)
//!                                                        +-> GuardResult
//! ```

mod decoded;
mod fetch;
mod guard;
mod guards;
mod medium;
mod message;
mod prediction;
mod reader;
mod redact;
pub mod runtime;
mod sample;
mod sniff_status;
pub mod static_file;
pub mod style;
mod time_limit;
pub mod url;

use serde::Serialize;

pub use self::{
    decoded::DecodedBody,
    fetch::Fetcher,
    guard::{GuardResult, GuardVerdict},
    guards::{Guard, GuardArgs, Guards},
    medium::Medium,
    message::RawField,
    prediction::{BROWSERS, Prediction, Scenario},
    reader::ResponseReader,
    redact::redact,
    sample::{BodyEnd, ResponseSample},
    sniff_status::SniffStatus,
    time_limit::TimeLimit,
};
use crate::text;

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
