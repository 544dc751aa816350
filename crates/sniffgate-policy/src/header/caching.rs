//! The fields that let a cache keep a response, and the validator that tells its versions apart.

use http::{HeaderMap, HeaderName, HeaderValue, header};

use super::syntax::only_line;

pub(crate) const NO_STORE: HeaderValue = HeaderValue::from_static("no-store");

/// Whether this field tells some cache how long to keep a response: `Cache-Control`, or one that a CDN or
/// a reverse proxy obeys in its place.
pub fn is_caching_field(name: &HeaderName) -> bool {
    let name = name.as_str();
    // Each CDN has a field of its own with this ending (RFC 9213).
    name.ends_with("cache-control")
        || matches!(name, "expires" | "surrogate-control" | "edge-control" | "x-accel-expires")
}

/// The response's strong entity tag, which proves that two responses hold the same bytes.
///
/// A date cannot: two versions can share one second. Some stores leave out the quotes, so they are not required.
pub fn strong_etag(headers: &HeaderMap) -> Option<&HeaderValue> {
    only_line(headers, header::ETAG).filter(|tag| !tag.is_empty() && !tag.as_bytes().starts_with(b"W/"))
}
