//! Chromium 156.

mod tables;

use alloc::vec::Vec;

use self::tables::{ALWAYS_TEXT, FEEDS, MAGIC, MAGIC_IN_BINARY, MARKUP, NOT_OFFICE, OLE, ZIP};
use super::{
    Browser, Coding, NO_TYPE_NO_SNIFF, extension,
    habits::{Content, Habits, Undecodable},
    syntax::{before, is_among},
    viewer::{self, Viewer},
};
use crate::{
    Answer, Computed, Head, Label, MimeType, Prefix, Rule, Verdict, Window,
    clause::when,
    edition::{Edition, LABEL_STANDS, NO_SNIFF, UNKNOWN, WHATWG},
    facts::{self, Condition, Fact, Facts},
    http,
    label::{Reading, read},
    tables::{BINARY, BOMS, HTML, OCTET_STREAM, TEXT},
};

pub(crate) static CHROMIUM: Browser = Browser {
    edition: Edition {
        window: Window(1024),
        read,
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
    },
    facts,
    habits: Habits {
        refuses,
        needs_body: 400..600,
        saves_failures: false,
        is_attachment,
        codings,
        if_undecodable: |_| Undecodable::Empty,
        viewer: |essence| viewer::CHROMIUM.of(&essence.to_ascii_lowercase()),
        overrule,
        multipart: None,
    },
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

const WORD: [&str; 2] =
    ["application/msword", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"];
const EXCEL: [&str; 2] =
    ["application/vnd.ms-excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"];
const POWERPOINT: [&str; 2] = [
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
fn read<'a>(head: &'a Head<'a>) -> Reading<'a> {
    let head = head.with_padded_names();
    let values = http::values(head.content_type.combined()).map(http::trim).filter(|&value| value != b"*/*");
    let mime_types = values.map(|value| MimeType::from_parts(before(value, b" \t\r\n;("), value));
    Reading {
        mime_type: read::last(mime_types.filter(|mime_type| mime_type.raw_essence().contains(&b'/'))),
        no_sniff: read::no_sniff(head),
        apache_default: false,
    }
}

fn facts(label: &Label<'_>, flags: Facts) -> Facts {
    let is = |essences: &[&str]| label.mime_type().is_some_and(|mime_type| mime_type.is_any(essences));
    flags
        .with(facts::kind(label.mime_type()))
        .with_if(Fact::FeedType, is(&["application/atom+xml", "application/rss+xml"]))
        .with_if(Fact::TextPdf, is(&["text/pdf"]))
        .with_if(Fact::PlainText, is(&[TEXT]))
        .with_if(Fact::PlainXml, is(&["application/xml", "text/xml"]))
        .with_if(Fact::Office, is(&WORD) || is(&EXCEL) || is(&POWERPOINT) || is(&OTHER_OFFICE))
}

fn refuses(head: &Head<'_>) -> bool {
    let fields = head.with_padded_names();
    let is_malformed = |piece: &[u8]| {
        let name = http::trim(piece);
        name.iter().any(|byte| b"\"*;= \t".contains(byte)) || (name.is_empty() && !piece.is_empty())
    };
    matches!(head.status, 304 | 407)
        || fields.content_type.combined().contains(&0)
        || dispositions(head).any(|value| Some(value) != dispositions(head).next())
        || fields.content_encoding.combined().split(|&byte| byte == b',').any(is_malformed)
        || codings(head).len() > 10
}

/// Any token but `inline` makes an attachment, and anything that is no token does not.
fn is_attachment(head: &Head<'_>) -> bool {
    let kind = http::trim(before(dispositions(head).next().unwrap_or_default(), b";"));
    http::is_token(kind) && !is_among(kind, &["inline"])
}

fn dispositions<'a>(head: &'a Head<'_>) -> impl Iterator<Item = &'a [u8]> {
    let lines = head.with_padded_names().content_disposition.lines();
    lines.iter().flat_map(|line| http::values(line)).map(http::trim)
}

/// All of them or, if one is unknown, empty or `identity`, none.
fn codings(head: &Head<'_>) -> Vec<Coding> {
    let names = http::values(head.with_padded_names().content_encoding.combined());
    names.map(|name| Coding::named(http::trim(name))).collect::<Option<_>>().unwrap_or_default()
}

/// A type that is not ASCII, and would be shown, gives an empty HTML page.
fn overrule(label: &Label<'_>, verdict: Verdict, body: Prefix<'_>) -> Answer<Option<Content>> {
    let essence = label.mime_type().map_or(&[][..], MimeType::raw_essence);
    if !essence.is_ascii() && (CHROMIUM.habits.viewer)(essence) >= Viewer::Passive {
        return Ok(Some(Content::new(HTML, Viewer::Passive)));
    }
    by_extension(label, verdict, body)
}

/// Office documents and browser extensions are known by their container and the URL together.
fn by_extension(label: &Label<'_>, verdict: Verdict, body: Prefix<'_>) -> Answer<Option<Content>> {
    let is_open = match verdict.rule() {
        Rule::Unknown | Rule::TextOrBinary => verdict.computed() != Computed::Sniffed(TEXT),
        rule => rule == Rule::Supplied && label.mime_type().is_some_and(|label| label.is(OCTET_STREAM)),
    };
    let office = |[old, new]: [&'static str; 2]| [(OLE, old), (ZIP, new)];
    let extension = extension::of_url(label.head);
    let candidates = match &extension.to_ascii_lowercase()[..] {
        _ if !is_open => return Ok(None),
        b"doc" | b"docx" => office(WORD),
        b"xls" | b"xlsx" => office(EXCEL),
        b"ppt" | b"pptx" => office(POWERPOINT),
        _ if extension == b"crx" => {
            [b"Cr24\x02\0\0\0", b"Cr24\x03\0\0\0"].map(|start| (&start[..], "application/x-chrome-extension"))
        }
        _ => return Ok(None),
    };
    for (start, essence) in candidates {
        if body.starts_with(start)? {
            return Ok(Some(Content::new(essence, Viewer::Download)));
        }
    }
    Ok(None)
}
