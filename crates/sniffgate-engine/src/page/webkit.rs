//! What WebKitGTK 2.50 does with a response once it is sniffed.

use alloc::vec::Vec;

use super::{
    presentation::Presentation,
    rules::{MIXED_REPLACE, MultipartRules, NavigationRules, Undecodable, has_empty_location},
    system_types,
    viewer::{self, Viewer},
};
use crate::{
    algorithm::{Computed, Verdict},
    bytes::{
        Answer, Prefix,
        slices::{before, has_prefix, is_among, trim_any},
    },
    http::{Coding, Head, field},
    mime_type::{MimeType, OCTET_STREAM},
    profile::{
        Label,
        webkit::{SPACE, last_line, libsoup_type, webkit_type},
    },
};

pub(super) static RULES: NavigationRules = NavigationRules {
    is_network_error: |head| head.content_type.combined().contains(&0) || has_empty_location(head),
    error_page_statuses: 0..0,
    saves_failures: true,
    is_attachment,
    codings,
    if_undecodable: |coding| {
        if coding == Coding::Brotli { Undecodable::Error } else { Undecodable::Ignored }
    },
    viewer: |essence| viewer::WEBKIT.of(essence),
    override_type,
    multipart: Some(&MultipartRules {
        splits: |label, _| {
            let is_stream = |found: &MimeType<'_>| found.raw_essence() == MIXED_REPLACE.as_bytes();
            label.mime_type().is_some_and(is_stream) && !is_attachment(label.head)
        },
        delimiter,
        present_part: |_, head, _| RULES.present_type(webkit_type(last_line(head)).as_ref()),
        if_empty: Viewer::Download,
        parts_inherit_disposition: false,
        merges_policies: false,
    }),
    reads_body: true,
};

/// Only the one word makes an attachment. Since lines are joined first, saying it twice does not.
fn is_attachment(head: &Head<'_>) -> bool {
    is_among(trim_any(before(head.content_disposition.combined(), b";"), SPACE), &["attachment"])
}

/// All of them or, if one is unknown or not in lower case, none. A gzip file is left as it is.
fn codings(head: &Head<'_>) -> Vec<Coding> {
    let field = head.content_encoding.combined();
    let is_gzip_file = libsoup_type(head)
        .is_some_and(|essence| is_among(essence, &["application/gzip", "application/x-gzip"]));
    if is_gzip_file && Coding::named(field) == Some(Coding::Gzip) {
        return Vec::new();
    }
    let known = |name: &[u8]| {
        Coding::named(name)
            .filter(|&coding| coding != Coding::Zstd && !name.iter().any(u8::is_ascii_uppercase))
    };
    let names = field::values(field).map(|name| trim_any(name, SPACE)).filter(|name| !name.is_empty());
    names.map(known).collect::<Option<_>>().unwrap_or_default()
}

/// A label that starts with a comma leaves no type at all, and then the system's table of extensions decides.
/// Ours is shorter, so an extension that it lacks may stand for XML.
fn override_type(label: &Label<'_>, verdict: Verdict, _: Prefix<'_>) -> Answer<Option<Presentation>> {
    let extension = system_types::url_extension(label.head);
    Ok((verdict.computed() == Computed::Undefined).then(|| match system_types::for_extension(extension) {
        Some(essence) => Presentation::new(essence, viewer::WEBKIT.of(essence.as_bytes())),
        None if extension.is_empty() => Presentation::new(OCTET_STREAM, Viewer::Download),
        None => Presentation { essence: None, viewer: Viewer::Markup },
    }))
}

/// The boundary, with two dashes in front unless it has them already. It may be empty, but must start a line.
fn delimiter(label: &Label<'_>, body: &[u8]) -> Option<Vec<u8>> {
    let mut parameters = last_line(label.head).split(|&byte| byte == b';').map(field::trim);
    let parameter = parameters.rfind(|parameter| has_prefix(parameter, "boundary"))?;
    let boundary = trim_any(trim_any(&parameter["boundary".len()..], SPACE).strip_prefix(b"=")?, b" \t\"");
    let delimiter = [b"--", boundary.strip_prefix(b"--").unwrap_or(boundary)].concat();
    body.split(|&byte| byte == b'\n').any(|line| line.starts_with(&delimiter)).then_some(delimiter)
}
