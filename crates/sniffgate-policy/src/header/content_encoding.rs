//! `Content-Encoding` (RFC 9110, 8.4), on a response or a request.

use http::{HeaderMap, header};
use sniffgate_engine::field;

use super::syntax::only_line;

/// The content codings that changed the bytes, in the order in which they were applied.
pub(crate) fn codings(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    headers.get_all(header::CONTENT_ENCODING).into_iter().flat_map(|line| field::codings(line.as_bytes()))
}

/// What a body opens with while it is in its one coding. Brotli has no signature.
pub(crate) fn signature(headers: &HeaderMap) -> Option<&'static [u8]> {
    match &*only_line(headers, header::CONTENT_ENCODING)?.as_bytes().to_ascii_lowercase() {
        b"gzip" | b"x-gzip" => Some(b"\x1F\x8B"),
        b"deflate" => Some(b"\x78"),
        b"zstd" => Some(b"\x28\xB5\x2F\xFD"),
        _ => None,
    }
}
