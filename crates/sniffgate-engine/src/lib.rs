#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod browser;
mod clause;
mod context;
mod edition;
mod essence;
mod facts;
pub mod format;
mod head;
mod http;
mod label;
mod mime_type;
mod mpeg_audio;
mod names;
mod prefix;
mod profile;
mod rule;
mod scan;
mod signature;
mod sniffer;
mod step;
mod table;
mod tables;
mod verdict;
mod window;

pub use browser::{Coding, Outcome, Page};
pub use context::Context;
pub use head::Head;
pub use label::Label;
pub use mime_type::{InvalidMimeType, MimeType};
pub use names::UnknownName;
pub use prefix::{Answer, NeedMore, Prefix};
pub use profile::Profile;
pub use rule::Rule;
pub use sniffer::Sniffer;
pub use step::Step;
pub use verdict::{Computed, Verdict};
pub use window::{InvalidWindow, Window};
