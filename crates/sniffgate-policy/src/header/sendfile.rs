//! The fields by which an application has the server in front of it send a file in its response's place.

use http::HeaderName;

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

/// Whether this field gives the path or URL of a file that is to be sent.
pub(super) fn names_a_file(name: &HeaderName) -> bool {
    FIELDS.contains(&name.as_str())
}
