//! SVG: an XML document whose root element is `svg`, after any prolog, in UTF-8 or its like or in UTF-16.

use crate::format::Format;
use crate::format::catalog::SVG;
use crate::format::reader::{Check, Reader, ensure};
use crate::format::xml::{Xml, is_in_name};

/// Reads the prolog, and stops at the first thing that cannot precede an SVG root.
pub(super) fn root(reader: Reader<'_>) -> Check<Format> {
    let mut has_named_svg = false;
    let found = find_root(&mut Xml::new(reader)?, &mut has_named_svg);
    if has_named_svg && reader.0.is_cut_by_window() { reader.or_at_end(found, ()) } else { found }
        .and(Ok(SVG))
}

/// A prolog that fills the window, so that the root is out of sight. A long licence comment does that.
pub(super) fn unfinished_prolog(reader: Reader<'_>) -> Check<Format> {
    let found = find_root(&mut Xml::new(reader)?, &mut false);
    if reader.0.is_cut_by_window() { reader.or_at_end(found, ()) } else { found }.and(Ok(SVG))
}

/// Sets `has_named_svg` once a DOCTYPE or a tag has. That settles it if the window ends before the rest.
fn find_root(xml: &mut Xml<'_>, has_named_svg: &mut bool) -> Check {
    let mut is_xml = false;
    loop {
        xml.skip_space()?;
        ensure(xml.take(b"<")?)?;
        if xml.take(b"?")? {
            is_xml = true;
            xml.skip_past(b"?>")?;
        } else if xml.take(b"!--")? {
            xml.skip_past(b"-->")?;
        } else if xml.take(b"!DOCTYPE")? {
            xml.skip_space()?;
            // A web page is ruled out here, rather than after its DOCTYPE and comments.
            ensure(is_xml || !(xml.take(b"html")? || xml.take(b"HTML")?))?;
            *has_named_svg = take_name_if_svg(xml)?;
            skip_doctype(xml)?;
        } else {
            ensure(take_name_if_svg(xml)?)?;
            *has_named_svg = true;
            return rest_of_tag(xml);
        }
    }
}

/// Requires an attribute, an empty element or a child, which prose such as `<svg> is a tag` lacks.
fn rest_of_tag(xml: &mut Xml<'_>) -> Check {
    xml.skip_space()?;
    let expected: &[u8] = if xml.take(b">")? {
        b"<"
    } else if xml.take(b"/")? {
        b">"
    } else {
        xml.skip_while(|unit| unit == b':' || is_in_name(unit))?;
        b"="
    };
    xml.skip_space()?;
    ensure(xml.take(expected)?)
}

/// Skips to the end of a DOCTYPE. A `>` in a literal or in the internal subset does not end it.
fn skip_doctype(xml: &mut Xml<'_>) -> Check {
    let mut is_in_subset = false;
    loop {
        match xml.next()? {
            quote @ (b'"' | b'\'') => xml.skip_past(&[quote])?,
            b'<' if xml.take(b"!--")? => xml.skip_past(b"-->")?,
            b'<' if xml.take(b"?")? => xml.skip_past(b"?>")?,
            b'[' => is_in_subset = true,
            b']' => is_in_subset = false,
            b'>' if !is_in_subset => return Ok(()),
            _ => {}
        }
    }
}

/// Takes a whole name, and tells whether it is `svg` with or without a namespace prefix.
fn take_name_if_svg(xml: &mut Xml<'_>) -> Check<bool> {
    let is_svg = take_part_if_svg(xml)?;
    if xml.take(b":")? { take_part_if_svg(xml) } else { Ok(is_svg) }
}

fn take_part_if_svg(xml: &mut Xml<'_>) -> Check<bool> {
    let is_svg = xml.take(b"svg")? && !is_in_name(xml.peek()?);
    xml.skip_while(is_in_name).and(Ok(is_svg))
}
