//! The fields by which an application has the server in front of it send a file in its response's place.

use http::{HeaderMap, HeaderValue};

/// Those of nginx, Apache, lighttpd, LiteSpeed and Perlbal.
const FIELDS: [&str; 7] = [
    "x-accel-redirect",
    "x-sendfile",
    "x-sendfile2",
    "x-lighttpd-send-file",
    "x-lighttpd-sendfile",
    "x-litespeed-location",
    "x-reproxy-url",
];

/// The path or URL of the file that is to be sent, if the response has such a field.
pub(crate) fn target(headers: &HeaderMap) -> Option<&HeaderValue> {
    headers.iter().find(|(name, _)| FIELDS.contains(&name.as_str())).map(|(_, value)| value)
}
