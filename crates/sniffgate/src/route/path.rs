//! Normalizes a request's path in every way that an origin might, so that routes can be matched against it.

use std::{borrow::Cow, iter, mem};

use anyhow::ensure;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// A path with every spelling removed that some server ignores: percent-encoding (however often applied),
/// letter case, line breaks, backslashes, empty segments, the trailing dots and spaces that Windows drops, and
/// the `+` that Amazon S3 reads as a space.
pub struct Folded<'a> {
    pub text: Cow<'a, str>,
    /// Whether a server could also leave segments out: after `..`, as parameters after `;`, as a query
    /// or the end of a C string once decoded, or as the host after a leading `//`.
    pub may_skip: bool,
    /// How many segments of `text` come before any that a server could leave out.
    pub fixed_depth: usize,
    /// Whether a server could read a segment as `..`, and so leave out those before it.
    pub may_climb: bool,
    /// Whether servers could differ over where the segments begin and end, or how many there are.
    pub is_uneven: bool,
}

impl<'a> Folded<'a> {
    pub fn new(path: &'a str) -> Self {
        if is_plain(path) {
            let has_capital = path.bytes().any(|byte| byte.is_ascii_uppercase());
            let text = if has_capital { path.to_ascii_lowercase().into() } else { path.into() };
            let fixed_depth = usize::MAX;
            return Self { text, may_skip: false, fixed_depth, may_climb: false, is_uneven: false };
        }
        let decoded = fold_case(&decode(path)).replace('\\', "/");
        let cuts = [';', '?', '#', '\0'];
        let segments = decoded.split(|c| c == '/' || cuts.contains(&c));
        let may_climb = segments.clone().chain(decoded.split('/')).any(may_be_parent);
        let may_skip_any = may_climb || decoded.starts_with("//");
        let may_skip = may_skip_any || decoded.contains(cuts);
        let uncut = decoded.split('/').take_while(|segment| !may_skip_any && !segment.contains(cuts));
        let fixed_depth = uncut.filter_map(name).count();
        let mut text: String = segments.filter_map(name).flat_map(|name| ["/", name]).collect();
        if text.contains('+') {
            text = text.replace('+', " ");
        }
        let slashes = |path: &str| path.matches('/').count();
        let is_uneven = may_skip
            || slashes(&decoded) != slashes(path)
            || slashes(&text) != slashes(path.strip_suffix('/').unwrap_or(path));
        Self { text: text.into(), may_skip, fixed_depth, may_climb, is_uneven }
    }
}

/// Whether folding could change nothing but the letters' case, as with most paths.
fn is_plain(path: &str) -> bool {
    let mut last = 0;
    let are_bytes_plain = path.bytes().all(|byte| match (mem::replace(&mut last, byte), byte) {
        (b'.' | b'/', b'/') => false,
        _ => byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'-' | b'_' | b'.' | b'~'),
    });
    are_bytes_plain && last != b'.'
}

/// To a disk that ignores case, and to many regular expressions, `ſ` is an `s`. Only its capital shows that.
fn fold_case(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.is_ascii() {
        return lower;
    }
    // They take `İ` for an `i` too, while its lower case keeps the dot as a mark of its own.
    lower.to_uppercase().to_lowercase().replace("i\u{307}", "i")
}

/// What is left of a segment on Windows, if anything is.
fn name(segment: &str) -> Option<&str> {
    Some(segment.trim_end_matches(['.', ' '])).filter(|name| !name.is_empty())
}

/// Servers variously trim blanks, and drop control characters.
fn may_be_parent(segment: &str) -> bool {
    segment.chars().all(|c| c == '.' || c.is_whitespace() || c.is_control())
        && segment.matches('.').count() > 1
}

