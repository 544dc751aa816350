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
//! # Stacking layers
//!
//! **An outer layer that overrides `Content-Security-Policy` erases the sandbox,** as most "security headers"
//! middleware does. Give the guard [your directives](SniffLayer::security_policy), or append a second policy:
//!
//! ```
//! use http::{HeaderValue, header::CONTENT_SECURITY_POLICY};
//! use tower_http::set_header::SetResponseHeaderLayer;
//!
//! let no_framing = HeaderValue::from_static("frame-ancestors 'none'");
//! let outer = SetResponseHeaderLayer::appending(CONTENT_SECURITY_POLICY, no_framing);
//! ```
//!
//! `SniffLayer`s can be nested. An outer one leaves an inner guard's decision in place, unless it is a stricter guard,
//! has another security policy, or finds that a layer in between has undone the inner one's fields.
//!
//! Put a `CorsLayer` outside an [`UploadLayer`], so that a page can read a refusal.
//!
//! # Bodies and probes
//!
//! The service may answer with any body whose data is a `Buf`. Its frames, exact size, trailers and errors are kept.
//!
//! For a HEAD or a later range, the guard calls the service again for the start of the file, which takes an empty
//! request body of the service's type. It can make axum's and the other usual ones. On bare hyper, use
//! [`OptionalBody`], and for a type of your own, [`SniffLayer::probe_ranges`]. Otherwise it sends no probe, and goes by
//! the label and the name. So it does while the caller holds that very service ready for another request, which axum
//! and hyper never do.
//!
//! # Features
//!
//! `gzip`, `deflate`, `br` and `zstd`, all on by default, let the layer see through that
//! `Content-Encoding`. Without one, a body in that coding is judged by its label and its name.
//!
//! `axum`, also on by default, makes [`FoundFiles`] an extractor.
//!
//! `serde` lets an application keep a [`Policy`] in its settings file. `SniffLayer::from` makes a layer of it.
//! The keys are the builder's methods, with the same defaults, and an unknown key is an error. [`UploadPolicy`] and
//! `UploadLayer::from` work alike.
//!
//! ```
//! use tower_sniffgate::{Policy, SniffLayer};
//!
//! #[derive(serde::Deserialize)]
//! struct Settings {
//!     uploads: Policy,
//! }
//!
//! let settings: Settings = toml::from_str("[uploads]\nactive = 'text'\nwait = '500ms'")?;
//! let guard = SniffLayer::from(settings.uploads);
//! # Ok::<(), toml::de::Error>(())
//! ```

#![forbid(unsafe_code)]
// On docs.rs, each item names the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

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
struct Manual;
