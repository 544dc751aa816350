#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]
// On docs.rs, each item names the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Each module uses only those above it. The blank lines keep rustfmt from sorting them.

mod names;

mod bytes;

mod http;

mod mime_type;

mod pattern;

pub mod format;

mod algorithm;

mod profile;

mod page;

pub use algorithm::{Computed, Context, Rule, Step, Verdict};
pub use bytes::{Answer, InvalidWindow, NeedMore, Prefix, Window};
pub use http::{Coding, Head, field};
pub use mime_type::{InvalidMimeType, MimeType};
#[doc(hidden)]
pub use names::Named;
pub use names::UnknownName;
pub use page::{Outcome, Page};
pub use profile::{Label, Profile, Sniffer};
