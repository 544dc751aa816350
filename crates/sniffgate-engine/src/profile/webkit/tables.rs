//! The signatures in which WebKitGTK departs from the standard of 2014.

use core::ops::Range;

use crate::{
    bytes::Prefix,
    http::field::is_whitespace,
    mime_type::HTML,
    pattern::{
        Table,
        feed::PROLOG_2008,
        row,
        standard::{AIFF, EBML, ID3, IMAGES, MIDI, NO_MARKUP, OGG, POSTSCRIPT, WAVE},
    },
    profile::markup::{HTML_TAG, MarkupRules, XML_DECLARATION},
};

const TAG_RULES: MarkupRules =
    MarkupRules { blanks: b" \t\n\x0C\r", needs_terminator: |_| true, loose_doctype: true, after_xml: 1 };

pub(super) static SCRIPTABLE: Table = Table::new(
    NO_MARKUP,
    &[
        row(b"", HTML).then(HTML_TAG, |prefix| TAG_RULES.html(prefix)),
        row(b"", "text/xml").then(XML_DECLARATION, |prefix| TAG_RULES.xml(prefix)),
        row(b"%PDF-", "application/pdf"),
    ],
);

/// libsoup's pattern for AVI can never match, so it is left out.
pub(super) static MEDIA: Table = Table::new(
    "no audio or video signature matches",
    &[
        EBML,
        row(b".snd", "audio/basic"),
        AIFF,
        ID3,
        OGG,
        MIDI,
        WAVE,
        row(b"\0\0??ftypmp4", "video/mp4").ignoring(2..4).then("a file type box with two MP4 brands", mp4),
    ],
);

pub(super) static SCRIPTABLE_IN_BINARY: Table =
    SCRIPTABLE.only_if_binary("the bytes are not markup or PDF with binary data in it");
pub(super) static POSTSCRIPT_IN_BINARY: Table =
    POSTSCRIPT.only_if_binary("the bytes are not PostScript with binary data in it");
pub(super) static IMAGES_IN_BINARY: Table =
    IMAGES.only_if_binary("no image signature matches in binary data");
pub(super) static MEDIA_IN_BINARY: Table =
    MEDIA.only_if_binary("no audio or video signature matches in binary data");

pub(super) static FEEDS: Table = Table::new(
    "the bytes do not start a feed",
    &[
        row(b"", "application/rss+xml").then("an rss root", |prefix| PROLOG_2008.root(prefix, b"<rss")),
        row(b"", "application/atom+xml").then("a feed root", |prefix| PROLOG_2008.root(prefix, b"<feed")),
        row(b"", "application/rss+xml").then("an rdf:RDF root that starts with both namespaces", rss_1),
    ],
);

/// A whole `ftyp` box whose major brand starts with `mp4`, as must one of the compatible brands.
fn mp4(prefix: Prefix<'_>) -> Option<Range<usize>> {
    const SHORTEST: usize = 20;
    if !prefix.has(&(0..4)) {
        return prefix.may_reach(0..SHORTEST);
    }
    let size = u32::from_be_bytes(prefix.array_or(0, [0; 4])) as usize;
    let has_brand = || (16..size).step_by(4).any(|offset| prefix.may_hold(offset, b"mp4").is_some());
    prefix.may_reach(0..size).filter(|_| size.is_multiple_of(4) && has_brand())
}

/// The first two attributes must declare the namespaces of RSS 1.0, spelt exactly so, in either order.
fn rss_1(prefix: Prefix<'_>) -> Option<Range<usize>> {
    const RSS: &[u8] = br#"xmlns="http://purl.org/rss/1.0/""#;
    const RDF: &[u8] = br#"xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#""#;

    let root = PROLOG_2008.root(prefix, b"<rdf:RDF")?;
    let attribute = |offset, text| prefix.may_hold(prefix.skip(offset, is_whitespace), text);
    let both = |first, second| Some(root.start..attribute(attribute(root.end, first)?.end, second)?.end);
    both(RSS, RDF).or_else(|| both(RDF, RSS))
}
