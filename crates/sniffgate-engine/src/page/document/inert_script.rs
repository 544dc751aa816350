//! Four common cases in which the script in an HTML or XML page certainly does not run.

use crate::{
    bytes::{Answer, NeedMore, Prefix, slices::has_prefix},
    page::csp::Csp,
};

/// Whether the script in `body` certainly does not run.
pub(super) fn is_inert(body: Prefix<'_>, is_xml: bool, csp: Csp<'_>) -> Answer<bool> {
    // Outside the namespaces of XHTML and SVG, `<script>` is an element like any other.
    let has_no_namespace = || has_script_but_none_of(body, &["xmlns", "<!doctype", "stylesheet"]);
    let is_all_inline = || has_script_but_none_of(body, &["src", "href", "<!entity"]);
    Ok((is_xml && (has_text_before_root(body)? || has_bad_declaration(body)? || has_no_namespace()?))
        || (csp.forbids_inline_script() && is_all_inline()?))
}

/// Anything but blanks before the first `<` is a fatal error, as when a picture or prose has an XML label.
fn has_text_before_root(body: Prefix<'_>) -> Answer<bool> {
    let start = body.skip(0, |byte| matches!(byte, b'\t'..=b'\r' | b' '));
    match body.bytes().get(start..).unwrap_or_default() {
        // In some charset each of these may start a `<`, an escape sequence or a byte order mark.
        [b'<' | 0x00 | 0x1B | 0x84 | 0xEF | 0xFE, ..] | [0xFF, 0xFE, ..] => Ok(false),
        [] | [0xFF] => body.at_end(false),
        _ => Ok(true),
    }
}

/// An XML declaration after blanks is a fatal error, though browsers pass over them when they sniff for it.
/// So is one that is not in lower case.
fn has_bad_declaration(body: Prefix<'_>) -> Answer<bool> {
    const OPENER: &[u8] = b"<?xml ";
    let start = body.skip(0, |byte| matches!(byte, b'\t'..=b'\r' | b' '));
    match body.may_hold_any_case(start, OPENER).and_then(|end| body.may_reach(start..end)) {
        Some(range) if body.has(&range) => Ok(!body.bytes().starts_with(OPENER)),
        Some(_) => Err(NeedMore),
        None => Ok(false),
    }
}

/// Whether the whole body is at hand and has a `<script`, but none of `words` in any letter case. It must be
/// plain ASCII, in which no charset can hide a word.
fn has_script_but_none_of(body: Prefix<'_>, words: &[&str]) -> Answer<bool> {
    let bytes = body.bytes();
    let has = |word: &str| (0..bytes.len()).any(|start| has_prefix(&bytes[start..], word));
    let is_plain = bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    if !is_plain || words.iter().any(|word| has(word)) {
        return Ok(false);
    }
    body.at_end(!body.is_cut_by_window() && has("<script"))
}
