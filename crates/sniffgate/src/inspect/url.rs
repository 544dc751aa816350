//! The URLs that can be fetched: HTTP and HTTPS, parsed as a browser's address bar does it.
//!
//! They may hold credentials, so no error here quotes one, and they are printed through `redact`.

use std::{io, path::Path};

use anyhow::{anyhow, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::{CONTROLS, percent_decode_str, percent_encode};
use sniffgate_policy::is_address;
use url::{ParseError, Url};

const NOT_HTTP: &str = "the URL must start with http:// or https://";

/// Whether an argument starts with a scheme and `://`, and so is meant as a URL rather than as a path.
pub fn looks_like_url(text: &str) -> bool {
    text.trim_start().split_once("://").is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}

/// The error for a path that cannot be opened. If it was probably meant as an address, the error says so.
pub fn path_error(path: &Path, error: io::Error) -> anyhow::Error {
    match path.to_str() {
        Some(text) if error.kind() == io::ErrorKind::NotFound && lacks_scheme(text) => {
            anyhow!("there is no such file; if this is an address, put http:// or https:// before it")
        }
        _ => error.into(),
    }
}

/// Whether `text` starts with what looks like a host, and is no folder here.
fn lacks_scheme(text: &str) -> bool {
    let (start, has_path) = text.split_once(['/', '?']).map_or((text, false), |(start, _)| (start, true));
    let has_port = start.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    // On its own, a dotted name is more often a file's.
    let is_domain = start.trim_matches('.').contains('.')
        && (has_path
            || start.starts_with("www.")
            || [".com", ".net", ".org"].iter().any(|end| start.ends_with(end)));
    (has_port || is_address(start) || is_domain) && !Path::new(start).exists()
}

pub fn parse(text: &str) -> anyhow::Result<Url> {
    fetchable(Url::parse(text))
}

/// Where a `Location` leads from `base`. Credentials go along only to the same origin.
pub(super) fn follow(base: &Url, location: &[u8]) -> anyhow::Result<Url> {
    // A field need not be UTF-8. Browsers percent-encode its bytes as they are.
    let mut next = fetchable(base.join(&percent_encode(location, CONTROLS).to_string()))?;
    if next.origin() == base.origin() && authorization(&next).is_none() {
        // These fail only for a URL without a host, which an HTTP URL never is.
        let _ = next.set_username(base.username());
        let _ = next.set_password(base.password());
    }
    Ok(next)
}

/// The value of `Authorization`, if the URL has a user name or a password.
pub(super) fn authorization(url: &Url) -> Option<String> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let decoded: Vec<u8> = percent_decode_str(&pair).collect();
    (pair != ":").then(|| format!("Basic {}", BASE64_STANDARD.encode(decoded)))
}

/// Accepts only HTTP and HTTPS, and drops the fragment, which is never sent.
fn fetchable(parsed: Result<Url, ParseError>) -> anyhow::Result<Url> {
    let mut url = parsed.map_err(|error| match error {
        ParseError::RelativeUrlWithoutBase => anyhow!(NOT_HTTP),
        error => anyhow!("the URL is not valid: {error}"),
    })?;
    ensure!(url.scheme() != "s3", "{NOT_HTTP}; `sniffgate scan --all` reads s3://");
    ensure!(matches!(url.scheme(), "http" | "https"), NOT_HTTP);
    url.set_fragment(None);
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_resolved_as_a_browser_would() {
        let base = parse(" HTTP://a.test/b/c/d?q#f ").unwrap();
        for (location, expected) in [
            ("e", "http://a.test/b/c/e"),
            ("../../../e/.", "http://a.test/e/"),
            ("/e f/é?x=../y#z", "http://a.test/e%20f/%C3%A9?x=../y"),
            ("e?next=http://b.test/", "http://a.test/b/c/e?next=http://b.test/"),
            ("//bücher.test/", "http://xn--bcher-kva.test/"),
            ("?r", "http://a.test/b/c/d?r"),
            ("#g", "http://a.test/b/c/d?q"),
            ("//b.test:81", "http://b.test:81/"),
            ("https://[::1]?r", "https://[::1]/?r"),
        ] {
            assert_eq!(follow(&base, location.as_bytes()).unwrap().to_string(), expected);
        }
        assert!(follow(&base, b"javascript:alert(1)").is_err() && follow(&base, b"ftp://a.test/").is_err());
    }

    #[test]
    fn credentials_stay_with_their_origin() {
        let base = parse("https://me:p%40ss@a.test/").unwrap();
        let sent = |location: &str| authorization(&follow(&base, location.as_bytes()).unwrap());
        assert_eq!(sent("/next").as_deref(), Some("Basic bWU6cEBzcw=="));
        assert_eq!(sent("https://A.test:443/next"), sent("/next"));
        assert_eq!([sent("//b.test/"), sent("http://a.test/"), sent("//a.test:444/")], [None, None, None]);
    }
}
