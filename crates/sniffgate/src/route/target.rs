//! The file that an application names in `X-Accel-Redirect`, and the one way to spell a file's path.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};

use super::path;
use crate::encoding::RESERVED;

/// What a request's query cannot hold. The rest stays as it is, since a store's signature may cover it.
const NOT_IN_A_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>');

/// The value of `X-Accel-Redirect`, read as nginx reads it: cut at the first `?`, and then decoded once.
///
/// Django encodes each name, Rack leaves `+` and `;`, Symfony encodes even the slashes, and handwritten code often
/// encodes nothing. So a `#`, a space, or a `%` that begins no escape is part of the name.
pub struct Target<'a> {
    /// Decoded.
    pub path: Cow<'a, [u8]>,
    query: Option<&'a [u8]>,
}

impl<'a> Target<'a> {
    /// `None` for a path with a NUL, at which some servers would cut it.
    pub fn read(value: &'a [u8]) -> Option<Self> {
        let mut parts = value.splitn(2, |&byte| byte == b'?');
        let path = Cow::from(percent_decode(parts.next()?));
        (!path.contains(&0)).then(|| Self { path, query: parts.next() })
    }

    /// Adds the query to the path as it is [spelt](spell).
    pub fn with_query(&self, mut spelt: String) -> String {
        if let Some(query) = self.query {
            spelt.push('?');
            spelt.extend(percent_encode(query, NOT_IN_A_QUERY));
        }
        spelt
    }
}

/// Spells a `decoded` path for a request, if it is below a route's `prefix`.
///
/// The prefix is spelt as the route spells it. In the rest, all is encoded that some origin gives a meaning,
/// such as `+` and `;`, so every origin finds the same file.
pub fn spell(prefix: &str, decoded: &[u8]) -> Option<String> {
    let mut names = decoded.strip_prefix(b"/")?.split(|&byte| byte == b'/');
    let mut spelt = String::with_capacity(decoded.len());
    for segment in path::segments(prefix.trim_end_matches('/')) {
        let name = names.next().filter(|name| !name.is_empty())?;
        spelt.push('/');
        if path::is_wildcard(segment) {
            spelt.extend(percent_encode(name, RESERVED));
        } else if percent_decode(segment.as_bytes()).eq(name.iter().copied()) {
            spelt.push_str(segment);
        } else {
            return None;
        }
    }
    for name in names {
        spelt.push('/');
        spelt.extend(percent_encode(name, RESERVED));
    }
    Some(spelt)
}
