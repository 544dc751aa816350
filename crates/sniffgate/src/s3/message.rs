//! What a message tells about a call to a store.

use http::{HeaderMap, Response, StatusCode, header, request::Parts};

/// Whether the client has signed the request with SigV4 or Google's form of it, by the look of it.
pub fn is_signed(head: &Parts) -> bool {
    let scheme = head.headers.get(header::AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
    let is_signature =
        |pair: &str| pair.starts_with("X-Amz-Signature=") || pair.starts_with("X-Goog-Signature=");
    scheme.starts_with(b"AWS4-")
        || scheme.starts_with(b"GOOG4-")
        || head.uri.query().is_some_and(|query| query.split('&').any(is_signature))
}

/// Whether a successful response is a listing or another document about a bucket: XML with no validator.
pub fn is_about_a_bucket(label: &str, response: &HeaderMap) -> bool {
    label.starts_with("application/xml")
        && !response.contains_key(header::ETAG)
        && !response.contains_key(header::LAST_MODIFIED)
}

/// Whether a successful response stands for a folder. SeaweedFS sends one for a key that only begins others.
pub fn is_folder(label: &str, response: &HeaderMap) -> bool {
    let has = |name, value: &str| response.get(name).is_some_and(|given| given == value);
    has(header::CONTENT_LENGTH, "0")
        && (has(header::ETAG, "\"\"") || matches!(label, "httpd/unix-directory" | "application/x-directory"))
}

/// The one part of an error document that is safe to log: the rest may repeat the request.
pub fn error_code(xml: &[u8]) -> Option<&str> {
    let (code, _) = str::from_utf8(xml).ok()?.split_once("<Code>")?.1.split_once('<')?;
    (code.len() <= 64 && code.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(code)
}

/// Marks a response for which [`hides_caching`] held before it lost its `Server` field.
#[derive(Clone)]
pub struct HidesCaching;

/// Whether the object may be `private` though the response does not say so. A 304 must repeat `Cache-Control`
/// (RFC 9110, 15.4.5), and SeaweedFS's does not.
pub fn hides_caching<B>(response: &Response<B>) -> bool {
    let fields = response.headers();
    let is_seaweed =
        || fields.get(header::SERVER).is_some_and(|name| name.as_bytes().starts_with(b"SeaweedFS"));
    response.status() == StatusCode::NOT_MODIFIED
        && !fields.contains_key(header::CACHE_CONTROL)
        && (is_seaweed() || response.extensions().get::<HidesCaching>().is_some())
}
