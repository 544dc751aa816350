//! What Firefox 153 does with a response once it is sniffed.

use alloc::{borrow::Cow, vec::Vec};

use super::{
    presentation::Presentation,
    rules::{MIXED_REPLACE, MultipartRules, NavigationRules, Undecodable, has_empty_location},
    system_types,
    viewer::{self, Viewer},
};
use crate::{
    algorithm::{Rule, Verdict},
    bytes::{
        Answer, Prefix,
        slices::{after, before, file_extension, find, is_among, trim_any},
    },
    http::{Head, field},
    mime_type::{MimeType, OCTET_STREAM, TEXT},
    profile::{
        Label, Profile, Sniffer,
        firefox::{UNKNOWN_TYPE, codings, is_attachment, read_loosely},
    },
};

pub(super) static RULES: NavigationRules = NavigationRules {
    is_network_error,
    error_page_statuses: 400..1000,
    saves_failures: false,
    is_attachment,
    codings: |head| codings(head).collect(),
    if_undecodable: |_| Undecodable::ErrorIfShown,
    viewer: |essence| viewer::FIREFOX.of(&essence.to_ascii_lowercase()),
    override_type,
    multipart: Some(&MultipartRules {
        splits: |_, presentation| presentation.essence.as_deref() == Some(MIXED_REPLACE),
        delimiter,
        present_part,
        if_empty: Viewer::Error,
        parts_inherit_disposition: true,
        merges_policies: true,
    }),
    reads_body: true,
};

fn is_network_error(head: &Head<'_>) -> bool {
    head.content_type.combined().contains(&0)
        || head.content_disposition.lines().windows(2).any(|pair| pair[0] != pair[1])
        || is_among(head.content_encoding.combined(), &["dcb", "dcz"])
        || has_empty_location(head)
}

/// Unknown bytes named as PDF go to the PDF viewer. Binary bytes under an Apache label are saved as whatever
/// their name says, though a URL with a query gives no name. A server can also name Firefox's inner types.
fn override_type(label: &Label<'_>, verdict: Verdict, _: Prefix<'_>) -> Answer<Option<Presentation>> {
    let shown_as = |essence| Ok(Some(Presentation::new(essence, Viewer::Passive)));
    let goes_by_name = match verdict.essence(label).as_deref() {
        Some(OCTET_STREAM) => verdict.rule() == Rule::TextOrBinary,
        Some("application/x-vnd.mozilla.guess-from-ext") => true,
        Some("application/http-index-format" | "application/x-view-source") => return shown_as(TEXT),
        Some("application/vnd.mozilla.json.view") => return shown_as("application/json"),
        _ => return Ok(None),
    };
    let head = label.head;
    let file_name = file_name(head);
    let of_url = system_types::url_extension(head);
    let extension = match &file_name {
        Some(name) => file_extension(name),
        None if head.path.contains('?') => b"",
        None => of_url,
    };
    if [of_url, extension].iter().any(|name| is_among(name, &["pdf"])) && !is_attachment(head) {
        return shown_as(OCTET_STREAM);
    }
    let essence = system_types::for_extension(extension).filter(|_| goes_by_name);
    Ok(Some(Presentation::new(essence.unwrap_or(OCTET_STREAM), Viewer::Download)))
}

fn file_name<'a>(head: &Head<'a>) -> Option<Cow<'a, [u8]>> {
    let parameters = MimeType::from_parts(b"", head.content_disposition.lines().first()?);
    parameters.parameter("filename*").or_else(|| parameters.parameter("filename"))
}

/// The boundary must be the first parameter, in lower case. Where it first occurs in the body, its two
/// dashes may be missing but the line must end.
fn delimiter(label: &Label<'_>, body: &[u8]) -> Option<Vec<u8>> {
    let parameter =
        field::trim(after(label.head.content_type.combined(), b';')?).strip_prefix(b"boundary")?;
    let boundary = trim_any(before(field::trim(field::trim(parameter).strip_prefix(b"=")?), b";"), b" \"");
    let (preamble, rest) = body.split_at(find(body, boundary)?);
    let dashes = if preamble.ends_with(b"--") { &b"--"[..] } else { b"" };
    matches!(rest.get(boundary.len()), Some(b'\r' | b'\n')).then(|| [dashes, boundary].concat())
}

/// A part with a label is never sniffed, and one without is sniffed under the stream's no-sniff flag.
fn present_part(stream: &Label<'_>, head: &Head<'_>, body: &[u8]) -> Presentation {
    if let Some(mime_type) = read_loosely(head.with_padded_names()).filter(|found| !found.is(UNKNOWN_TYPE)) {
        return RULES.present_type(Some(&mime_type));
    }
    let no_fields = Head::new();
    let label = Label::read(Profile::Firefox, &no_fields);
    let sniffer = if stream.no_sniff() { Sniffer::new(&label).with_no_sniff() } else { Sniffer::new(&label) };
    sniffer
        .sniff(Prefix::complete(body))
        .map_or(Presentation::ERROR, |verdict| RULES.present_verdict(&label, verdict))
}
