//! WebKitGTK 2.50, whose sniffing is that of libsoup 3.2. Safari's is not.

mod tables;

use alloc::vec::Vec;

use self::tables::{
    FEEDS, IMAGES_IN_BINARY, MEDIA, MEDIA_IN_BINARY, POSTSCRIPT_IN_BINARY, SCRIPTABLE, SCRIPTABLE_IN_BINARY,
};
use super::{
    Browser, Coding, extension,
    habits::{Content, Habits, Undecodable, redirects_nowhere},
    multipart::{Dialect, MIXED_REPLACE},
    syntax::{before, has_prefix, is_among, trim_of},
    viewer::{self, Viewer},
};
use crate::{
    Answer, Computed, Head, Label, MimeType, Prefix, Rule, Verdict, Window,
    clause::when,
    edition::{
        self, APACHE_DEFAULT, Edition, IMAGE, LABEL_STANDS, NO_SNIFF, TEXT_HTML, UNKNOWN, WHATWG, XML,
    },
    facts::{Fact, Facts},
    http,
    label::Reading,
    tables::{BINARY, BOMS, IMAGES, OCTET_STREAM, PADDED_BOMS, POSTSCRIPT, TEXT},
};

pub(crate) static WEBKIT: Browser = Browser {
    edition: Edition {
        window: Window::CLASSIC,
        read,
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
            when(edition::MEDIA, Rule::AudioVideo).trying(&[&MEDIA]),
            LABEL_STANDS,
        ],
        ..WHATWG
    },
    facts,
    habits: Habits {
        refuses: |head| head.content_type.combined().contains(&0) || redirects_nowhere(head),
        needs_body: 0..0,
        saves_failures: true,
        is_attachment,
        codings,
        if_undecodable: |coding| {
            if coding == Coding::Brotli { Undecodable::Error } else { Undecodable::Passed }
        },
        viewer: |essence| viewer::WEBKIT.of(essence),
        overrule,
        multipart: Some(&Dialect {
            splits: |label, _| {
                let is_stream = |found: &MimeType<'_>| found.raw_essence() == MIXED_REPLACE.as_bytes();
                label.mime_type().is_some_and(is_stream) && !is_attachment(label.head)
            },
            delimiter,
            content: |habits, _, head, _| habits.labelled(first_type(last_line(head)).as_ref()),
            if_empty: Viewer::Download,
            hands_down_disposition: false,
            merges_policies: false,
        }),
    },
};

/// Whitespace to C's `isspace`.
const SPACE: &[u8] = b" \t\n\x0B\x0C\r";

/// The last line alone counts, for both fields.
fn read<'a>(head: &'a Head<'a>) -> Reading<'a> {
    let sniffed_as = sniffed_as(head);
    Reading {
        mime_type: sniffed_as.and_then(|_| first_type(last_line(head))),
        no_sniff: head.content_type_options.lines().last().is_some_and(|line| line == b"nosniff"),
        apache_default: sniffed_as == Some(TEXT.as_bytes()),
    }
}

/// What the sniffer takes for the type: all before the parameters, if it has one slash and no space.
fn sniffed_as<'a>(head: &Head<'a>) -> Option<&'a [u8]> {
    let line = last_line(head);
    let text = before(line, b";");
    let padding =
        text.iter().rev().take_while(|byte| text.len() < line.len() && SPACE.contains(byte)).count();
    let text = &text[..text.len() - padding];
    text.iter().filter(|byte| b" \r\n/".contains(byte)).eq(b"/").then_some(text)
}

/// What the engine then takes for the type, which ends at a comma or a tab too.
fn first_type(line: &[u8]) -> Option<MimeType<'_>> {
    let essence = before(line, b",; \t\r\n");
    let is_padded = line.get(essence.len()) != Some(&b',') && line.contains(&b';');
    let padding = essence.iter().rev().take_while(|byte| is_padded && SPACE.contains(byte)).count();
    let essence = &essence[..essence.len() - padding];
    (!essence.is_empty()).then(|| MimeType::from_parts(essence, line))
}

fn last_line<'a>(head: &Head<'a>) -> &'a [u8] {
    head.content_type.lines().last().copied().unwrap_or_default()
}

fn facts(label: &Label<'_>, flags: Facts) -> Facts {
    flags.with(match sniffed_as(label.head) {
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

/// Only the one word makes an attachment. Since lines are joined first, saying it twice does not.
fn is_attachment(head: &Head<'_>) -> bool {
    is_among(trim_of(before(head.content_disposition.combined(), b";"), SPACE), &["attachment"])
}

/// All of them or, if one is unknown or not in lower case, none. A gzip file is left as it is.
fn codings(head: &Head<'_>) -> Vec<Coding> {
    let field = head.content_encoding.combined();
    let is_gzip_file =
        sniffed_as(head).is_some_and(|t| is_among(t, &["application/gzip", "application/x-gzip"]));
    if is_gzip_file && Coding::named(field) == Some(Coding::Gzip) {
        return Vec::new();
    }
    let known = |name: &[u8]| {
        Coding::named(name)
            .filter(|&coding| coding != Coding::Zstd && !name.iter().any(u8::is_ascii_uppercase))
    };
    let names = http::values(field).map(|name| trim_of(name, SPACE)).filter(|name| !name.is_empty());
    names.map(known).collect::<Option<_>>().unwrap_or_default()
}

/// A label that starts with a comma leaves no type at all, and then the system's table of extensions decides.
/// Ours is shorter, so an extension that it lacks may stand for XML.
fn overrule(label: &Label<'_>, verdict: Verdict, _: Prefix<'_>) -> Answer<Option<Content>> {
    let extension = extension::of_url(label.head);
    Ok((verdict.computed() == Computed::Undefined).then(|| match extension::essence(extension) {
        Some(essence) => Content::new(essence, viewer::WEBKIT.of(essence.as_bytes())),
        None if extension.is_empty() => Content::new(OCTET_STREAM, Viewer::Download),
        None => Content { essence: None, viewer: Viewer::Markup },
    }))
}

/// The boundary, with two dashes in front unless it has them already. It may be empty, but must start a line.
fn delimiter(label: &Label<'_>, body: &[u8]) -> Option<Vec<u8>> {
    let mut parameters = last_line(label.head).split(|&byte| byte == b';').map(http::trim);
    let parameter = parameters.rfind(|parameter| has_prefix(parameter, "boundary"))?;
    let boundary = trim_of(trim_of(&parameter["boundary".len()..], SPACE).strip_prefix(b"=")?, b" \t\"");
    let delimiter = [b"--", boundary.strip_prefix(b"--").unwrap_or(boundary)].concat();
    body.split(|&byte| byte == b'\n').any(|line| line.starts_with(&delimiter)).then_some(delimiter)
}
