//! How Firefox 153 reads a label and sniffs.

mod tables;

use self::tables::{BINARY, DOCUMENTS, IMAGES, MARKUP, MEDIA};
use super::{
    clauses::{APACHE_DEFAULT, NO_SNIFF, NO_TYPE, NO_TYPE_NO_SNIFF},
    editions::WHATWG,
    read::{self, ParsedLabel},
    rules::ProfileRules,
};
use crate::{
    algorithm::{Condition, Fact, Facts, Rule, when},
    bytes::{
        Window,
        slices::{before, has_prefix, is_among},
    },
    http::{Coding, Head, field},
    mime_type::{MimeType, OCTET_STREAM, TEXT},
    pattern::standard::PADDED_BOMS_2007 as BOMS,
};

/// Firefox looks for media under nearly any label. It does so before it decodes, and so finds none in a
/// coded body, unless the lack of a label makes it look again.
pub(super) static RULES: ProfileRules = ProfileRules {
    // For AAC. MP3 takes up to 1445 bytes, and all else 512.
    window: Window(8096),
    read,
    browser_facts: Some(facts),
    browsing: &[
        when(NO_SNIFF_ATTACHMENT, Rule::Unknown).trying(&[&MEDIA]).otherwise(UNKNOWN_TYPE),
        when(NO_SNIFF_CODED, Rule::Unknown).trying(&[&BOMS, &BINARY]).otherwise(TEXT),
        when(NO_TYPE_NO_SNIFF, Rule::Unknown).trying(&[&MEDIA, &BOMS, &BINARY]).otherwise(TEXT),
        when(NO_TYPE, Rule::Unknown)
            .trying(&[&MEDIA, &DOCUMENTS, &IMAGES, &MARKUP, &BOMS, &BINARY])
            .otherwise(TEXT),
        when(CODED_OR_OCTET_STREAM, Rule::Supplied),
        when(APPLICATION, Rule::AudioVideo).trying(&[&MEDIA]),
        when(NO_SNIFF, Rule::NoSniff),
        when(APACHE_DEFAULT, Rule::TextOrBinary).trying(&[&MEDIA, &BOMS, &BINARY]).otherwise(TEXT),
        when(Condition::always("under any other label Firefox looks for media"), Rule::AudioVideo)
            .trying(&[&MEDIA]),
    ],
    ..WHATWG
};

/// Firefox's own name for the lack of a label. `unknown/unknown` is a type like any other.
pub(crate) const UNKNOWN_TYPE: &str = "application/x-unknown-content-type";

const NO_SNIFF_ATTACHMENT: Condition = Condition::any_of(
    &[Fact::NoType],
    "it is an attachment without a label, and the no-sniff flag is set",
    "it is not an unlabelled attachment with the no-sniff flag",
)
.and(&[Fact::NoSniff, Fact::Attachment]);
const NO_SNIFF_CODED: Condition = Condition::any_of(
    &[Fact::NoType],
    "it is a coded body without a label, and the no-sniff flag is set",
    "it is not an unlabelled, coded body with the no-sniff flag",
)
.and(&[Fact::NoSniff, Fact::Coded]);
const CODED_OR_OCTET_STREAM: Condition = Condition::any_of(
    &[Fact::Coded, Fact::OctetStream],
    "the body has a content coding, or the label is application/octet-stream",
    "the body has no content coding, and the label is not application/octet-stream",
);
const APPLICATION: Condition = Condition::any_of(
    &[Fact::Application],
    "under an application type Firefox looks for media, even with the no-sniff flag",
    "the label is not an application type",
);

/// Fetch's reading or, where that finds no type, a looser one of the last line.
fn read<'a>(head: &'a Head<'a>) -> ParsedLabel<'a> {
    let fetch = read::fetch(head);
    let lines = head.content_type.lines();
    ParsedLabel {
        mime_type: fetch.mime_type.or_else(|| read_loosely(head)),
        no_sniff: fetch.no_sniff,
        apache_default: fetch.apache_default
            && lines.iter().rev().skip(1).all(|line| line.is_empty())
            && head.content_encoding.combined().is_empty(),
    }
}

/// The last value with a slash in its first word, unless that is the start of `*/*`.
pub(crate) fn read_loosely<'a>(head: &Head<'a>) -> Option<MimeType<'a>> {
    let values = field::values(head.content_type.lines().last()?).map(field::trim);
    let mime_types = values.map(|value| MimeType::from_parts(before(value, b" \t\r\n;"), value));
    read::last_type(mime_types.filter(|mime_type| {
        mime_type.raw_essence().contains(&b'/') && !b"*/*".starts_with(mime_type.raw_essence())
    }))
}

fn facts(head: &Head<'_>, label: &ParsedLabel<'_>) -> Facts {
    let is_attachment = is_attachment(head);
    let mime_type = label.mime_type.as_ref().filter(|mime_type| is_attachment || !mime_type.is(UNKNOWN_TYPE));
    label
        .flags()
        .with(Fact::of_type(mime_type))
        .with_if(Fact::Application, mime_type.is_some_and(|mime_type| mime_type.starts_with("application/")))
        .with_if(Fact::OctetStream, mime_type.is_some_and(|mime_type| mime_type.is(OCTET_STREAM)))
        .with_if(Fact::Attachment, is_attachment)
        .with_if(Fact::Coded, codings(head).next().is_some())
}

/// Any first word makes an attachment, unless it is `inline` or the sender went straight to `filename`.
pub(crate) fn is_attachment(head: &Head<'_>) -> bool {
    let kind = before(head.content_disposition.lines().first().copied().unwrap_or_default(), b" \t\r\n;");
    !is_among(kind, &["", "inline"]) && !has_prefix(kind, "filename")
}

/// Those that it knows among the first 16 words. It passes over the rest.
pub(crate) fn codings(head: &Head<'_>) -> impl Iterator<Item = Coding> {
    let words = head.content_encoding.combined().split(|byte| b" \t\r\n,".contains(byte));
    words.filter(|word| !word.is_empty()).take(16).filter_map(Coding::named)
}
