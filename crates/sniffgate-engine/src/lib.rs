//! What a browser computes from a response's label and first bytes, and what those bytes prove.

#![no_std]
#![forbid(unsafe_code)]

pub mod format;
mod mpeg_audio;
mod prefix;
mod scan;
mod signature;
mod table;
mod tables;
mod window;

pub use prefix::{Answer, NeedMore, Prefix};
pub use window::{InvalidWindow, Window};
