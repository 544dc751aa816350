//! Tells the origin who sent a request, in `X-Forwarded-For` and its kin.

use std::net::IpAddr;

use http::{HeaderMap, HeaderName, HeaderValue, header};
use ipnet::IpNet;

pub(super) const X_FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
const X_FORWARDED_HOST: HeaderName = HeaderName::from_static("x-forwarded-host");
const X_FORWARDED_PROTO: HeaderName = HeaderName::from_static("x-forwarded-proto");
const HTTP: HeaderValue = HeaderValue::from_static("http");
const HTTPS: HeaderValue = HeaderValue::from_static("https");

/// The peer of a connection.
#[derive(Clone)]
pub struct Client {
    pub(super) ip: IpAddr,
    /// `ip` as text.
    address: HeaderValue,
    is_https: bool,
}

impl Client {
    pub fn new(ip: IpAddr, is_https: bool) -> Self {
        let ip = ip.to_canonical();
        let address = HeaderValue::from_str(&ip.to_string()).unwrap_or(HeaderValue::from_static("unknown"));
        Self { ip, address, is_https }
    }

    /// What the peer says of earlier hops is passed on only if it is one of the `trusted` proxies.
    pub(super) fn set_forwarded(
        &self,
        headers: &mut HeaderMap,
        host: Option<HeaderValue>,
        trusted: &[IpNet],
    ) {
        let proto = if self.is_https { HTTPS } else { HTTP };
        if trusted.iter().any(|network| network.contains(&self.ip)) {
            return self.add_to_earlier_hops(headers, proto, host);
        }
        let claims: Vec<_> = headers.keys().filter(|name| is_about_earlier_hops(name)).cloned().collect();
        for name in claims {
            headers.remove(name);
        }
        headers.append(X_FORWARDED_FOR, self.address.clone());
        headers.append(X_FORWARDED_PROTO, proto);
        if let Some(host) = host {
            headers.append(X_FORWARDED_HOST, host);
        }
    }

    fn add_to_earlier_hops(&self, headers: &mut HeaderMap, proto: HeaderValue, host: Option<HeaderValue>) {
        let address = self.address.to_str().unwrap_or_default();
        if headers.contains_key(header::FORWARDED) {
            let node =
                if address.contains(':') { format!("for=\"[{address}]\"") } else { format!("for={address}") };
            extend_list(headers, header::FORWARDED, &node);
        }
        extend_list(headers, X_FORWARDED_FOR, address);
        headers.entry(X_FORWARDED_PROTO).or_insert(proto);
        if let Some(host) = host {
            headers.entry(X_FORWARDED_HOST).or_insert(host);
        }
    }
}

/// For a request that is signed for the origin's own name. SeaweedFS would check the signature against these.
pub(super) fn forget_host(headers: &mut HeaderMap) {
    headers.remove(X_FORWARDED_HOST);
    headers.remove("x-forwarded-port");
}

/// CGI and its heirs read `_` in a name as `-`.
pub(super) fn is_about_earlier_hops(name: &HeaderName) -> bool {
    let name = name.as_str();
    name == "forwarded"
        || name.starts_with('x') && {
            let starts = |start: &str| {
                name.len() >= start.len()
                    && name.bytes().zip(start.bytes()).all(|(a, b)| a == b || (a, b) == (b'_', b'-'))
            };
            starts("x-forwarded-") || starts("x-real-ip")
        }
}

/// Joins a field's lines, and adds a member at the end.
fn extend_list(headers: &mut HeaderMap, name: HeaderName, member: &str) {
    let members: Vec<_> =
        headers.get_all(&name).iter().map(HeaderValue::as_bytes).chain([member.as_bytes()]).collect();
    if let Ok(list) = HeaderValue::from_bytes(&members.join(&b", "[..])) {
        headers.insert(name, list);
    }
}
