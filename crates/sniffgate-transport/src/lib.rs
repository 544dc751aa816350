#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// Each module uses only those above it.

mod in_flight;
mod settings;

pub mod net;

pub mod message;

pub mod upstream;

pub mod downstream;

#[cfg(test)]
mod tests;

pub use self::{
    in_flight::{InFlight, Work},
    settings::{Limits, Timeouts},
};
