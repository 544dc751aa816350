//! Writes a request's head, and the framing around a chunked body.

use std::io::Write;

use http::{HeaderMap, HeaderName, HeaderValue, Method, header, request::Parts};

use crate::message::hop;

pub const CRLF: &[u8] = b"\r\n";

/// The head of a request whose body has this `length`, or with none is chunked.
///
/// The framing fields come from `length` alone, so that they cannot disagree with the body.
pub fn head(request: &Parts, length: Option<u64>) -> Vec<u8> {
    let mut head = Vec::with_capacity(512);
    head.extend_from_slice(request.method.as_str().as_bytes());
    head.push(b' ');
    head.extend_from_slice(request.uri.path().as_bytes());
    if let Some(query) = request.uri.query() {
        head.push(b'?');
        head.extend_from_slice(query.as_bytes());
    }
    head.extend_from_slice(b" HTTP/1.1\r\n");

    // Stores answer 411 to an empty write that states no length (RFC 9110, 8.6).
    let mut states_zero = matches!(request.method, Method::POST | Method::PUT | Method::PATCH);
    for (name, value) in &request.headers {
        if name == header::CONTENT_LENGTH {
            states_zero = true;
        } else if name != header::TRANSFER_ENCODING {
            put_field(&mut head, name, value);
        }
    }
    match length {
        Some(0) if !states_zero => {}
        Some(length) => drop(write!(head, "content-length: {length}\r\n")),
        None => head.extend_from_slice(b"transfer-encoding: chunked\r\n"),
    }
    head.extend_from_slice(CRLF);
    head
}

/// The line before a chunk's data. [`CRLF`] follows the data.
pub fn chunk_size(length: usize) -> Vec<u8> {
    format!("{length:x}\r\n").into_bytes()
}

/// The trailers that a request announces, less those that would change its framing, route or credentials.
pub fn announced_trailers(headers: &HeaderMap) -> Vec<HeaderName> {
    let is_for_the_head = |name: &HeaderName| {
        hop::is_hop_by_hop(name)
            || matches!(
                name.as_str(),
                "authorization"
                    | "cache-control"
                    | "content-encoding"
                    | "content-length"
                    | "content-range"
                    | "content-type"
                    | "cookie"
                    | "host"
                    | "max-forwards"
                    | "trailer"
            )
    };
    let names = headers.get_all(header::TRAILER).into_iter().flat_map(|line| hop::tokens(line.as_bytes()));
    let names = names.filter_map(|name| HeaderName::from_bytes(name).ok());
    names.filter(|name| !is_for_the_head(name)).take(super::MAX_FIELDS).collect()
}

/// The end of a chunked body, with those of its trailers that were announced.
pub fn last_chunk(trailers: &HeaderMap, announced: &[HeaderName]) -> Vec<u8> {
    let mut end = chunk_size(0);
    for (name, value) in trailers.iter().filter(|(name, _)| announced.contains(name)) {
        put_field(&mut end, name, value);
    }
    end.extend_from_slice(CRLF);
    end
}

fn put_field(out: &mut Vec<u8>, name: &HeaderName, value: &HeaderValue) {
    out.extend_from_slice(name.as_str().as_bytes());
    out.extend_from_slice(b": ");
    out.extend_from_slice(value.as_bytes());
    out.extend_from_slice(CRLF);
}
