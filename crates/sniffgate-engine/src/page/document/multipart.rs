//! `multipart/x-mixed-replace`: a stream of pages, each of which replaces the last.
//!
//! The search for parts errs towards script. It takes every occurrence of the boundary for the start of a
//! part, and assumes HTML in whatever it has not seen or cannot read with certainty.

use super::Document;
use crate::{
    bytes::{
        Answer, Prefix,
        slices::{after, before, find, has_prefix},
    },
    http::{Head, field},
    page::{
        csp::Csp,
        presentation::Presentation,
        rules::{MultipartRules, NavigationRules},
        viewer::Viewer,
    },
    profile::Label,
};

/// Opens a stream. The user is left with its last part, but script in any part counts.
pub(super) fn open(
    rules: &NavigationRules,
    multipart: &MultipartRules,
    label: &Label<'_>,
    body: Prefix<'_>,
) -> Answer<Document> {
    let bytes = body.at_end(body.bytes())?;
    let delimiter = (multipart.delimiter)(label, bytes).unwrap_or_default();
    let csp = Csp::of(label.head);
    let inherits =
        multipart.parts_inherit_disposition && !label.head.content_disposition.combined().is_empty();

    let mut is_certain = !body.is_cut_by_window() && has_unambiguous_boundary(label.head);
    let mut has_part_policy = false;
    let mut stream = Document {
        presentation: Presentation { essence: None, viewer: multipart.if_empty },
        is_attachment: false,
        runs_script: false,
    };
    for (index, part) in parts(bytes, &delimiter).enumerate() {
        let part_csp = Csp::of(&part.head);
        is_certain &= part.is_unambiguous;
        has_part_policy |= !part_csp.is_empty();
        stream.presentation = (multipart.present_part)(label, &part.head, part.body);
        stream.is_attachment = (rules.is_attachment)(if inherits { label.head } else { &part.head });

        let is_shown = stream.presentation.viewer >= Viewer::Passive && !stream.is_attachment;
        if !is_shown && index == 0 && part.is_unambiguous && bytes.starts_with(&delimiter) {
            return Ok(stream); // Saving a part ends the stream.
        }
        let is_forbidden = csp.is_empty() && part_csp.forbids_script();
        stream.runs_script |= is_shown && stream.presentation.viewer == Viewer::Markup && !is_forbidden;
    }

    let may_be_loosened = multipart.merges_policies && (has_part_policy || !is_certain);
    let is_forbidden = if may_be_loosened { csp.sandboxes_script() } else { csp.forbids_script() };
    stream.runs_script = (stream.runs_script || !is_certain) && !is_forbidden;
    if stream.runs_script {
        stream.presentation.viewer = Viewer::Markup;
        stream.is_attachment = false;
    }
    stream.is_attachment |= (rules.is_attachment)(label.head);
    Ok(stream)
}

/// Whether every browser must find the same boundary in this head.
fn has_unambiguous_boundary(head: &Head<'_>) -> bool {
    let field = head.content_type.combined();
    let parameters = || field.split(|&byte| byte == b';').skip(1).map(field::trim);
    let is_unambiguous = |parameter: &[u8]| {
        let value = match after(parameter, b'=').unwrap_or_default() {
            [b'"', value @ .., b'"'] | value => value,
        };
        before(parameter, b"=").iter().all(u8::is_ascii_alphanumeric)
            && value == value.trim_ascii()
            && !value.iter().any(|byte| b"\",\\".contains(byte) || byte.is_ascii_control())
    };
    parameters().all(is_unambiguous)
        && parameters().filter(|parameter| has_prefix(parameter, "boundary")).count() < 2
}

struct Part<'a> {
    head: Head<'a>,
    body: &'a [u8],
    /// Whether every browser must read its head alike.
    is_unambiguous: bool,
}

fn parts<'a>(bytes: &'a [u8], delimiter: &'a [u8]) -> impl Iterator<Item = Part<'a>> {
    let mut rest = bytes;
    core::iter::from_fn(move || {
        rest = &rest[find(rest, delimiter)? + delimiter.len()..];
        Some(rest)
    })
    .filter(|rest| !matches!(before(rest, b"\n"), b"--" | b"--\r"))
    .map(|rest| Part::read(rest, delimiter))
}

impl<'a> Part<'a> {
    /// Reads from the end of a delimiter to the next one.
    fn read(bytes: &'a [u8], delimiter: &[u8]) -> Self {
        let mut part = Self { head: Head::new(), body: b"", is_unambiguous: true };
        let bytes = &bytes[..find(bytes, delimiter).unwrap_or(bytes.len())];
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let mut offset = lines.next().map_or(0, <[u8]>::len);
        for line in lines {
            offset += line.len();
            let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
            if line.is_empty() {
                part.body = &bytes[offset..];
                let head = &part.head;
                part.is_unambiguous &= head.content_disposition.lines().len() < 2
                    && head.content_security_policy.lines().len() < 2;
                return part;
            }
            let name = str::from_utf8(before(line, b":")).unwrap_or_default();
            part.is_unambiguous &= name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.len() < line.len()
                && line.iter().all(|&byte| byte == b'\t' || !byte.is_ascii_control());
            part.head.push(name, line.get(name.len() + 1..).unwrap_or_default());
        }
        Self { is_unambiguous: false, ..part }
    }
}
