//! How Chromium 156 reads a label and sniffs.

mod tables;

use self::tables::{ALWAYS_TEXT, FEEDS, MAGIC, MAGIC_IN_BINARY, MARKUP, NOT_OFFICE};
pub(crate) use self::tables::{OLE, ZIP};
use super::{
    clauses::{LABEL_STANDS, NO_SNIFF, NO_TYPE_NO_SNIFF, UNKNOWN},
    editions::WHATWG,
    read::{self, ParsedLabel},
    rules::ProfileRules,
};
use crate::{
    algorithm::{Condition, Fact, Facts, Rule, when},
    bytes::{Window, slices::before},
    http::{Head, field},
    mime_type::{MimeType, TEXT},
    pattern::standard::{BINARY, BOMS},
};

pub(super) static RULES: ProfileRules = ProfileRules {
    window: Window(1024),
    read,
    browser_facts: Some(facts),
    browsing: &[
        when(FEED_TYPE, Rule::Supplied).otherwise(TEXT),
        when(TEXT_PDF, Rule::Supplied).otherwise("application/pdf"),
        when(NO_TYPE_NO_SNIFF, Rule::NoSniff).otherwise(TEXT),
        when(NO_SNIFF, Rule::NoSniff),
        when(UNKNOWN, Rule::Unknown).trying(&[&MARKUP, &MAGIC, &BOMS, &BINARY]).otherwise(TEXT),
        when(PLAIN_TEXT, Rule::TextOrBinary)
            .trying(&[&BOMS, &ALWAYS_TEXT, &MAGIC_IN_BINARY, &BINARY])
            .otherwise(TEXT),
        when(PLAIN_XML, Rule::Feed).trying(&[&FEEDS]),
        when(OFFICE, Rule::Office).trying(&[&NOT_OFFICE]),
        LABEL_STANDS,
    ],
    ..WHATWG
};

const FEED_TYPE: Condition = Condition::any_of(
    &[Fact::FeedType],
    "the label is RSS or Atom, which Chromium shows as plain text",
    "the label is neither RSS nor Atom",
);
const TEXT_PDF: Condition =
    Condition::any_of(&[Fact::TextPdf], "the label is another name for PDF", "the label is not text/pdf");
const PLAIN_TEXT: Condition = Condition::any_of(
    &[Fact::PlainText],
    "the label is text/plain, whatever its parameters",
    "the label is not text/plain",
);
const PLAIN_XML: Condition = Condition::any_of(
    &[Fact::PlainXml],
    "the label is text/xml or application/xml",
    "the label is neither text/xml nor application/xml",
);
const OFFICE: Condition = Condition::any_of(
    &[Fact::Office],
    "the label is a Microsoft Office type",
    "the label is not a Microsoft Office type",
);

pub(crate) const WORD: [&str; 2] =
    ["application/msword", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"];
pub(crate) const EXCEL: [&str; 2] =
    ["application/vnd.ms-excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"];
pub(crate) const POWERPOINT: [&str; 2] = [
    "application/vnd.ms-powerpoint",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation",
];
const OTHER_OFFICE: [&str; 8] = [
    "application/msexcel",
    "application/mspowerpoint",
    "application/vnd.ms-excel.sheet.macroenabled.12",
    "application/vnd.ms-powerpoint.presentation.macroenabled.12",
    "application/vnd.ms-word",
    "application/vnd.ms-word.document.12",
    "application/vnd.ms-word.document.macroenabled.12",
    "application/vnd.msword",
];

/// The last value with a slash in its first word, unless it is a bare `*/*`. It need not be made of tokens.
fn read<'a>(head: &'a Head<'a>) -> ParsedLabel<'a> {
    let head = head.with_padded_names();
    let values =
        field::values(head.content_type.combined()).map(field::trim).filter(|&value| value != b"*/*");
    let mime_types = values.map(|value| MimeType::from_parts(before(value, b" \t\r\n;("), value));
    ParsedLabel {
        mime_type: read::last_type(mime_types.filter(|mime_type| mime_type.raw_essence().contains(&b'/'))),
        no_sniff: read::no_sniff(head),
        apache_default: false,
    }
}

fn facts(_: &Head<'_>, label: &ParsedLabel<'_>) -> Facts {
    let is = |essences: &[&str]| label.mime_type.as_ref().is_some_and(|mime_type| mime_type.is_any(essences));
    label
        .flags()
        .with(Fact::of_type(label.mime_type.as_ref()))
        .with_if(Fact::FeedType, is(&["application/atom+xml", "application/rss+xml"]))
        .with_if(Fact::TextPdf, is(&["text/pdf"]))
        .with_if(Fact::PlainText, is(&[TEXT]))
        .with_if(Fact::PlainXml, is(&["application/xml", "text/xml"]))
        .with_if(Fact::Office, is(&WORD) || is(&EXCEL) || is(&POWERPOINT) || is(&OTHER_OFFICE))
}
