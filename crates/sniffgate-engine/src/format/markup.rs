//! Whether text opens with markup, and of which kind.
//!
//! The standard's patterns take any comment for HTML, and see nothing behind a byte order mark. This reads past
//! both to the first tag. Where it cannot tell, it errs towards markup, since its use is to keep pages out.

use alloc::string::String;

use super::{
    reader::{Check, Miss, Reader},
    xml::{Xml, is_in_name},
};
use crate::bytes::{Answer, Prefix};

/// The elements that the standard sniffs for, and others that open pages and are seldom the root of XML.
#[rustfmt::skip]
const HTML_ELEMENTS: &[&str] = &[
    "a", "b", "body", "br", "div", "font", "h1", "head", "iframe", "p", "script", "style", "table", "title",
    "embed", "frameset", "h2", "h3", "img", "link", "meta", "span", "svg",
];

/// How a text opens, if that is with markup. [`detect`](super::detect) tells SVG from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// HTML or XHTML, or a comment with prose behind it, which browsers sniff as HTML.
    Html,
    /// Other XML, with a declaration, a DOCTYPE or a comment before its root.
    Xml,
    /// Some other tag, or a processing instruction. XML needs no declaration, but templates and chat logs open like this too.
    Tag,
    /// Comments or white space fill the window, so either HTML or XML may follow.
    Hidden,
}

/// Tells how a text opens. Prose is ruled out at its first character.
///
/// ```
/// use sniffgate_engine::Prefix;
/// use sniffgate_engine::format::{Markup, markup};
///
/// assert_eq!(markup(Prefix::partial(b"\xEF\xBB\xBF<!-- hi --><P>")), Ok(Some(Markup::Html)));
/// assert_eq!(markup(Prefix::partial(b"<!-- hi --><project>")), Ok(Some(Markup::Xml)));
/// assert_eq!(markup(Prefix::partial(b"<3 you")), Ok(None));
/// ```
pub fn markup(prefix: Prefix<'_>) -> Answer<Option<Markup>> {
    let mut found = None;
    let outcome = Xml::new(Reader(prefix)).and_then(|mut xml| read_to_first_tag(&mut xml, &mut found));
    let is_open = matches!(found, None | Some(Markup::Html));
    match outcome {
        Err(Miss::Short) if is_open && prefix.is_cut_by_window() => Ok(Some(Markup::Hidden)),
        Err(Miss::Short) => prefix.at_end(found),
        Ok(()) | Err(Miss::Mismatch) => Ok(found),
    }
}

/// Keeps in `found` what the text would be if it ended here.
fn read_to_first_tag(xml: &mut Xml<'_>, found: &mut Option<Markup>) -> Check {
    loop {
        xml.skip_space()?;
        if !xml.take(b"<")? {
            return Ok(());
        } else if xml.take(b"!--")? {
            found.get_or_insert(Markup::Html);
            xml.skip_past(b"-->")?;
        } else if xml.take(b"?xml")? {
            *found = Some(Markup::Xml);
            xml.skip_past(b"?>")?;
        } else if xml.take(b"?")? {
            found.get_or_insert(Markup::Tag);
            xml.skip_past(b"?>")?;
        } else {
            *found = first_tag(xml, *found)?.or(*found);
            return Ok(());
        }
    }
}

/// Reads a DOCTYPE or a start tag, from behind its `<`. `prolog` is what came before it.
fn first_tag(xml: &mut Xml<'_>, prolog: Option<Markup>) -> Check<Option<Markup>> {
    if xml.take(b"!")? {
        if name(xml)? != "doctype" {
            return Ok(None);
        }
        xml.skip_space()?;
        return Ok(Some(if name(xml)? == "html" { Markup::Html } else { Markup::Xml }));
    }

    let name = name(xml)?;
    let is_empty_element = xml.take(b"/>")?;
    let next = if is_empty_element { b'>' } else { xml.peek()? };
    let ends_name = next == b'>' || next.is_ascii_whitespace();
    // HTML also lets a slash part a name from its attributes.
    let is_html_element = HTML_ELEMENTS.contains(&name.as_str()) && (ends_name || next == b'/');
    let is_html = name.rsplit(':').next() == Some("html")
        || (is_html_element && !is_empty_element && prolog != Some(Markup::Xml));
    let is_tag = ends_name && name.starts_with(|first: char| !matches!(first, '0'..='9' | '-' | '.'));
    Ok(match prolog {
        _ if is_html => Some(Markup::Html),
        Some(_) => is_tag.then_some(Markup::Xml),
        None => is_tag.then_some(Markup::Tag),
    })
}

/// Takes a name with its namespace prefix, in lower case.
fn name(xml: &mut Xml<'_>) -> Check<String> {
    let mut name = String::new();
    while matches!(xml.peek()?, unit if is_in_name(unit) || unit == b':') {
        name.push(char::from(xml.next()?.to_ascii_lowercase()));
    }
    Ok(name)
}
