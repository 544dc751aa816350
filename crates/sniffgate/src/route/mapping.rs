//! Replacing a route's prefix in a path, so that no spelling of the rest leads out of the new one.

use http::Uri;
use percent_encoding::percent_decode;

use super::path::{self, Folded};

/// Both prefixes are without their last slash, so the root is "".
#[derive(PartialEq, Eq)]
pub struct Mapping {
    /// With `*` for each wildcard.
    from: String,
    to: String,
}

impl Mapping {
    pub fn new(from: &str, to: &str) -> Self {
        Self { from: path::shape(from), to: to.trim_end_matches('/').to_owned() }
    }

    /// The prefix at the origin.
    pub fn to(&self) -> &str {
        &self.to
    }

    pub fn changes_nothing(&self) -> bool {
        self.from == self.to
    }

    /// The target at the origin, with the rest of the path and the query as they came.
    ///
    /// A path that any server could read as having a `..` gets none. Resolving it here would not do, since
    /// servers disagree on what counts as a segment.
    pub fn apply(&self, target: &Uri) -> Option<Uri> {
        let (_, rest) = self.split(target.path())?;
        if Folded::new(target.path()).may_climb {
            return None;
        }
        if self.from.is_empty() && self.to.is_empty() && !rest.is_empty() {
            return Some(target.clone());
        }
        let rest = if rest.is_empty() && self.to.is_empty() { "/" } else { rest };
        let (mark, query) = target.query().map_or(("", ""), |query| ("?", query));
        Uri::builder().path_and_query([&self.to, rest, mark, query].concat()).build().ok()
    }

    /// Where a client that has `asked` for a path finds what the origin calls `reference`, if that is inside.
    ///
    /// The reference is a URL from its path on.
    pub fn reverse(&self, asked: &str, reference: &str) -> Option<String> {
        let (at_origin, after) = reference.split_at(reference.find(['?', '#']).unwrap_or(reference.len()));
        let is_same = |ours: &[u8], theirs: &[u8]| percent_decode(ours).eq(percent_decode(theirs));
        let (_, rest) = split(at_origin, &self.to, is_same).filter(|_| !Folded::new(at_origin).may_climb)?;
        let path = [self.split(asked)?.0, rest].concat();
        // A browser would read `//name` and `/\name` as another site, also with a tab between.
        let start = match path.as_bytes() {
            [] => "/",
            [b'/', b'/' | b'\\' | b'\t', ..] => "/.",
            _ => "",
        };
        Some([start, &path, after].concat())
    }

    fn split<'a>(&self, path: &'a str) -> Option<(&'a str, &'a str)> {
        split(path, &self.from, |ours, theirs| ours == theirs || ours == b"*")
    }
}

/// The part of `path` that matches `prefix` segment by segment, and the rest.
fn split<'a>(
    path: &'a str,
    prefix: &str,
    matches: impl Fn(&[u8], &[u8]) -> bool,
) -> Option<(&'a str, &'a str)> {
    let is_slash = |byte: &u8| *byte == b'/';
    let mut given = path.as_bytes().split(is_slash);
    let mut length = 0;
    // Both start with a slash, and so with an empty piece.
    for ours in prefix.as_bytes().split(is_slash) {
        length += given.next().filter(|theirs| matches(ours, theirs))?.len() + 1;
    }
    Some(path.split_at(length - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(from: &str, to: &str, target: &str) -> Option<String> {
        Mapping::new(from, to).apply(&target.parse().unwrap()).map(|target| target.to_string())
    }

    #[test]
    fn only_the_prefix_changes() {
        for (from, to, target, mapped) in [
            ("/", "/b", "/", "/b/"),
            ("/", "/b", "/a%2Fb+c;d//%23.?x=../..", "/b/a%2Fb+c;d//%23.?x=../.."),
            ("/files", "/b/c", "/files", "/b/c"),
            ("/files", "/b/c", "/files/..a/b../.", "/b/c/..a/b../."),
            ("/files", "/", "/files?", "/?"),
            ("/files", "/", "/files/a", "/a"),
            // This target has no path at all.
            ("/", "/", "files.test", "/"),
            ("/u/:id", "/b", "/u/12345/a.png", "/b/a.png"),
            ("/*/{repo}/raw", "/", "/a%2Fb/c/raw/d/", "/d/"),
        ] {
            assert_eq!(map(from, to, target).as_deref(), Some(mapped));
        }
    }

    #[test]
    fn the_prefix_at_the_origin_has_no_last_slash() {
        assert_eq!(Mapping::new("/", "/b/").to(), "/b");
    }

    #[test]
    fn no_spelling_leads_out() {
        for rest in [
            "/..",
            "/a/../../x",
            "/%2e%2E/x",
            "/.%252e/x",
            "/..%2fx",
            "/a%5c..%5c..%5cx",
            "/..;a/x",
            "/..%20/x",
            "/%09../x",
            "/.%0a./x",
            "/%2e%2%0ae",
            "/.%00./x",
            "/..%00a/x",
            "/..%3f",
            "x",
        ] {
            assert_eq!(map("/files", "/b", &format!("/files{rest}")), None, "{rest}");
        }
        assert_eq!(map("/", "/b", "*"), None);
    }
}
