//! The search for HTML and XML in unlabelled bytes. Browsers share the standard's tags, but not its rules.

use core::ops::Range;

use crate::bytes::{Prefix, Window};

pub(super) const HTML_TAG: &str = "the start of an HTML tag";
pub(super) const XML_DECLARATION: &str = "\"<?xml\"";

/// Each may be in any letter case.
const TAGS: [&[u8]; 16] = [
    b"<!--", b"<a", b"<b", b"<body", b"<br", b"<div", b"<font", b"<h1", b"<head", b"<html", b"<iframe",
    b"<p", b"<script", b"<style", b"<table", b"<title",
];

/// One browser's rules for finding markup, which it looks for in 512 bytes whatever its window.
pub(super) struct MarkupRules {
    /// The bytes that may come before it.
    pub(super) blanks: &'static [u8],
    /// Whether a tag needs a space or `>` after it.
    pub(super) needs_terminator: fn(&[u8]) -> bool,
    /// Whether any number of blanks, even none, will do for the space in `<!DOCTYPE html`.
    pub(super) loose_doctype: bool,
    /// How many bytes must follow `<?xml`.
    pub(super) after_xml: usize,
}

impl MarkupRules {
    /// Where an HTML tag is or may yet be.
    pub(super) fn html(&self, prefix: Prefix<'_>) -> Option<Range<usize>> {
        let prefix = prefix.within(Window::CLASSIC);
        let start = self.skip_blanks(prefix, 0);
        let terminated = |tag: &[u8], end: usize| match prefix.bytes().get(end) {
            _ if !(self.needs_terminator)(tag) => Some(end),
            None | Some(b' ' | b'>') => Some(end + 1),
            Some(_) => None,
        };
        let tags = TAGS.iter().filter_map(|tag| terminated(tag, prefix.may_hold_any_case(start, tag)?));
        let doctype = self.doctype_end(prefix, start).and_then(|end| terminated(b"<!doctype html", end));
        prefix.may_reach(start..tags.chain(doctype).min()?)
    }

    /// Where an XML declaration is or may yet be.
    pub(super) fn xml(&self, prefix: Prefix<'_>) -> Option<Range<usize>> {
        let prefix = prefix.within(Window::CLASSIC);
        let range = prefix.may_hold(self.skip_blanks(prefix, 0), b"<?xml")?;
        prefix.may_reach(range.start..range.end + self.after_xml)
    }

    fn doctype_end(&self, prefix: Prefix<'_>, start: usize) -> Option<usize> {
        if self.loose_doctype {
            prefix.may_hold_any_case(
                self.skip_blanks(prefix, prefix.may_hold_any_case(start, b"<!doctype")?),
                b"html",
            )
        } else {
            prefix.may_hold_any_case(start, b"<!doctype html")
        }
    }

    fn skip_blanks(&self, prefix: Prefix<'_>, offset: usize) -> usize {
        prefix.skip(offset, |byte| self.blanks.contains(&byte))
    }
}
