//! A route's `path` in which some segments stand for any one segment, as in `/*/*/raw`.

use super::path::{self, Folded};

pub struct Pattern {
    /// `None` matches any one segment.
    segments: Vec<Option<Literal>>,
}

struct Literal {
    text: String,
    folded: String,
}

impl Pattern {
    /// `None` if the prefix has only literal segments.
    pub fn new(prefix: &str) -> Option<Self> {
        let literal = |text: &str| {
            let folded = Folded::new(&format!("/{text}")).text.trim_start_matches('/').to_owned();
            Literal { text: text.to_owned(), folded }
        };
        let segments = path::segments(prefix).map(|text| (!path::is_wildcard(text)).then(|| literal(text)));
        let segments: Vec<_> = segments.collect();
        segments.iter().any(Option::is_none).then_some(Self { segments })
    }

    pub fn depth(&self) -> usize {
        self.segments.len()
    }

    /// How many segments come before the first wildcard.
    pub fn literal_depth(&self) -> usize {
        self.segments.iter().take_while(|segment| segment.is_some()).count()
    }

    /// Of two patterns that match, the greater wins: the first to have a literal where the other has a
    /// wildcard, or else the longer.
    pub fn rank(&self) -> impl Iterator<Item = bool> {
        self.segments.iter().map(Option::is_some)
    }

    /// Whether `path` starts with the pattern, byte for byte.
    pub fn matches(&self, path: &str) -> bool {
        let mut given = path::segments(path);
        self.segments.iter().all(|segment| {
            let Some(name) = given.next() else { return false };
            segment.as_ref().map_or(!name.is_empty(), |literal| literal.text == name)
        })
    }

    /// Whether some origin could read `path` as starting with the pattern. All origins agree on where its
    /// first `settled` segments begin and end.
    ///
    /// Beyond those it errs towards yes. One server keeps `%2F` inside a segment and another splits there, so
    /// a wildcard may take up more or less of an uneven path than one folded segment.
    pub fn may_match(&self, path: &Folded<'_>, settled: usize) -> bool {
        let settled = if path.is_uneven { settled.min(self.depth()) } else { self.depth() };
        let (start, rest) = self.segments.split_at(settled);
        let mut given = path::segments(&path.text);
        let starts_alike = start.iter().all(|segment| {
            given.next().is_some_and(|name| segment.as_ref().is_none_or(|literal| literal.folded == name))
        });
        starts_alike && rest.iter().flatten().all(|literal| given.clone().any(|name| literal.folded == name))
    }
}
