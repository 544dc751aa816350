//! The layer's contract, through its public interface.

#![cfg(all(feature = "br", feature = "deflate", feature = "gzip", feature = "zstd"))]

mod annotations;
mod caches;
mod codings;
mod disposition;
mod examples;
mod guard;
mod probe;
mod properties;
mod rewrite;
mod streaming;
mod support;
