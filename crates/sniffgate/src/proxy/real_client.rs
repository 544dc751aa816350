//! Finds the client behind the proxies that are trusted, for the log.

use std::net::{IpAddr, SocketAddr};

use http::{HeaderMap, HeaderName, header};
use ipnet::IpNet;

use super::forwarded::X_FORWARDED_FOR;

const X_REAL_IP: HeaderName = HeaderName::from_static("x-real-ip");

/// The nearest hop that is not trusted, or else the farthest that is known.
///
/// Each proxy appends its own peer, so the list is read from its end. The client wrote whatever comes before
/// its own address.
pub fn real_client(peer: IpAddr, headers: &HeaderMap, trusted: &[IpNet]) -> IpAddr {
    let is_trusted = |hop: &IpAddr| trusted.iter().any(|network| network.contains(hop));
    let mut hops = earlier_hops(headers);
    let mut client = peer;
    while is_trusted(&client)
        && let Some(Some(hop)) = hops.next()
    {
        client = hop;
    }
    client
}

/// The nearest first, from the first of three fields that is present. `None` is a hop that is no address.
fn earlier_hops(headers: &HeaderMap) -> impl Iterator<Item = Option<IpAddr>> {
    let name = [X_FORWARDED_FOR, header::FORWARDED].into_iter().find(|name| headers.contains_key(name));
    let name = name.unwrap_or(X_REAL_IP);
    let has_parameters = name == header::FORWARDED;
    // Quotes are not heeded, or a client's open one would swallow what the proxies appended.
    let lines = headers.get_all(name).into_iter().rev();
    lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')).map(move |member| {
        let member = str::from_utf8(member).ok()?;
        address(if has_parameters { for_parameter(member)? } else { member })
    })
}

/// The node in an element such as `for="[::1]:80";proto=https` (RFC 7239).
fn for_parameter(element: &str) -> Option<&str> {
    let mut parameters = element.split(';').filter_map(|pair| pair.trim().split_once('='));
    let (_, node) = parameters.find(|(name, _)| name.eq_ignore_ascii_case("for"))?;
    Some(node.trim_matches('"'))
}

/// With or without a port and brackets.
fn address(node: &str) -> Option<IpAddr> {
    let node = node.trim();
    let with_port = node.parse::<SocketAddr>().map(|address| address.ip());
    let address = with_port.or_else(|_| node.trim_matches(['[', ']']).parse()).ok()?;
    Some(address.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_trusted_proxies_wrote_is_believed() {
        let trusted = ["10.0.0.0/8".parse().unwrap()];
        for (peer, fields, expected) in [
            ("192.0.2.1", "x-forwarded-for: 192.0.2.9", "192.0.2.1"),
            ("10.0.0.1", "accept: */*", "10.0.0.1"),
            ("10.0.0.1", "x-forwarded-for: 192.0.2.9, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
            ("10.0.0.1", "x-forwarded-for: 10.9.9.9\nx-forwarded-for: 192.0.2.1", "192.0.2.1"),
            ("10.0.0.1", "x-forwarded-for: 10.0.0.3,::ffff:10.0.0.2", "10.0.0.3"),
            ("10.0.0.1", "x-forwarded-for: é, 192.0.2.1:4711", "192.0.2.1"),
            ("10.0.0.1", "x-forwarded-for: 192.0.2.9, unknown, 10.0.0.2", "10.0.0.2"),
            ("10.0.0.1", "x-forwarded-for: 2001:db8::1\nforwarded: for=192.0.2.9", "2001:db8::1"),
            ("10.0.0.1", r#"forwarded: for="192.0.2.9, proto=https;For="[2001:db8::1]:80""#, "2001:db8::1"),
            ("10.0.0.1", r#"forwarded: for="[2001:db8::1]", for=10.0.0.2"#, "2001:db8::1"),
            ("10.0.0.1", "forwarded: for=192.0.2.9, by=10.0.0.1", "10.0.0.1"),
            ("10.0.0.1", "x-real-ip: 192.0.2.1", "192.0.2.1"),
        ] {
            let lines = fields.lines().map(|line| line.split_once(": ").unwrap());
            let headers = lines
                .map(|(name, value)| {
                    (name.parse().unwrap(), http::HeaderValue::from_bytes(value.as_bytes()).unwrap())
                })
                .collect();
            let found = real_client(peer.parse().unwrap(), &headers, &trusted);
            assert_eq!(found.to_string(), expected, "{fields}");
        }
    }
}
