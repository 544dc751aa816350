//! `multipart/x-mixed-replace`: a stream of pages, each of which replaces the last.
//!
//! The search for parts errs towards script. It takes every occurrence of the boundary for the start of a
//! part, and assumes HTML in whatever it has not seen or cannot read with certainty.

use alloc::vec::Vec;

use super::{
    document::Document,
    habits::{Content, Habits},
    policy::Policies,
    syntax::{after, before, find, has_prefix},
    viewer::Viewer,
};
use crate::{Answer, Head, Label, Prefix, http};

pub(super) const MIXED_REPLACE: &str = "multipart/x-mixed-replace";

/// One browser's way to split a stream.
pub(super) struct Dialect {
    /// Whether this response is split at all.
    pub(super) splits: fn(&Label<'_>, &Content) -> bool,
    /// The bytes that come before each part of this body.
    pub(super) delimiter: fn(&Label<'_>, &[u8]) -> Option<Vec<u8>>,
    /// What opens a part, given the stream's label and the part's head and body.
    pub(super) content: fn(&Habits, &Label<'_>, &Head<'_>, &[u8]) -> Content,
    /// What a stream without parts is.
    pub(super) if_empty: Viewer,
    /// Whether a `Content-Disposition` on the stream hides those of its parts.
    pub(super) hands_down_disposition: bool,
    /// Whether a part's policy can allow script from sources that the stream's does not.
    pub(super) merges_policies: bool,
}

impl Dialect {
    /// The content is that of the last part, and script counts in any part.
    pub(super) fn open(&self, habits: &Habits, label: &Label<'_>, body: Prefix<'_>) -> Answer<Document> {
        let bytes = body.at_end(body.bytes())?;
        let delimiter = (self.delimiter)(label, bytes).unwrap_or_default();
        let policies = Policies::of(label.head);
        let inherits = self.hands_down_disposition && !label.head.content_disposition.combined().is_empty();

        let mut is_certain = !body.is_cut() && has_plain_boundary(label.head);
        let mut has_part_policy = false;
        let mut stream = Document {
            content: Content { essence: None, viewer: self.if_empty },
            is_attachment: false,
            runs_script: false,
        };
        for (index, part) in parts(bytes, &delimiter).enumerate() {
            let own_policies = Policies::of(&part.head);
            is_certain &= part.is_plain;
            has_part_policy |= !own_policies.is_empty();
            stream.content = (self.content)(habits, label, &part.head, part.body);
            stream.is_attachment = (habits.is_attachment)(if inherits { label.head } else { &part.head });

            let is_shown = stream.content.viewer >= Viewer::Passive && !stream.is_attachment;
            if !is_shown && index == 0 && part.is_plain && bytes.starts_with(&delimiter) {
                return Ok(stream); // Saving a part ends the stream.
            }
            let is_forbidden = policies.is_empty() && own_policies.forbid_script();
            stream.runs_script |= is_shown && stream.content.viewer == Viewer::Markup && !is_forbidden;
        }

        let may_be_loosened = self.merges_policies && (has_part_policy || !is_certain);
        let is_forbidden = if may_be_loosened { policies.sandbox_script() } else { policies.forbid_script() };
        stream.runs_script = (stream.runs_script || !is_certain) && !is_forbidden;
        if stream.runs_script {
            stream.content.viewer = Viewer::Markup;
            stream.is_attachment = false;
        }
        stream.is_attachment |= (habits.is_attachment)(label.head);
        Ok(stream)
    }
}

/// Whether every browser must find the same boundary in this head.
fn has_plain_boundary(head: &Head<'_>) -> bool {
    let field = head.content_type.combined();
    let parameters = || field.split(|&byte| byte == b';').skip(1).map(http::trim);
    let is_plain = |parameter: &[u8]| {
        let value = match after(parameter, b'=').unwrap_or_default() {
            [b'"', value @ .., b'"'] | value => value,
        };
        before(parameter, b"=").iter().all(u8::is_ascii_alphanumeric)
            && value == value.trim_ascii()
            && !value.iter().any(|byte| b"\",\\".contains(byte) || byte.is_ascii_control())
    };
    parameters().all(is_plain)
        && parameters().filter(|parameter| has_prefix(parameter, "boundary")).count() < 2
}

struct Part<'a> {
    head: Head<'a>,
    body: &'a [u8],
    /// Whether its head is free of all that browsers read differently.
    is_plain: bool,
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
        let mut part = Self { head: Head::new(), body: b"", is_plain: true };
        let bytes = &bytes[..find(bytes, delimiter).unwrap_or(bytes.len())];
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let mut offset = lines.next().map_or(0, <[u8]>::len);
        for line in lines {
            offset += line.len();
            let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
            if line.is_empty() {
                part.body = &bytes[offset..];
                let head = &part.head;
                part.is_plain &= head.content_disposition.lines().len() < 2
                    && head.content_security_policy.lines().len() < 2;
                return part;
            }
            let name = str::from_utf8(before(line, b":")).unwrap_or_default();
            part.is_plain &= name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.len() < line.len()
                && line.iter().all(|&byte| byte == b'\t' || !byte.is_ascii_control());
            part.head.push(name, line.get(name.len() + 1..).unwrap_or_default());
        }
        Self { is_plain: false, ..part }
    }
}
