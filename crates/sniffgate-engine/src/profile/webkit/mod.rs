//! How WebKitGTK 2.50 reads a label and sniffs. Its network library, libsoup 3.2, does this. Safari's differs.

mod tables;

use self::tables::{
    FEEDS, IMAGES_IN_BINARY, MEDIA, MEDIA_IN_BINARY, POSTSCRIPT_IN_BINARY, SCRIPTABLE, SCRIPTABLE_IN_BINARY,
};
use super::{
    clauses::{self, APACHE_DEFAULT, IMAGE, LABEL_STANDS, NO_SNIFF, TEXT_HTML, UNKNOWN, XML},
    editions::WHATWG,
    read::ParsedLabel,
    rules::ProfileRules,
};
use crate::{
    algorithm::{Fact, Facts, Rule, when},
    bytes::{
        Window,
        slices::{before, has_prefix, is_among, trim_end},
    },
    http::Head,
    mime_type::{MimeType, TEXT},
    pattern::standard::{BINARY, BOMS, IMAGES, PADDED_BOMS, POSTSCRIPT},
};

pub(super) static RULES: ProfileRules = ProfileRules {
    window: Window::CLASSIC,
    read,
    browser_facts: Some(facts),
    browsing: &[
        when(UNKNOWN, Rule::Unknown)
            .trying_scriptable(&[&SCRIPTABLE])
            .trying(&[&POSTSCRIPT, &PADDED_BOMS, &IMAGES, &MEDIA, &BINARY])
            .otherwise(TEXT),
        when(NO_SNIFF, Rule::NoSniff),
        // Unlike any edition, it lets one binary byte turn text/plain into HTML.
        when(APACHE_DEFAULT, Rule::TextOrBinary)
            .trying(&[
                &BOMS,
                &SCRIPTABLE_IN_BINARY,
                &POSTSCRIPT_IN_BINARY,
                &IMAGES_IN_BINARY,
                &MEDIA_IN_BINARY,
                &BINARY,
            ])
            .otherwise(TEXT),
        when(XML, Rule::Supplied),
        when(TEXT_HTML, Rule::Feed).trying(&[&FEEDS]),
        when(IMAGE, Rule::Image).trying(&[&IMAGES]),
        when(clauses::MEDIA, Rule::AudioVideo).trying(&[&MEDIA]),
        LABEL_STANDS,
    ],
    ..WHATWG
};

/// Whitespace to C's `isspace`.
pub(crate) const SPACE: &[u8] = b" \t\n\x0B\x0C\r";

/// The last line alone counts, for both fields.
fn read<'a>(head: &'a Head<'a>) -> ParsedLabel<'a> {
    let libsoup_type = libsoup_type(head);
    ParsedLabel {
        mime_type: libsoup_type.and_then(|_| webkit_type(last_line(head))),
        no_sniff: head.content_type_options.lines().last().is_some_and(|line| line == b"nosniff"),
        apache_default: libsoup_type == Some(TEXT.as_bytes()),
    }
}

/// What libsoup takes for the type: all before the parameters, if it has one slash and no space.
pub(crate) fn libsoup_type<'a>(head: &Head<'a>) -> Option<&'a [u8]> {
    let line = last_line(head);
    let text = before(line, b";");
    let has_parameters = text.len() < line.len();
    let text = trim_end(text, |byte| has_parameters && SPACE.contains(&byte));
    text.iter().filter(|byte| b" \r\n/".contains(byte)).eq(b"/").then_some(text)
}

/// What WebKit itself then takes for the type, which ends at a comma or a tab too.
pub(crate) fn webkit_type(line: &[u8]) -> Option<MimeType<'_>> {
    let essence = before(line, b",; \t\r\n");
    let is_trimmed = line.get(essence.len()) != Some(&b',') && line.contains(&b';');
    let essence = trim_end(essence, |byte| is_trimmed && SPACE.contains(&byte));
    (!essence.is_empty()).then(|| MimeType::from_parts(essence, line))
}

pub(crate) fn last_line<'a>(head: &Head<'a>) -> &'a [u8] {
    head.content_type.lines().last().copied().unwrap_or_default()
}

fn facts(head: &Head<'_>, label: &ParsedLabel<'_>) -> Facts {
    label.flags().with(match libsoup_type(head) {
        None => Fact::NoType,
        Some(text) if is_among(text, &["*/*", "application/unknown", "unknown/unknown"]) => Fact::UnknownType,
        Some(text) if text.ends_with(b"+xml") || is_among(text, &["application/xml", "text/xml"]) => {
            Fact::Xml
        }
        Some(text) if is_among(text, &["text/html"]) => Fact::Html,
        Some(text) if has_prefix(text, "image/") => Fact::Image,
        Some(text) if has_prefix(text, "audio/") || has_prefix(text, "video/") => Fact::AudioVideo,
        Some(text) if is_among(text, &["application/ogg"]) => Fact::AudioVideo,
        Some(_) => Fact::Any,
    })
}
