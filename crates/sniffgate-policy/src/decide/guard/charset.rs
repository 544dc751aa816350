//! The charset of text that is shown. Without one, browsers read UTF-8 in a legacy encoding.

use sniffgate_engine::{
    Answer, Prefix,
    format::{self, Charset},
};

use super::witnesses::Witnesses;
use crate::{
    settings::DefaultCharset,
    types::{Essence, PLAIN_TEXT},
};

/// The charset for text that is sent as `essence`.
pub(super) fn choose(witnesses: &Witnesses, essence: &str, prefix: Prefix<'_>) -> Answer<Option<Essence>> {
    // Bytes can disprove UTF-8, which servers say of all text, and ASCII. They can disprove no other charset.
    let labelled = witnesses.charset.clone();
    if labelled.as_deref().is_some_and(|charset| !is_utf8(charset) && !is_ascii(charset)) {
        return Ok(labelled);
    }
    let Some(text) = format::text(prefix)? else { return Ok(labelled) };
    Ok(match text.charset() {
        Charset::Ascii if labelled.is_some() => labelled,
        Charset::Utf8 if labelled.as_deref().is_some_and(is_utf8) => labelled,
        // One stray byte must not garble all the rest.
        Charset::Other if labelled.as_deref().is_some_and(is_utf8) && is_mostly_utf8(prefix.bytes()) => {
            labelled
        }
        // Browsers read ASCII as Windows-1252, which such text may well be.
        Charset::Other => labelled.filter(|charset| is_ascii(charset)),
        Charset::Ascii => default(witnesses.default_charset, essence).map(Essence::from),
        shown => shown.name().map(Essence::from),
    })
}

/// CSS, JSON and WebVTT need no default: each has a rule of its own for its encoding.
fn default(setting: DefaultCharset, essence: &str) -> Option<&'static str> {
    (setting == DefaultCharset::Utf8 && matches!(essence, PLAIN_TEXT | "text/csv")).then_some("utf-8")
}

/// Whether most of the bytes beyond ASCII are parts of valid characters.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|byte| !byte.is_ascii()).count();
        invalid += chunk.invalid().len();
    }
    valid > invalid
}

fn is_ascii(charset: &str) -> bool {
    charset.eq_ignore_ascii_case("us-ascii") || charset.eq_ignore_ascii_case("ascii")
}

fn is_utf8(charset: &str) -> bool {
    charset.eq_ignore_ascii_case("utf-8") || charset.eq_ignore_ascii_case("utf8")
}
