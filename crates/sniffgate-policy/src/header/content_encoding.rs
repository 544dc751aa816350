//! `Content-Encoding` (RFC 9110, 8.4), on a response or a request.

use http::{HeaderMap, header};
use sniffgate_engine::field;

/// The content codings that changed the bytes, in the order in which they were applied.
pub(crate) fn codings(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    headers.get_all(header::CONTENT_ENCODING).into_iter().flat_map(|line| field::codings(line.as_bytes()))
}
