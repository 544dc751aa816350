//! Everything that the first bytes tell, for a resource whose label tells nothing.

use super::{Format, magic, prove, reader::Reader};
use crate::{
    bytes::{Answer, Prefix, binary},
    pattern::standard,
};

/// What a resource holds, as far as its first bytes tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// The format that [`prove`] gives.
    Proved(Format),
    /// A format on weaker evidence, good against a vague label only: one MP3 frame header in binary data, an
    /// SVG root, a PDF header.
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
    if let Some(format) = prove(prefix)? {
        return Ok(Content::Proved(format));
    }
    // Before markup, because an SVG may open with a comment or an XML declaration.
    if let Some(format) = magic::suggested_by_text(prefix)? {
        return Ok(Content::Suggested(format));
    }
    if let Some(essence) = standard::markup(prefix)? {
        return Ok(Content::Markup(essence));
    }
    if let Some(charset) = charset_by_bom(prefix)? {
        return Ok(Content::Text(Some(charset)));
    }
    if binary::first_binary(prefix.bytes()).is_some() {
        return Ok(magic::suggested_by_binary(prefix)?.map_or(Content::Binary, Content::Suggested));
    }
    prefix.at_end(())?;
    Ok(Content::Text(is_utf8(prefix).then_some("utf-8")))
}

fn charset_by_bom(prefix: Prefix<'_>) -> Answer<Option<&'static str>> {
    const BOMS: &[(&[u8], &str)] =
        &[(b"\xEF\xBB\xBF", "utf-8"), (b"\xFF\xFE", "utf-16le"), (b"\xFE\xFF", "utf-16be")];
    let reader = Reader(prefix);
    reader.settle(reader.lookup(0, BOMS))
}

/// The window may cut the last character. A whole resource that ends in half of one is in another encoding.
fn is_utf8(prefix: Prefix<'_>) -> bool {
    let bytes = prefix.bytes();
    bytes.is_ascii()
        || str::from_utf8(bytes)
            .err()
            .is_none_or(|error| error.error_len().is_none() && prefix.is_cut_by_window())
}
