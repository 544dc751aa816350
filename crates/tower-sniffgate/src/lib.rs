//! A [tower] layer that decides what a response is before a browser guesses.
//!
//! [`SniffLayer`] reads a response's label, peeks at its first bytes if they can matter, edits the
//! head, and streams the body on unchanged.
//!
//! ```
//! use axum::Router;
//! use tower_http::services::ServeDir;
//! use tower_sniffgate::SniffLayer;
//!
//! let uploads = Router::new().fallback_service(ServeDir::new("uploads")).layer(SniffLayer::guard());
//! let app: Router = Router::new().nest_service("/uploads", uploads);
//! ```
//!
//! | Mode | For | Does |
//! |---|---|---|
//! | [`SniffLayer::observe`] | finding out | adds `Sniffed-Type` and `Sniff-Status` |
//! | [`SniffLayer::rewrite`] | origins that you trust | also sends the computed type, with `nosniff` |
//! | [`SniffLayer::guard`] | strangers' files | repairs labels, and sandboxes all that could run script |
//!
//! Put a guard around the upload service alone, inside any compression layer. A handler exempts a
//! response of its own with [`Trusted`]. Every other response carries its [`Decision`] as an extension,
//! and reports it as a `tracing` event at the debug level. Waiting needs a Tokio runtime with timers.
//!
//! [`UploadLayer`] works the other way: it checks a request's files by their bytes, before they are stored.
//!
//! The decision itself is made by [`sniffgate_policy`], which needs no runtime. Use it for code that has no `Service`.
//!
//! # Features
//!
//! `gzip`, `deflate`, `br` and `zstd`, all on by default, let the layer see through that
//! `Content-Encoding`. Without one, a body in that coding is judged by its label alone.
//!
//! `axum`, also on by default, makes [`FoundFiles`] an extractor.
//!
//! `serde` lets an application keep a [`Policy`] in its settings file. `SniffLayer::from` makes a layer of it.

#![forbid(unsafe_code)]

mod body;
mod budget;
mod polling;
mod request;
mod response;

pub use body::SniffBody;
pub use budget::of_process as decoder_budget;
pub use request::{
    FoundFiles, Upload, UploadBody, UploadFuture, UploadLayer, UploadResponseBody, WouldRefuse,
};
pub use response::{DefaultProbe, OptionalBody, RangeProbe, ResponseFuture, Sniff, SniffLayer, Trusted};
// What the response side takes and gives.
pub use sniffgate_policy::{
    Action, Active, Decision, DefaultCharset, InvalidSetting, Mode, Policy, Profile, Rule, Skipped, Window,
    Witness,
};
// What the methods of a `Policy` take and give.
pub use sniffgate_policy::{Edit, Peeker, PolicyBuilder, RequestInfo};
// What the upload side takes and gives.
pub use sniffgate_policy::{
    Family, FileRule, Format, FoundFile, InvalidAllowedType, Protocol, Refusal, RefusalReason, UploadCheck,
    UploadPolicy, identify, identify_path, identify_reader,
};

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/layer.md")]
#[doc = include_str!("../../../docs/policy.md")]
#[doc = include_str!("../../../docs/uploads.md")]
struct Manual;
