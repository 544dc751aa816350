//! The two values of `Content-Security-Policy` that the guard sends.

use http::{HeaderMap, HeaderValue, header};

/// A macro, so that `concat!` can build the second value from the first.
macro_rules! directives {
    () => {
        "default-src 'none'; img-src 'self' data:; font-src data:; media-src 'self'; \
         style-src 'unsafe-inline'; form-action 'none'"
    };
}

/// Stops script in every measured browser, and still lets pictures, sound, video and PDF open in a tab.
pub(crate) const PASSIVE: HeaderValue = HeaderValue::from_static(directives!());
pub(crate) const SANDBOXED: HeaderValue = HeaderValue::from_static(concat!(directives!(), "; sandbox"));

/// Whether one of the field's lines is exactly `policy`.
pub(crate) fn is_sent(policy: &HeaderValue, headers: &HeaderMap) -> bool {
    headers.get_all(header::CONTENT_SECURITY_POLICY).iter().any(|line| line == policy)
}
