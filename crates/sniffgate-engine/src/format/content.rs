//! Sorts a resource by its first bytes alone: a known format, markup, text or binary data.

use super::{
    Format,
    magic::{self, prove},
    text::Charset,
};
use crate::{
    bytes::{Answer, Prefix},
    pattern::standard,
};

/// What a resource holds, as far as its first bytes tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// The format that [`prove`] gives.
    Proved(Format),
    /// A format on weaker evidence, such as one MP3 frame header in binary data, an SVG root, or the first line
    /// of an HLS playlist.
    Suggested(Format),
    /// `text/html` or `text/xml`, by the patterns of today's standard.
    Markup(&'static str),
    /// Other text, with the charset that a BOM or the bytes show: `utf-8`, `utf-16le` or `utf-16be`.
    Text(Option<&'static str>),
    /// None of these.
    Binary,
}

/// Tells what a resource holds. Plain text without a BOM is known only at the end of the window.
///
/// ```
/// use sniffgate_engine::Prefix;
/// use sniffgate_engine::format::{Content, Format, describe};
///
/// let drawing = br#"<!-- logo --><svg xmlns="http://www.w3.org/2000/svg">"#;
/// assert_eq!(describe(Prefix::partial(drawing)), Ok(Content::Suggested(Format::SVG)));
/// assert_eq!(describe(Prefix::partial(b"<html>")), Ok(Content::Markup("text/html")));
/// assert_eq!(describe(Prefix::complete(b"caf\xe9 noir")), Ok(Content::Text(None)));
/// ```
pub fn describe(prefix: Prefix<'_>) -> Answer<Content> {
    match prove(prefix)? {
        Some(format) => Ok(Content::Proved(format)),
        None => describe_unproved(prefix),
    }
}

/// As [`describe`], for bytes that prove nothing.
fn describe_unproved(prefix: Prefix<'_>) -> Answer<Content> {
    // Before markup, because an SVG may open with a comment or an XML declaration.
    if let Some(format) = magic::suggested_by_text(prefix)? {
        return Ok(Content::Suggested(format));
    }
    if let Some(essence) = standard::markup(prefix)? {
        return Ok(Content::Markup(essence));
    }
    if let Some(charset) = Charset::by_bom(prefix)? {
        // SketchUp's files open with one too.
        return Ok(
            magic::suggested_by_magic(prefix)?.map_or(Content::Text(charset.name()), Content::Suggested)
        );
    }
    if prefix.first_binary().is_some() {
        return Ok(magic::suggested_by_binary(prefix)?.map_or(Content::Binary, Content::Suggested));
    }
    prefix.at_end(())?;
    Ok(Content::Text((Charset::of_bytes(prefix) != Charset::Other).then_some("utf-8")))
}
