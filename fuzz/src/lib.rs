//! What the targets share.

pub mod paths;
pub mod upload;

use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use sniffgate_policy::{Decision, Policy, RequestInfo};

/// A head of those fields whose values HTTP allows.
pub fn fields<'a>(lines: impl IntoIterator<Item = (HeaderName, &'a [u8])>) -> HeaderMap {
    lines.into_iter().filter_map(|(name, value)| Some((name, HeaderValue::from_bytes(value).ok()?))).collect()
}

/// The decision on a response to a GET for `path`, and the head that is then sent.
pub fn send<'a>(
    policy: &Policy,
    path: &str,
    status: u16,
    headers: &HeaderMap,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> (Decision, HeaderMap) {
    let mut peeker = policy.peek_response(
        &RequestInfo::new(&Method::GET, path),
        StatusCode::from_u16(status).unwrap(),
        headers,
    );
    pieces.into_iter().for_each(|piece| peeker.feed(piece));
    peeker.end();
    let decision = policy.decide(&peeker);
    let mut sent = headers.clone();
    decision.apply(&mut sent);
    (decision, sent)
}

/// One of `choices`, by a byte of the input.
pub fn pick<T: Copy>(choices: &[T], byte: u8) -> T {
    choices[usize::from(byte) % choices.len()]
}
