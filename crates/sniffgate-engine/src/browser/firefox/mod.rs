//! Firefox 153.

mod tables;

use alloc::{borrow::Cow, vec::Vec};

use self::tables::{BINARY, DOCUMENTS, IMAGES, MARKUP, MEDIA};
use super::{
    Browser, Coding, NO_TYPE_NO_SNIFF, extension,
    habits::{Content, Habits, Undecodable, redirects_nowhere},
    multipart::{Dialect, MIXED_REPLACE},
    syntax::{after, before, find, has_prefix, is_among, trim_of},
    viewer::{self, Viewer},
};
use crate::{
    Answer, Head, Label, MimeType, Prefix, Profile, Rule, Sniffer, Verdict, Window,
    clause::when,
    edition::{APACHE_DEFAULT, Edition, NO_SNIFF, NO_TYPE, WHATWG},
    facts::{self, Condition, Fact, Facts},
    http,
    label::{Reading, read},
    tables::{OCTET_STREAM, PADDED_BOMS_2007 as BOMS, TEXT},
};

/// Firefox looks for media under nearly any label. It does so before it decodes, and so finds none in a
/// coded body, unless the lack of a label makes it look again.
pub(crate) static FIREFOX: Browser = Browser {
    edition: Edition {
        // For AAC. MP3 takes up to 1445 bytes, and all else 512.
        window: Window(8096),
        read,
        browsing: &[
            when(UNSNIFFED_ATTACHMENT, Rule::Unknown).trying(&[&MEDIA]).otherwise(UNKNOWN_TYPE),
            when(UNSNIFFED_CODED, Rule::Unknown).trying(&[&BOMS, &BINARY]).otherwise(TEXT),
            when(NO_TYPE_NO_SNIFF, Rule::Unknown).trying(&[&MEDIA, &BOMS, &BINARY]).otherwise(TEXT),
            when(NO_TYPE, Rule::Unknown)
                .trying(&[&MEDIA, &DOCUMENTS, &IMAGES, &MARKUP, &BOMS, &BINARY])
                .otherwise(TEXT),
            when(OPAQUE, Rule::Supplied),
            when(APPLICATION, Rule::AudioVideo).trying(&[&MEDIA]),
            when(NO_SNIFF, Rule::NoSniff),
            when(APACHE_DEFAULT, Rule::TextOrBinary).trying(&[&MEDIA, &BOMS, &BINARY]).otherwise(TEXT),
            when(Condition::always("media overrules any other label"), Rule::AudioVideo).trying(&[&MEDIA]),
        ],
        ..WHATWG
    },
    facts,
    habits: Habits {
        refuses,
        needs_body: 400..1000,
        saves_failures: false,
        is_attachment,
        codings: |head| codings(head).collect(),
        if_undecodable: |_| Undecodable::ErrorIfShown,
        viewer: |essence| viewer::FIREFOX.of(&essence.to_ascii_lowercase()),
        overrule,
        multipart: Some(&Dialect {
            splits: |_, content| content.essence.as_deref() == Some(MIXED_REPLACE),
            delimiter,
            content: part_content,
            if_empty: Viewer::Refusal,
            hands_down_disposition: true,
            merges_policies: true,
        }),
    },
};

/// Firefox's own name for the lack of a label. `unknown/unknown` is a type like any other.
const UNKNOWN_TYPE: &str = "application/x-unknown-content-type";

const UNSNIFFED_ATTACHMENT: Condition = Condition::any_of(
    &[Fact::NoType],
    "it is an attachment without a label, and the no-sniff flag is set",
    "it is not an unlabelled attachment with the no-sniff flag",
)
.and(&[Fact::NoSniff, Fact::Attachment]);
const UNSNIFFED_CODED: Condition = Condition::any_of(
    &[Fact::NoType],
    "it is a coded body without a label, and the no-sniff flag is set",
    "it is not an unlabelled, coded body with the no-sniff flag",
)
.and(&[Fact::NoSniff, Fact::Coded]);
const OPAQUE: Condition = Condition::any_of(
    &[Fact::Coded, Fact::OctetStream],
    "the body has a content coding, or the label is application/octet-stream",
    "the body has no content coding, and the label is not application/octet-stream",
);
const APPLICATION: Condition = Condition::any_of(
    &[Fact::Application],
    "media overrules an application type, even with the no-sniff flag",
    "the label is not an application type",
);

/// Fetch's reading or, where that finds no type, a looser one of the last line.
fn read<'a>(head: &'a Head<'a>) -> Reading<'a> {
    let fetch = read::fetch(head);
    let lines = head.content_type.lines();
    Reading {
        mime_type: fetch.mime_type.or_else(|| read_loosely(head)),
        no_sniff: fetch.no_sniff,
        apache_default: fetch.apache_default
            && lines.iter().rev().skip(1).all(|line| line.is_empty())
            && head.content_encoding.combined().is_empty(),
    }
}

