//! The six ways to tell a feed from HTML.
//!
//! Every search here looks ahead as [`Prefix::may_hold`] does, and takes the shortest way to a match,
//! so a feed is ruled out as soon as the rest of the window is too short for it.

use core::ops::Range;

use super::{Finder, Signature, Table, row};
use crate::{bytes::Prefix, http::field::is_whitespace};

const NO_FEED: &str = "the bytes do not start a feed";
const RSS: &[u8] = b"<rss";
const ATOM: &[u8] = b"<feed";
const RDF: &[u8] = b"<rdf:RDF";
const RDF_URI: &[u8] = b"http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const RSS_URI: &[u8] = b"http://purl.org/rss/1.0/";

pub(crate) static FEEDS_2007: Table = Table::new(
    NO_FEED,
    &feeds(
        |prefix| PROLOG_2007.root(prefix, RSS),
        |prefix| PROLOG_2007.root(prefix, ATOM),
        |prefix| with_namespaces(prefix, PROLOG_2007.root(prefix, RDF)?),
    ),
);

pub(crate) static FEEDS_2008: Table = Table::new(
    NO_FEED,
    &feeds(
        |prefix| PROLOG_2008.root(prefix, RSS),
        |prefix| PROLOG_2008.root(prefix, ATOM),
        |prefix| with_namespaces(prefix, PROLOG_2008.root(prefix, RDF)?),
    ),
);

pub(crate) static FEEDS_ABARTH: Table = Table::new(
    NO_FEED,
    &feeds(
        |prefix| PROLOG_2008.root(prefix, RSS),
        |prefix| PROLOG_2008.root(prefix, ATOM),
        |prefix| with_uris_after(prefix, PROLOG_2008.root(prefix, RDF)?),
    ),
);

pub(crate) static FEEDS_2014: Table = Table::new(
    NO_FEED,
    &feeds(
        |prefix| PROLOG_2014.root(prefix, RSS),
        |prefix| PROLOG_2014.root(prefix, ATOM),
        |prefix| with_uris_after(prefix, PROLOG_2014.root(prefix, RDF)?),
    ),
);

pub(crate) static FEEDS_FIREFOX: Table = Table::new(
    NO_FEED,
    &feeds(
        |prefix| firefox_root(prefix, RSS),
        |prefix| firefox_root(prefix, ATOM),
        |prefix| with_uris_anywhere(prefix, firefox_root(prefix, RDF)?),
    ),
);

pub(crate) static FEEDS_IE7: Table = Table::new(
    NO_FEED,
    &feeds(
        |prefix| prefix.may_find(0, RSS),
        |prefix| prefix.may_find(0, ATOM),
        |prefix| all_of(prefix, 0, &[RDF, RDF_URI, RSS_URI]),
    ),
);

const fn feeds(rss: Finder, atom: Finder, rdf: Finder) -> [Signature; 3] {
    [
        row(b"", "application/rss+xml").then("\"<rss\"", rss),
        row(b"", "application/atom+xml").then("\"<feed\"", atom),
        row(b"", "application/rss+xml").then("\"<rdf:RDF\" with the RDF and RSS 1.0 namespaces", rdf),
    ]
}

/// What an edition lets come before the root element, besides comments and declarations.
pub(crate) struct Prolog {
    bom: Option<&'static [u8]>,
    is_blank: fn(u8) -> bool,
}

const PROLOG_2007: Prolog = Prolog { bom: None, is_blank: is_whitespace };
pub(crate) const PROLOG_2008: Prolog = Prolog { bom: Some(b"\xEF\xBB\xBF"), ..PROLOG_2007 };
const PROLOG_2014: Prolog = Prolog { is_blank: |byte| byte.is_ascii_whitespace(), ..PROLOG_2008 };

impl Prolog {
    /// Where the root element opens with `opener`.
    pub(crate) fn root(&self, prefix: Prefix<'_>, opener: &[u8]) -> Option<Range<usize>> {
        // The texts of 2007 and 2008 stop one byte short of the end of `?>`, which would hide every
        // feed that has an XML declaration.
        const SKIPPED: [(&[u8], &[u8]); 3] = [(b"<!--", b"-->"), (b"<!", b">"), (b"<?", b"?>")];

        let bom = self.bom.filter(|bom| prefix.bytes().first() == bom.first());
        let mut offset = prefix.may_hold(0, bom.unwrap_or_default())?.end;
        loop {
            offset = prefix.skip(offset, self.is_blank);
            match SKIPPED.iter().find(|(open, _)| prefix.after(offset).starts_with(open)) {
                Some((open, close)) => offset = prefix.may_find(offset + open.len(), close)?.end,
                None => return prefix.may_hold(offset, opener),
            }
        }
    }
}

