//! The policy's contract, as plain function calls.

#![cfg(all(feature = "br", feature = "deflate", feature = "gzip", feature = "zstd"))]

mod adapters;
mod allocation;
mod annotations;
mod arbitrary;
mod askers;
mod caches;
mod codings;
mod delegated;
mod disposition;
mod exchanges;
mod formats;
mod guard;
mod loads;
mod mislabelled;
mod names;
mod outside;
mod probes;
mod properties;
mod requests;
mod rewrite;
mod support;
mod text;
mod upload;
mod zstd;
