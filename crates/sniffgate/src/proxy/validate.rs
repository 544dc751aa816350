//! Checks a request's head, and turns it into one of HTTP/1.1 for the next hop.

use http::{HeaderMap, HeaderValue, Method, Uri, Version, header, request::Parts};
use sniffgate_transport::message::hop::{self, Hop, TransferCoding};

use super::forwarded::is_about_earlier_hops;
use crate::rejection::Rejection;

/// The longest DNS name, with its final dot.
const MAX_NAME: usize = 254;

/// What is known of a valid request.
#[derive(Clone)]
pub struct Valid {
    /// Only HTTP/1.0 may name none.
    pub host: Option<HeaderValue>,
}

impl Valid {
    /// The host without its port.
    pub fn host_name(&self) -> &[u8] {
        self.host.as_ref().map_or(&[], |host| split_port(host.as_bytes()).0)
    }
}

pub fn validate(head: &mut Parts) -> Result<Valid, Rejection> {
    if head.method == Method::CONNECT {
        return Err(Rejection::Connect);
    }
    let host = host(head)?;
    // HAProxy passes a client's `Connection` on, which must not take away what HAProxy has said of that client.
    let hop = Hop::take(&mut head.headers, is_about_earlier_hops);
    if hop.coding == TransferCoding::Unsupported {
        return Err(Rejection::TransferCoding);
    }
    if head.uri.authority().is_some() {
        head.uri = Uri::from(head.uri.path_and_query().ok_or(Rejection::BadHost)?.clone());
    }
    if let Some(protocol) = hop.safe_upgrade().filter(|_| head.version == Version::HTTP_11) {
        hop::put_upgrade(&mut head.headers, protocol);
    }
    if hop.accepts_trailers {
        head.headers.insert(header::TE, HeaderValue::from_static("trailers"));
        head.headers.append(header::CONNECTION, HeaderValue::from_static("te"));
    }
    if head.version == Version::HTTP_2 {
        join_cookies(&mut head.headers);
    }
    head.version = Version::HTTP_11;
    Ok(Valid { host })
}

/// The host that the request is for: that of an absolute target, or else `Host` (RFC 9112, 3.2).
fn host(head: &Parts) -> Result<Option<HeaderValue>, Rejection> {
    let mut lines = head.headers.get_all(header::HOST).into_iter();
    let host = match (head.uri.authority(), lines.next(), lines.next()) {
        (Some(authority), _, None) => {
            HeaderValue::from_str(authority.as_str()).map_err(|_| Rejection::BadHost)?
        }
        (None, Some(host), None) => host.clone(),
        (None, None, _) if head.version == Version::HTTP_10 => return Ok(None),
        _ => return Err(Rejection::BadHost),
    };
    let (name, port) = split_port(host.as_bytes());
    let is_allowed = |byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_' | b'~' | b'[' | b']' | b':')
    };
    let is_valid = (1..=MAX_NAME).contains(&name.len())
        && name.iter().all(is_allowed)
        && port.iter().all(u8::is_ascii_digit);
    if is_valid { Ok(Some(host)) } else { Err(Rejection::BadHost) }
}

/// Only an IPv6 address, between its brackets, has colons of its own.
fn split_port(host: &[u8]) -> (&[u8], &[u8]) {
    let start =
        if host.starts_with(b"[") { host.iter().position(|&byte| byte == b']').unwrap_or(0) } else { 0 };
    match host[start..].iter().position(|&byte| byte == b':') {
        Some(colon) => (&host[..start + colon], &host[start + colon + 1..]),
        None => (host, &[]),
    }
}

/// HTTP/2 may split `Cookie`, and HTTP/1.1 may not (RFC 9113, 8.2.3).
fn join_cookies(headers: &mut HeaderMap) {
    let crumbs: Vec<_> = headers.get_all(header::COOKIE).iter().map(HeaderValue::as_bytes).collect();
    if crumbs.len() > 1
        && let Ok(cookie) = HeaderValue::from_bytes(&crumbs.join(&b"; "[..]))
    {
        headers.insert(header::COOKIE, cookie);
    }
}

#[cfg(test)]
mod tests {
    use http::Request;

    use super::*;

    #[test]
    fn connection_cannot_remove_what_a_proxy_says_of_its_client() {
        let request = Request::get("http://files.test/")
            .header("connection", "X-Forwarded-For, X-Real-IP, X-Other")
            .header("x-forwarded-for", "192.0.2.1")
            .header("x-real-ip", "192.0.2.1")
            .header("x-other", "1");
        let (mut head, ()) = request.body(()).unwrap().into_parts();
        assert!(validate(&mut head).is_ok());
        let is_left = ["x-forwarded-for", "x-real-ip", "x-other"].map(|name| head.headers.contains_key(name));
        assert_eq!(is_left, [true, true, false]);
    }
}
