//! `Link` (RFC 8288). Some relations make a browser fetch or connect, and no security policy stops them all.

use http::{HeaderMap, header};

/// The relations on which some browser acts. Firefox also prefetches `next`, but not under the guard's policy, and
/// APIs need that one for their pages.
const LOADING: &[&str] = &[
    "apple-touch-icon",
    "compression-dictionary",
    "dns-prefetch",
    "icon",
    "manifest",
    "modulepreload",
    "preconnect",
    "prefetch",
    "preload",
    "prerender",
    "serviceworker",
    "stylesheet",
    "subresource",
];

/// The links that may stay, as one list, if any must go.
pub(crate) fn without_loads(headers: &HeaderMap) -> Option<Vec<u8>> {
    let links = || headers.get_all(header::LINK).into_iter().flat_map(|line| split(line.as_bytes()));
    links().any(loads).then(|| links().filter(|link| !loads(link)).collect::<Vec<_>>().join(&b", "[..]))
}

/// The links of one line. A comma in a target or a quoted string does not end one.
fn split(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (mut closer, mut is_escaped) = (None, false);
    let is_separator = move |&byte: &u8| {
        match (closer, byte) {
            _ if is_escaped => is_escaped = false,
            (Some(b'"'), b'\\') => is_escaped = true,
            (None, b'<') => closer = Some(b'>'),
            (None, b'"') => closer = Some(b'"'),
            _ if closer == Some(byte) => closer = None,
            _ => {}
        }
        closer.is_none() && byte == b','
    };
    line.split(is_separator).map(<[u8]>::trim_ascii).filter(|link| !link.is_empty())
}

/// Browsers disagree on where a malformed link's parts end. So whatever follows a `;` may be a parameter, even
/// between quotes, and the first `rel` counts no more than a later one.
fn loads(link: &[u8]) -> bool {
    let link = String::from_utf8_lossy(link).to_ascii_lowercase();
    let parameters = link.split(';').skip(1).filter_map(|parameter| parameter.split_once('='));
    parameters.filter(|(name, _)| name.trim() == "rel").any(|(_, relations)| {
        // Quotes that are left open take in whatever comes next, the next line too.
        let is_malformed = relations.contains('\\') || !matches!(relations.matches('"').count(), 0 | 2);
        let mut words = relations.split(|c: char| !c.is_ascii_alphabetic() && c != '-');
        is_malformed || words.any(|word| LOADING.contains(&word))
    })
}
