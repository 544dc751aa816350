use std::fmt;

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::Uri;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};

use crate::net::Endpoint;

/// What people leave bare in a URL, and browsers encode.
const ENCODED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// A query parameter holds a secret if its name ends in one of these.
const SECRETS: [&str; 10] =
    ["signature", "sig", "token", "credential", "secret", "password", "auth", "apikey", "_key", "keyid"];

/// An HTTP or HTTPS URL. Neither its display nor an error about it shows its credentials.
#[derive(Clone)]
pub struct Url {
    pub(super) endpoint: Endpoint,
    /// The path and the query.
    pub(super) target: String,
    /// The value of `Authorization`, if the URL has a user name.
    pub(super) authorization: Option<String>,
}

impl Url {
    /// Whether an argument is meant as a URL, rather than as a path.
    pub fn is_meant(text: &str) -> bool {
        text.trim_start().split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme))
    }

    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let text = clean(text.as_bytes());
        let (scheme, rest) = text.split_once("://").context("the URL must start with http:// or https://")?;
        let (authority, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (user, host) =
            authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        ensure!(!host.contains('%'), "the URL's host must be ASCII without spaces; give its xn-- form");
        let origin = format!("{}://{host}", scheme.to_ascii_lowercase()).parse::<Uri>();
        Ok(Self {
            endpoint: Endpoint::of(&origin.ok().context("the URL has no valid host")?)?,
            target: normalize(target),
            authorization: user.map(|user| {
                let pair = if user.contains(':') { user.to_owned() } else { format!("{user}:") };
                format!("Basic {}", BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<_>>()))
            }),
        })
    }

    /// Where a `Location` leads from here. Credentials go along only to the same origin.
    pub(super) fn join(&self, location: &[u8]) -> anyhow::Result<Self> {
        let (to, origin) = (clean(location), &self.endpoint);
        let path = self.target.split('?').next().unwrap_or_default();
        let mut next = Self::parse(&match to.as_bytes() {
            _ if to.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) => to,
            [b'/', b'/', ..] => format!("{}:{to}", if origin.is_https { "https" } else { "http" }),
            [b'/', ..] => format!("{origin}{to}"),
            [b'?', ..] => format!("{origin}{path}{to}"),
            [] => format!("{origin}{}", self.target),
            _ => format!("{origin}{}/{to}", path.rsplit_once('/').map_or("", |(directory, _)| directory)),
        })?;
        if next.endpoint == self.endpoint && next.authorization.is_none() {
            next.authorization.clone_from(&self.authorization);
        }
        Ok(next)
    }

    /// Text that is meant as a URL, valid or not, without its credentials.
    pub fn redact(text: impl AsRef<[u8]>) -> String {
        let text = String::from_utf8_lossy(text.as_ref());
        let text = text.trim();
        let start =
            text.find("//").filter(|&at| !text[..at].contains(['/', '?', '@'])).map_or(0, |at| at + 2);
        let (scheme, mut rest) = text.split_at(start);
        let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
        // A password with a bare `/`, `?` or `#` leaves what looks like a malformed port.
        let port = authority.rsplit([']', '@']).next().and_then(|host| host.split_once(':'));
        let is_cut = port.is_some_and(|(_, port)| port.parse::<u16>().is_err());
        if let Some(at) = if is_cut { rest } else { authority }.rfind('@') {
            rest = &rest[at + 1..];
        }
        let hide = |part: &str| match part.split_once('=') {
            Some((name, value)) if SECRETS.iter().any(|end| name.to_ascii_lowercase().ends_with(end)) => {
                format!("{name}=***{}", value.trim_start_matches(|c| !"?&#".contains(c)))
            }
            _ => part.to_owned(),
        };
        format!("{scheme}{}", rest.split_inclusive(['?', '&', '#']).map(hide).collect::<String>())
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Self::redact(format!("{}{}", self.endpoint, self.target)))
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
}

/// Printable ASCII, without the fragment.
fn clean(text: &[u8]) -> String {
    let before_fragment = text.trim_ascii().split(|&byte| byte == b'#').next().unwrap_or_default();
    percent_encode(before_fragment, ENCODED).to_string()
}

/// Starts the path with a slash, and resolves its `.` and `..`.
fn normalize(target: &str) -> String {
    let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        segments.push("");
    }
    format!("/{}{query}", segments.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_resolved_as_a_browser_would() {
        let base = Url::parse(" HTTP://a.test/b/c/d?q#f ").unwrap();
        for (location, expected) in [
            ("e", "http://a.test/b/c/e"),
            ("../../../e/.", "http://a.test/e/"),
            ("/e f/é?x=../y#z", "http://a.test/e%20f/%C3%A9?x=../y"),
            ("e?next=http://b.test/", "http://a.test/b/c/e?next=http://b.test/"),
            ("?r", "http://a.test/b/c/d?r"),
            ("#g", "http://a.test/b/c/d?q"),
            ("//b.test:81", "http://b.test:81/"),
            ("https://[::1]?r", "https://[::1]/?r"),
        ] {
            assert_eq!(base.join(location.as_bytes()).unwrap().to_string(), expected);
        }
        assert!(base.join(b"javascript:alert(1)").is_err() && base.join(b"ftp://a.test/").is_err());
    }

    #[test]
    fn credentials_stay_with_their_origin() {
        let base = Url::parse("https://me:p%40ss@a.test/").unwrap();
        let sent = |location: &str| base.join(location.as_bytes()).unwrap().authorization;
        assert_eq!(sent("/next").as_deref(), Some("Basic bWU6cEBzcw=="));
        assert_eq!([sent("//b.test/"), sent("http://a.test/"), sent("//a.test:444/")], [None, None, None]);
    }

    #[test]
    fn credentials_are_never_shown() {
        for (text, shown) in [
            ("http://me:secret@a.test/b@c", "http://a.test/b@c"),
            ("http://me:se/c#ret@a.test/", "http://a.test/"),
            ("me:secret@a.test/", "a.test/"),
            ("http://[::1]:80/@me", "http://[::1]:80/@me"),
            (
                "/a?id=1&X-Amz-Signature=secret&b#access_token=secret",
                "/a?id=1&X-Amz-Signature=***&b#access_token=***",
            ),
        ] {
            assert_eq!(Url::redact(text), shown);
        }
    }
}
