//! Replacing a route's prefix in a path, so that no spelling of the rest leads out of the new one.

use http::Uri;

use super::path::Folded;

/// Both prefixes are without their last slash, so the root is "".
#[derive(PartialEq, Eq)]
pub struct Mapping {
    from: String,
    to: String,
}

impl Mapping {
    pub fn new(from: &str, to: &str) -> Self {
        Self { from: from.trim_end_matches('/').to_owned(), to: to.trim_end_matches('/').to_owned() }
    }

    /// The prefix at the origin.
    pub fn to(&self) -> &str {
        &self.to
    }

    /// The target at the origin, with the rest of the path and the query as they came.
    ///
    /// A path that any server could read as having a `..` gets none. Resolving it here would not do, since
    /// servers disagree on what counts as a segment.
    pub fn apply(&self, target: &Uri) -> Option<Uri> {
        let rest = target.path().strip_prefix(&self.from)?;
        if !(rest.is_empty() || rest.starts_with('/')) || Folded::new(rest).may_climb {
            return None;
        }
        let rest = if rest.is_empty() && self.to.is_empty() { "/" } else { rest };
        let (mark, query) = target.query().map_or(("", ""), |query| ("?", query));
        Uri::builder().path_and_query([&self.to, rest, mark, query].concat()).build().ok()
    }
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
