//! sniffgate's policy as a proxy-wasm filter for Envoy. `docs/envoy.md` says how to build and configure it.
//!
//! It only moves heads and bytes, and keeps the time: every rule is in `sniffgate-policy`. It calls
//! functions that only a proxy-wasm host has, so on other targets the crate is empty.

#![cfg(target_arch = "wasm32")]

// Each module uses only those above it.

mod head;

mod config;

mod probe;

mod stream;

mod filter;

mod plugin;
