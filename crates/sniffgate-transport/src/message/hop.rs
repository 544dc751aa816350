//! Header fields that concern one hop, and so are not forwarded (RFC 9110, 7.6.1).

use http::{HeaderMap, HeaderName, HeaderValue, header};

/// What a message's hop-by-hop fields say.
#[derive(Debug, Default)]
pub struct Hop {
    /// `Connection: close`.
    pub(crate) closes: bool,
    /// `Connection: keep-alive`, which HTTP/1.0 needs.
    pub(crate) keeps_alive: bool,
    /// `TE: trailers`.
    pub accepts_trailers: bool,
    /// What `Transfer-Encoding` says.
    pub coding: TransferCoding,
    /// `Connection: upgrade`.
    upgrades: bool,
    /// The value of `Upgrade`.
    protocol: Option<HeaderValue>,
    /// Further fields that `Connection` says are for this hop.
    named: Vec<HeaderName>,
}

/// The value of `Transfer-Encoding`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TransferCoding {
    /// The field is absent.
    #[default]
    None,
    /// `chunked`, once.
    Chunked,
    /// Anything but one `chunked`.
    Unsupported,
}

impl Hop {
    /// Takes the hop-by-hop fields out of a head. `Connection` cannot name a field that `stays`.
    pub fn take(headers: &mut HeaderMap, stays: impl Fn(&HeaderName) -> bool) -> Self {
        let mut hop = Self::default();
        while let Some(name) = headers.keys().find(|name| is_hop_by_hop(name)).cloned() {
            headers.get_all(&name).iter().for_each(|value| hop.read(&name, value.as_bytes()));
            headers.remove(name);
        }
        hop.named.retain(|name| !stays(name));
        hop.remove_named(headers);
        hop
    }

    /// Takes note of one line of a field that [`is_hop_by_hop`].
    pub(crate) fn read(&mut self, name: &HeaderName, value: &[u8]) {
        let mut tokens = tokens(value);
        if name == header::CONNECTION {
            tokens.for_each(|option| self.read_connection_option(option));
        } else if name == header::TRANSFER_ENCODING {
            let is_chunked = self.coding == TransferCoding::None && value.eq_ignore_ascii_case(b"chunked");
            self.coding = if is_chunked { TransferCoding::Chunked } else { TransferCoding::Unsupported };
        } else if name == header::TE {
            self.accepts_trailers |= tokens.any(|token| token.eq_ignore_ascii_case(b"trailers"));
        } else if name == header::UPGRADE && self.protocol.is_none() {
            self.protocol = HeaderValue::from_bytes(value).ok();
        }
    }

    fn read_connection_option(&mut self, option: &[u8]) {
        if option.eq_ignore_ascii_case(b"keep-alive") {
            self.keeps_alive = true;
        } else if option.eq_ignore_ascii_case(b"close") {
            self.closes = true;
        } else if option.eq_ignore_ascii_case(b"upgrade") {
            self.upgrades = true;
        } else {
            self.named.extend(HeaderName::from_bytes(option));
        }
    }

    /// Removes the fields that `Connection` names.
    pub(crate) fn remove_named(&self, headers: &mut HeaderMap) {
        for name in &self.named {
            headers.remove(name);
        }
    }

    /// The protocol that the message asks for or switches to.
    ///
    /// A form of HTTP does not count, since its requests would then pass unguarded.
    pub fn safe_upgrade(&self) -> Option<HeaderValue> {
        let protocols = self.protocol.as_ref().filter(|_| self.upgrades)?;
        let folded = protocols.as_bytes().to_ascii_lowercase();
        let is_http =
            |protocol: &[u8]| [&b"h2"[..], b"http", b"tls"].iter().any(|name| protocol.starts_with(name));
        (!tokens(&folded).any(is_http)).then(|| protocols.clone())
    }
}

/// Whether a field concerns one hop, whatever `Connection` says.
pub fn is_hop_by_hop(name: &HeaderName) -> bool {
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

/// The members of a comma-separated list.
pub(crate) fn tokens(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == b',').map(<[u8]>::trim_ascii)
}

/// Whether any line of a list field has this member, in any letter case.
pub(crate) fn has_token(headers: &HeaderMap, name: HeaderName, token: &str) -> bool {
    let mut members = headers.get_all(name).into_iter().flat_map(|line| tokens(line.as_bytes()));
    members.any(|member| member.eq_ignore_ascii_case(token.as_bytes()))
}

/// Asks the next hop for an upgrade, or tells the previous one of it.
pub fn put_upgrade(headers: &mut HeaderMap, protocol: HeaderValue) {
    headers.insert(header::UPGRADE, protocol);
    headers.append(header::CONNECTION, HeaderValue::from_static("upgrade"));
}
