//! The layer's contract, through its public interface.

#![cfg(all(feature = "br", feature = "deflate", feature = "gzip", feature = "zstd"))]

#[path = "../../../sniffgate-policy/tests/policy/arbitrary.rs"]
mod arbitrary;
mod examples;
mod probe;
mod properties;
mod settings;
mod stacking;
mod streaming;
mod support;
mod upload;
mod upload_server;