/// Where the root element opens with the first `opener` of all. Firefox passes over any text, and ends
/// a comment or declaration at its first `>`.
fn firefox_root(prefix: Prefix<'_>, opener: &[u8]) -> Option<Range<usize>> {
    let mut tag = prefix.may_find(0, b"<")?;
    while matches!(prefix.after(tag.end), [b'!' | b'?', ..]) {
        tag = prefix.may_find(prefix.may_find(tag.end, b">")?.end, b"<")?;
    }
    let came_before =
        prefix.may_find(0, opener).is_some_and(|first| prefix.has(&first) && first.start < tag.start);
    prefix.may_hold(tag.start, opener).filter(|_| !came_before)
}

/// Extends the `root` over both URIs, which may be anywhere after it.
fn with_uris_after(prefix: Prefix<'_>, root: Range<usize>) -> Option<Range<usize>> {
    Some(root.start..all_of(prefix, root.end, &[RDF_URI, RSS_URI])?.end)
}

/// Extends the `root` over both URIs, which may be before or after it.
fn with_uris_anywhere(prefix: Prefix<'_>, root: Range<usize>) -> Option<Range<usize>> {
    let uris = all_of(prefix, 0, &[RDF_URI, RSS_URI])?;
    // If a URI is still to come, it needs room after whatever is missing of the root.
    let end = if prefix.has(&uris) {
        root.end.max(uris.end)
    } else {
        uris.end + root.end.saturating_sub(prefix.bytes().len())
    };
    prefix.may_reach(root.start.min(uris.start)..end)
}

/// Extends the `root` over its `xmlns` attributes for both URIs.
fn with_namespaces(prefix: Prefix<'_>, root: Range<usize>) -> Option<Range<usize>> {
    let tag = match prefix.may_find(root.end, b">") {
        Some(close) if prefix.has(&close) => Prefix::complete(&prefix.bytes()[..close.start]),
        _ => prefix,
    };
    let first_end = |uri| {
        let starts = root.end..=root.end.max(tag.bytes().len());
        starts.filter_map(|start| namespace_end(tag, start, uri)).min()
    };
    let rdf = first_end(RDF_URI)?;
    let rss = first_end(RSS_URI)?;
    // If neither attribute has arrived whole, the second needs room after the first.
    let end = if tag.has(&(0..rdf.min(rss))) {
        rdf.max(rss)
    } else {
        (rdf + RSS_URI.len()).min(rss + RDF_URI.len()) + b" xmlns=''".len()
    };
    tag.may_reach(root.start..end)
}

/// Where a blank at `start` and an `xmlns` attribute for `uri` after it end.
fn namespace_end(tag: Prefix<'_>, start: usize, uri: &[u8]) -> Option<usize> {
    if !tag.after(start).first().is_none_or(|&byte| is_whitespace(byte)) {
        return None;
    }
    let name_end =
        tag.skip(tag.may_hold(start + 1, b"xmlns")?.end, |byte| byte != b'=' && !is_whitespace(byte));
    let equals = tag.may_hold(tag.skip(name_end, is_whitespace), b"=")?;
    let value = tag.skip(equals.end, is_whitespace);
    [b"\"", b"'"].into_iter().find_map(|quote| {
        let uri = tag.may_hold(tag.may_hold(value, quote)?.end, uri)?;
        Some(tag.may_hold(uri.end, quote)?.end)
    })
}

/// The range from `offset` on that holds all of `strings`, in any order. They must be unable to overlap.
fn all_of(prefix: Prefix<'_>, offset: usize, strings: &[&[u8]]) -> Option<Range<usize>> {
    let mut start = usize::MAX;
    let mut end = 0;
    // The strings that have not arrived whole need room one after another, from the first that has begun.
    let mut awaited_start = None;
    let mut awaited_length = 0;
    for string in strings {
        let range = prefix.may_find(offset, string)?;
        start = start.min(range.start);
        end = end.max(range.end);
        if !prefix.has(&range) {
            awaited_start = Some(range.start.min(awaited_start.unwrap_or(usize::MAX)));
            awaited_length += string.len();
        }
    }
    prefix.may_reach(start..awaited_start.map_or(end, |start| start + awaited_length))
}
