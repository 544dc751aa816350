//! What Chromium 156 does with a response once it is sniffed.

use alloc::vec::Vec;

use super::{
    presentation::Presentation,
    rules::{NavigationRules, Undecodable},
    system_types,
    viewer::{self, Viewer},
};
use crate::{
    algorithm::{Computed, Rule, Verdict},
    bytes::{
        Answer, Prefix,
        slices::{before, is_among},
    },
    http::{Coding, Head, field},
    mime_type::{HTML, MimeType, OCTET_STREAM, TEXT},
    profile::{
        Label,
        chromium::{EXCEL, OLE, POWERPOINT, WORD, ZIP},
    },
};

pub(super) static RULES: NavigationRules = NavigationRules {
    is_network_error,
    error_page_statuses: 400..600,
    saves_failures: false,
    is_attachment,
    codings,
    if_undecodable: |_| Undecodable::Empty,
    viewer: |essence| viewer::CHROMIUM.of(&essence.to_ascii_lowercase()),
    override_type,
    multipart: None,
    reads_body: true,
};

fn is_network_error(head: &Head<'_>) -> bool {
    let fields = head.with_padded_names();
    let is_malformed = |piece: &[u8]| {
        let name = field::trim(piece);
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
    let kind = field::trim(before(dispositions(head).next().unwrap_or_default(), b";"));
    field::is_token(kind) && !is_among(kind, &["inline"])
}

fn dispositions<'a>(head: &'a Head<'_>) -> impl Iterator<Item = &'a [u8]> {
    let lines = head.with_padded_names().content_disposition.lines();
    lines.iter().flat_map(|line| field::values(line)).map(field::trim)
}

/// All of them or, if one is unknown, empty or `identity`, none.
fn codings(head: &Head<'_>) -> Vec<Coding> {
    let names = field::values(head.with_padded_names().content_encoding.combined());
    names.map(|name| Coding::named(field::trim(name))).collect::<Option<_>>().unwrap_or_default()
}

/// A type that is not ASCII, and would be shown, gives an empty HTML page.
fn override_type(label: &Label<'_>, verdict: Verdict, body: Prefix<'_>) -> Answer<Option<Presentation>> {
    let essence = label.mime_type().map_or(&[][..], MimeType::raw_essence);
    if !essence.is_ascii() && (RULES.viewer)(essence) >= Viewer::Passive {
        return Ok(Some(Presentation::new(HTML, Viewer::Passive)));
    }
    by_extension(label, verdict, body)
}

/// Office documents and browser extensions are known by their container and the URL together.
fn by_extension(label: &Label<'_>, verdict: Verdict, body: Prefix<'_>) -> Answer<Option<Presentation>> {
    let is_vague = match verdict.rule() {
        Rule::Unknown | Rule::TextOrBinary => verdict.computed() != Computed::Sniffed(TEXT),
        rule => rule == Rule::Supplied && label.mime_type().is_some_and(|label| label.is(OCTET_STREAM)),
    };
    let office = |[old, new]: [&'static str; 2]| [(OLE, old), (ZIP, new)];
    let extension = system_types::url_extension(label.head);
    let candidates = match &extension.to_ascii_lowercase()[..] {
        _ if !is_vague => return Ok(None),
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
            return Ok(Some(Presentation::new(essence, Viewer::Download)));
        }
    }
    Ok(None)
}
