//! The fields that let a cache keep a response, and the validator that tells its versions apart.

use http::{HeaderMap, HeaderName, HeaderValue, header};

use super::syntax::{field_value, only_line};

pub(crate) const NO_STORE: HeaderValue = HeaderValue::from_static("no-store");

/// What keeps CDNs, Varnish and nginx from storing a response, whatever its `Cache-Control` says.
pub(crate) const NOT_FOR_CDNS: [(HeaderName, HeaderValue); 4] = [
    (HeaderName::from_static("cdn-cache-control"), NO_STORE),
    (HeaderName::from_static("surrogate-control"), NO_STORE),
    (HeaderName::from_static("edge-control"), NO_STORE),
    (HeaderName::from_static("x-accel-expires"), HeaderValue::from_static("0")),
];

/// Whether this field tells some cache how long to keep a response: `Cache-Control`, or one that a CDN or
/// a reverse proxy obeys in its place.
pub fn is_caching_field(name: &HeaderName) -> bool {
    let name = name.as_str();
    // Each CDN has a field of its own with this ending (RFC 9213). An object's own metadata is no such field.
    (name.ends_with("cache-control") && !name.contains("-meta-"))
        || matches!(name, "expires" | "surrogate-control" | "edge-control" | "x-accel-expires")
}

/// A response's `Vary`, as one list.
#[derive(Debug, Default)]
pub(crate) struct Vary(Vec<u8>);

impl Vary {
    pub(crate) fn read(headers: &HeaderMap) -> Self {
        let mut lines = headers.get_all(header::VARY).iter().map(HeaderValue::as_bytes);
        let mut list = lines.next().unwrap_or_default().to_vec();
        lines.for_each(|line| list.extend(b", ".iter().chain(line)));
        Self(list)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The field with one more `name`. It is one line, since nginx before 1.23 reads only the last.
    pub(crate) fn with(&self, name: HeaderValue) -> HeaderValue {
        let list = &self.0[..];
        if list.is_empty() {
            return name;
        }
        let mut names = list.split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
        let is_covered = names.any(|listed| listed == b"*" || listed.eq_ignore_ascii_case(name.as_bytes()));
        if is_covered { field_value(list) } else { field_value([list, b", ", name.as_bytes()].concat()) }
    }
}

/// The response's strong entity tag, which proves that two responses hold the same bytes.
///
/// A date cannot: two versions can share one second. Some stores leave out the quotes, so they are not required.
pub fn strong_etag(headers: &HeaderMap) -> Option<&HeaderValue> {
    only_line(headers, header::ETAG).filter(|tag| !tag.is_empty() && !tag.as_bytes().starts_with(b"W/"))
}