/// Percent-decodes until nothing changes, in one pass. It drops tabs and line breaks as a URL parser would,
/// which can complete an escape: `%2%0Ae` is a dot.
fn decode(path: &str) -> String {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes = Vec::with_capacity(path.len());
    for byte in path.bytes() {
        bytes.push(byte);
        while let [.., b'%', high, low] = bytes[..]
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.truncate(bytes.len() - 3);
            bytes.extend(Some((high * 16 + low) as u8).filter(|byte| !b"\t\n\r".contains(byte)));
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The prefixes of `path` that end a segment, shortest first: "", "/a", "/a/b".
pub fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    let next_end = |&end: &usize| {
        let rest = path.as_bytes().get(end + 1..)?;
        Some(end + 1 + rest.iter().position(|&byte| byte == b'/').unwrap_or(rest.len()))
    };
    iter::successors(Some(0), next_end).map(|end| &path[..end])
}

/// What lies between the slashes, after the first.
pub fn segments(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.split('/').skip(1)
}

/// Whether some server could find no name in `path`, but only slashes, dots, blanks and `;` parameters.
pub fn may_name_nothing(path: &str) -> bool {
    segments(path).all(|segment| {
        let name = segment.split(';').next().unwrap_or_default();
        !name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && Folded::new(&format!("/{name}")).text.len() <= 1
    })
}

/// Whether this segment of a route's `path` matches any one segment: `*`, `{name}` or `:name`.
pub fn is_wildcard(segment: &str) -> bool {
    let name = segment.strip_prefix(':').or_else(|| segment.strip_prefix('{')?.strip_suffix('}'));
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    segment == "*" || name.is_some_and(is_name)
}

/// A route's `path` with each wildcard as `*`, and without its last slash. Two that match alike come out the same.
pub fn shape(prefix: &str) -> String {
    let segments = segments(prefix.trim_end_matches('/'));
    segments.flat_map(|segment| ["/", if is_wildcard(segment) { "*" } else { segment }]).collect()
}

/// What two segments of [shapes](shape) both match, if there is anything.
pub fn in_both<'a>(one: &'a str, other: &'a str) -> Option<&'a str> {
    if one == "*" { Some(other) } else { (other == "*" || one == other).then_some(one) }
}

/// Checks a route's `path`, and spells it as a browser would send it.
pub fn route_prefix(given: &str) -> anyhow::Result<String> {
    ensure!(
        given.split('/').all(|segment| segment == "*" || !segment.contains('*')),
        "a `*` stands for one whole segment, as in /*/raw; a path covers all below it without one"
    );
    prefix(given)
}

/// The same for an `upstream_path`.
pub fn upstream_prefix(given: &str) -> anyhow::Result<String> {
    ensure!(!given.contains('*'), "an `upstream_path` names one folder, so it takes no `*`");
    prefix(given)
}

/// A configured prefix in its one spelling: percent-encoded where it must be, with no slash at the end.
fn prefix(given: &str) -> anyhow::Result<String> {
    const INVISIBLE: &AsciiSet = &CONTROLS.add(b' ');
    ensure!(given.starts_with('/'), "a path starts with a slash, such as /uploads");
    let trimmed = given.strip_suffix('/').unwrap_or(given);
    let folded = Folded::new(trimmed);
    ensure!(
        !folded.may_skip
            && !trimmed.contains('\\')
            && folded.text.matches('/').count() == trimmed.matches('/').count(),
        "a path must have no empty or dot segment, backslash, encoded slash, `;`, `?` or `#`"
    );
    Ok(if trimmed.is_empty() { "/".to_owned() } else { utf8_percent_encode(trimmed, INVISIBLE).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_that_a_server_ignores_is_folded_away() {
        for (path, text, may_skip, may_climb) in [
            ("/a/b.c", "/a/b.c", false, false),
            ("/A/IMG_1.JPG", "/a/img_1.jpg", false, false),
            ("/A/%62%2563", "/a/bc", false, false),
            ("/É/ſıİ\u{212A}ﬁßẞ", "/é/siikfissss", false, false),
            ("/a.", "/a", false, false),
            ("/a./b%20", "/a/b", false, false),
            ("/a/./b", "/a/b", false, false),
            ("/a//b", "/a/b", false, false),
            ("/a\\b", "/a/b", false, false),
            ("/a+b/+", "/a b/ ", false, false),
            ("//a/b", "/a/b", true, false),
            ("/a;b", "/a/b", true, false),
            ("/a/../b", "/a/b", true, true),
        ] {
            let folded = Folded::new(path);
            assert_eq!(
                (&*folded.text, folded.may_skip, folded.may_climb),
                (text, may_skip, may_climb),
                "{path}"
            );
        }
    }

    #[test]
    fn an_ordinary_path_is_not_copied() {
        assert!(matches!(Folded::new("/a/b-1_2~.c").text, Cow::Borrowed(_)));
    }

    #[test]
    fn prefixes_end_where_segments_do() {
        assert_eq!(prefixes("/a/bc").collect::<Vec<_>>(), ["", "/a", "/a/bc"]);
        assert_eq!(prefixes("//a/").collect::<Vec<_>>(), ["", "/", "//a", "//a/"]);
    }

    #[test]
    fn a_configured_prefix_has_one_spelling() {
        for (given, spelt) in [("/", "/"), ("/a/", "/a"), ("/a b/é", "/a%20b/%C3%A9")] {
            assert_eq!(prefix(given).unwrap(), spelt);
        }
        for given in ["a", "/a/*.png", "/a/**", "/a//b", "/a/../b", "/a\\b", "/a%2Fb", "/a;b"] {
            assert!(route_prefix(given).is_err(), "{given}");
        }
    }
}
