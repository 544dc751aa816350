//! `Content-Encoding` (RFC 9110, 8.4), on a response or a request.

use http::{HeaderMap, header};
use sniffgate_engine::field;

use super::syntax::only_line;

/// The content codings that changed the bytes, in the order in which they were applied.
pub(crate) fn codings(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    headers.get_all(header::CONTENT_ENCODING).into_iter().flat_map(|line| field::codings(line.as_bytes()))
}

/// Whether a host may have undone a body's coding and kept the field that names it, as JavaScript's `fetch` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decoding {
    /// It has not: the body is as the origin sent it.
    Never,
    /// It may have. The body's first bytes tell, if the coding has a signature.
    Unknown,
    /// The body comes from `fetch`, which undoes gzip, deflate and Brotli. For other codings it is `Unknown`.
    Fetch,
    /// The body comes from workerd's `fetch`, of which that can be said only for Brotli.
    WorkerdFetch,
}

impl Decoding {
    /// Whether the codings in `headers` are sure to have been undone.
    pub(crate) fn has_undone(self, headers: &HeaderMap) -> bool {
        let undone: &[&[u8]] = match self {
            Self::Never | Self::Unknown => return false,
            Self::Fetch => &[b"gzip", b"x-gzip", b"deflate", b"br"],
            Self::WorkerdFetch => &[b"br"],
        };
        // One word that `fetch` does not know, even `identity`, and it undoes none.
        lowercase_line(headers).is_some_and(|list| {
            list.split(|&byte| byte == b',').all(|coding| undone.contains(&coding.trim_ascii()))
        })
    }
}

/// Whether a body's first piece, which is not empty, opens as a coding does.
pub(crate) type Signature = fn(&[u8]) -> bool;

/// That of the body's one coding. Brotli has none, and neither has `deflate` without its zlib header.
pub(crate) fn signature(headers: &HeaderMap) -> Option<Signature> {
    match &*lowercase_line(headers)? {
        b"gzip" | b"x-gzip" => Some(|piece| opens_like(piece, b"\x1F\x8B")),
        b"deflate" => Some(|piece| match *piece {
            [method, flags, ..] => is_zlib_header(method, flags),
            _ => piece == b"\x78",
        }),
        b"zstd" => Some(|piece| {
            let is_skippable_frame = matches!(piece, [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..]);
            is_skippable_frame || opens_like(piece, b"\x28\xB5\x2F\xFD")
        }),
        _ => None,
    }
}

fn opens_like(piece: &[u8], magic: &[u8]) -> bool {
    piece.iter().zip(magic).all(|(byte, expected)| byte == expected)
}

/// Method 8, a window of at most 32 KiB, no preset dictionary, and the check bits (RFC 1950).
pub(crate) fn is_zlib_header(method: u8, flags: u8) -> bool {
    method & 0x8F == 8 && flags & 0x20 == 0 && u16::from_be_bytes([method, flags]).is_multiple_of(31)
}

fn lowercase_line(headers: &HeaderMap) -> Option<Vec<u8>> {
    only_line(headers, header::CONTENT_ENCODING).map(|line| line.as_bytes().to_ascii_lowercase())
}
