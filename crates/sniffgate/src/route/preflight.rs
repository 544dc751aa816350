//! The CORS preflight, on a route that has no origin to answer it: one with `root`, `s3` or `links`.

use http::{HeaderMap, HeaderValue, Method, header, request::Parts};

use super::Route;

/// All the fields of a request that such a route heeds, and that a page may need leave to send.
const ALLOWED_FIELDS: &str =
    "Range, If-Range, If-Match, If-None-Match, If-Modified-Since, If-Unmodified-Since";

/// Whether this asks for leave to read, on a route whose `headers` allow an origin.
pub fn is_for_us(route: &Route, head: &Parts) -> bool {
    let asks_to_read = || {
        let asked = head.headers.get(header::ACCESS_CONTROL_REQUEST_METHOD)?;
        Some(route.methods.as_ref()?.allows(&Method::from_bytes(asked.as_bytes()).ok()?))
    };
    head.method == Method::OPTIONS
        && (route.only_reads() || route.links.is_some())
        && route.headers.as_ref().is_some_and(|fields| fields.sets(&header::ACCESS_CONTROL_ALLOW_ORIGIN))
        && asks_to_read() == Some(true)
}

/// Completes an answer that has the route's `headers` already. They may allow more, but not less.
pub fn allow(methods: Option<HeaderValue>, answer: &mut HeaderMap) {
    if let Some(methods) = methods {
        answer.entry(header::ACCESS_CONTROL_ALLOW_METHODS).or_insert(methods);
    }
    let given = answer.get(header::ACCESS_CONTROL_ALLOW_HEADERS).and_then(|value| value.to_str().ok());
    let fields: Vec<_> = given.into_iter().chain([ALLOWED_FIELDS]).collect();
    if let Ok(fields) = HeaderValue::from_str(&fields.join(", ")) {
        answer.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, fields);
    }
    // By default a browser asks again after five seconds, so before most ranges of a long download.
    answer.entry(header::ACCESS_CONTROL_MAX_AGE).or_insert(HeaderValue::from_static("7200"));
}
