//! Two common kinds of XML in which script is certainly dead.

use super::syntax::find;
use crate::{Answer, Prefix};

/// Whether an XML parser cannot come to run any script in `body`.
pub(super) fn is_inert(body: Prefix<'_>) -> Answer<bool> {
    Ok(has_late_declaration(body)? || has_only_foreign_script(body)?)
}

/// Anything before the declaration is a fatal error, although browsers pass over blanks when they sniff for it.
fn has_late_declaration(body: Prefix<'_>) -> Answer<bool> {
    match body.skip(0, |byte| matches!(byte, b'\t'..=b'\r' | b' ')) {
        0 if !body.bytes().is_empty() => Ok(false),
        start => match body.may_hold(start, b"<?xml ") {
            Some(range) if body.has(&range) => Ok(true),
            Some(_) => body.at_end(false),
            None => Ok(false),
        },
    }
}

/// Outside the namespaces of XHTML and SVG, `<script>` is an element like any other. To be sure that no
/// namespace is declared, the whole document must be in plain ASCII, without entities or a style sheet.
fn has_only_foreign_script(body: Prefix<'_>) -> Answer<bool> {
    let has = |text: &[u8]| find(body.bytes(), text).is_some();
    let is_plain = body.bytes().iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    if !is_plain || has(b"xmlns") || has(b"<!") || has(b"stylesheet") {
        return Ok(false);
    }
    body.at_end(!body.is_cut() && has(b"<script"))
}
