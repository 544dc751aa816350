//! Header fields that concern one hop (RFC 9110, 7.6).

use http::{HeaderMap, HeaderName, HeaderValue, header};

const X_FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
const X_FORWARDED_HOST: HeaderName = HeaderName::from_static("x-forwarded-host");
const X_FORWARDED_PROTO: HeaderName = HeaderName::from_static("x-forwarded-proto");
const HTTP: HeaderValue = HeaderValue::from_static("http");
const HTTPS: HeaderValue = HeaderValue::from_static("https");

/// What a message's hop-by-hop fields said.
#[derive(Default)]
pub struct Hop {
    /// The protocol that it asks for, or switches to.
    pub upgrade: Option<HeaderValue>,
    pub accepts_trailers: bool,
    /// A transfer coding other than one `chunked`, which hyper does not undo.
    pub has_foreign_coding: bool,
}

/// Takes the hop-by-hop fields out of a head.
pub fn take_hop(headers: &mut HeaderMap) -> Hop {
    // Most heads have none, or only this one.
    let mut present = headers.iter().filter(|(name, _)| is_hop_by_hop(name));
    match (present.next(), present.next()) {
        (None, _) => return Hop::default(),
        (Some((&header::CONNECTION, value)), None)
            if value.as_bytes().eq_ignore_ascii_case(b"keep-alive") =>
        {
            headers.remove(header::CONNECTION);
            return Hop::default();
        }
        _ => {}
    }

    let has = |name, token: &[u8]| tokens(headers, name).any(|each| each.eq_ignore_ascii_case(token));
    let is_chunked =
        tokens(headers, header::TRANSFER_ENCODING).count() == 1 && has(header::TRANSFER_ENCODING, b"chunked");
    let hop = Hop {
        upgrade: headers.get(header::UPGRADE).filter(|_| has(header::CONNECTION, b"upgrade")).cloned(),
        accepts_trailers: has(header::TE, b"trailers"),
        has_foreign_coding: headers.contains_key(header::TRANSFER_ENCODING) && !is_chunked,
    };
    let named = tokens(headers, header::CONNECTION).filter_map(|token| HeaderName::from_bytes(token).ok());
    let names: Vec<_> = headers.keys().filter(|name| is_hop_by_hop(name)).cloned().chain(named).collect();
    for name in names {
        headers.remove(name);
    }
    hop
}

fn is_hop_by_hop(name: &HeaderName) -> bool {
    matches!(
        name.as_str(),
        "connection"
            | "keep-alive"
            | "proxy-connection"
            | "proxy-authorization"
            | "te"
            | "transfer-encoding"
            | "upgrade"
    )
}

fn tokens(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &[u8]> {
    headers
        .get_all(name)
        .into_iter()
        .flat_map(|line| line.as_bytes().split(|&byte| byte == b','))
        .map(<[u8]>::trim_ascii)
}

/// Whether an upgrade is to something other than HTTP, whose requests would then pass unguarded.
pub fn is_safe_upgrade(protocols: &HeaderValue) -> bool {
    let protocols = protocols.as_bytes().to_ascii_lowercase();
    let is_http =
        |protocol: &[u8]| [&b"h2"[..], b"http", b"tls"].iter().any(|name| protocol.starts_with(name));
    !protocols.split(|&byte| byte == b',').any(|protocol| is_http(protocol.trim_ascii()))
}

/// Adds the fields of our own hop.
pub fn put_hop(headers: &mut HeaderMap, upgrade: Option<HeaderValue>, accepts_trailers: bool) {
    if let Some(protocol) = upgrade {
        headers.insert(header::UPGRADE, protocol);
        headers.append(header::CONNECTION, HeaderValue::from_static("upgrade"));
    }
    if accepts_trailers {
        headers.insert(header::TE, HeaderValue::from_static("trailers"));
        headers.append(header::CONNECTION, HeaderValue::from_static("te"));
    }
}

/// Who sent a request, for the origin's information.
pub struct Sender<'a> {
    pub address: &'a HeaderValue,
    pub is_https: bool,
    /// Whether what it says of earlier hops is believed.
    pub is_trusted: bool,
}

impl Sender<'_> {
    pub fn introduce(&self, headers: &mut HeaderMap, host: Option<HeaderValue>) {
        let proto = if self.is_https { HTTPS } else { HTTP };
        if self.is_trusted {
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

/// CGI and its heirs read `_` in a name as `-`.
fn is_about_earlier_hops(name: &HeaderName) -> bool {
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
