#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// Each module uses only those above it.

mod settings;

pub mod net;

pub mod message;

pub mod upstream;

pub mod downstream;

#[cfg(test)]
mod tests;

pub use self::settings::{Limits, Timeouts};
