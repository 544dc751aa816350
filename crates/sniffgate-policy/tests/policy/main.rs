//! The policy's contract, as plain function calls.

#![cfg(all(feature = "br", feature = "deflate", feature = "gzip", feature = "zstd"))]

mod annotations;
mod arbitrary;
mod caches;
mod codings;
mod disposition;
mod formats;
mod guard;
mod names;
mod outside;
mod probes;
mod properties;
mod requests;
mod rewrite;
mod support;
mod text;
mod upload;