/// The last value with a slash in its first word, unless that is the start of `*/*`.
fn read_loosely<'a>(head: &Head<'a>) -> Option<MimeType<'a>> {
    let values = http::values(head.content_type.lines().last()?).map(http::trim);
    let mime_types = values.map(|value| MimeType::from_parts(before(value, b" \t\r\n;"), value));
    read::last(mime_types.filter(|mime_type| {
        mime_type.raw_essence().contains(&b'/') && !b"*/*".starts_with(mime_type.raw_essence())
    }))
}

fn facts(label: &Label<'_>, flags: Facts) -> Facts {
    let is_attachment = is_attachment(label.head);
    let mime_type = label.mime_type().filter(|mime_type| is_attachment || !mime_type.is(UNKNOWN_TYPE));
    flags
        .with(facts::kind(mime_type))
        .with_if(Fact::Application, mime_type.is_some_and(|mime_type| mime_type.starts_with("application/")))
        .with_if(Fact::OctetStream, mime_type.is_some_and(|mime_type| mime_type.is(OCTET_STREAM)))
        .with_if(Fact::Attachment, is_attachment)
        .with_if(Fact::Coded, codings(label.head).next().is_some())
}

fn refuses(head: &Head<'_>) -> bool {
    head.content_type.combined().contains(&0)
        || head.content_disposition.lines().windows(2).any(|pair| pair[0] != pair[1])
        || is_among(head.content_encoding.combined(), &["dcb", "dcz"])
        || redirects_nowhere(head)
}

/// Any first word makes an attachment, unless it is `inline` or the sender went straight to `filename`.
fn is_attachment(head: &Head<'_>) -> bool {
    let kind = before(head.content_disposition.lines().first().copied().unwrap_or_default(), b" \t\r\n;");
    !is_among(kind, &["", "inline"]) && !has_prefix(kind, "filename")
}

/// Those that it knows among the first 16 words. It passes over the rest.
fn codings(head: &Head<'_>) -> impl Iterator<Item = Coding> {
    let words = head.content_encoding.combined().split(|byte| b" \t\r\n,".contains(byte));
    words.filter(|word| !word.is_empty()).take(16).filter_map(Coding::named)
}

/// Unknown bytes named as PDF go to the PDF viewer. Binary bytes under an Apache label are saved as whatever
/// their name says, though a URL with a query gives no name. A server can also name Firefox's inner types.
fn overrule(label: &Label<'_>, verdict: Verdict, _: Prefix<'_>) -> Answer<Option<Content>> {
    let shown_as = |essence| Ok(Some(Content::new(essence, Viewer::Passive)));
    let goes_by_name = match verdict.essence(label).as_deref() {
        Some(OCTET_STREAM) => verdict.rule() == Rule::TextOrBinary,
        Some("application/x-vnd.mozilla.guess-from-ext") => true,
        Some("application/http-index-format" | "application/x-view-source") => return shown_as(TEXT),
        Some("application/vnd.mozilla.json.view") => return shown_as("application/json"),
        _ => return Ok(None),
    };
    let head = label.head;
    let (file_name, of_url) = (file_name(head), extension::of_url(head));
    let extension = match &file_name {
        Some(name) => extension::of(name),
        None if head.path.contains('?') => b"",
        None => of_url,
    };
    if [of_url, extension].iter().any(|name| is_among(name, &["pdf"])) && !is_attachment(head) {
        return shown_as(OCTET_STREAM);
    }
    let essence = extension::essence(extension).filter(|_| goes_by_name);
    Ok(Some(Content::new(essence.unwrap_or(OCTET_STREAM), Viewer::Download)))
}

fn file_name<'a>(head: &Head<'a>) -> Option<Cow<'a, [u8]>> {
    let parameters = MimeType::from_parts(b"", head.content_disposition.lines().first()?);
    parameters.parameter("filename*").or_else(|| parameters.parameter("filename"))
}

/// The boundary must be the first parameter, in lower case. Where it first occurs in the body, its two
/// dashes may be missing but the line must end.
fn delimiter(label: &Label<'_>, body: &[u8]) -> Option<Vec<u8>> {
    let parameter = http::trim(after(label.head.content_type.combined(), b';')?).strip_prefix(b"boundary")?;
    let boundary = trim_of(before(http::trim(http::trim(parameter).strip_prefix(b"=")?), b";"), b" \"");
    let (preamble, rest) = body.split_at(find(body, boundary)?);
    let dashes = if preamble.ends_with(b"--") { &b"--"[..] } else { b"" };
    matches!(rest.get(boundary.len()), Some(b'\r' | b'\n')).then(|| [dashes, boundary].concat())
}

/// A part with a label is never sniffed, and one without is sniffed under the stream's no-sniff flag.
fn part_content(habits: &Habits, stream: &Label<'_>, head: &Head<'_>, body: &[u8]) -> Content {
    if let Some(mime_type) = read_loosely(head.with_padded_names()).filter(|found| !found.is(UNKNOWN_TYPE)) {
        return habits.labelled(Some(&mime_type));
    }
    let no_fields = Head::new();
    let label = Label::read(Profile::Firefox, &no_fields);
    let sniffer = if stream.no_sniff() { Sniffer::new(&label).with_no_sniff() } else { Sniffer::new(&label) };
    sniffer.sniff(Prefix::complete(body)).map_or(Content::REFUSED, |verdict| habits.content(&label, verdict))
}
