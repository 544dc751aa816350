//! A server for resumable uploads, by tus or by the IETF's draft that follows it.
//!
//! Servers differ on a method override: @tus/server 1 honours it, and version 2 ignores it. So a body is a later
//! piece only if it is one under both readings. Any other may be stored at offset 0, and is judged as a file's start.

use http::Method;

use super::{Reading, needs_protocol, read_with, unseen};
use crate::upload::{
    head::Head,
    judge::Claims,
    reader::{File, FileCheck, Framing, NoFileIf, Raw},
    refusal::Refusal,
    rules::Rules,
};

pub(super) const OVERRIDE_FIELDS: [&str; 3] =
    ["x-http-method-override", "x-http-method", "x-method-override"];

const PIECE_FIELDS: [&str; 2] = ["tus-resumable", "upload-offset"];

/// With one of these, a POST creates an upload.
const CREATION_FIELDS: [&str; 6] = [
    "upload-length",
    "upload-defer-length",
    "upload-metadata",
    "upload-complete",
    "upload-incomplete",
    "upload-draft-interop-version",
];

pub(super) fn read(rules: &Rules, head: Head<'_>) -> Reading {
    unseen::refuse_unseen(rules, head)?;
    unseen::refuse_coded_piece(rules, head)?;
    if head.mentions_multipart() {
        return Err(needs_protocol("A form", r#""form" or "http""#));
    }
    let total = head.number("upload-length")?;
    rules.files().check_size(total)?;
    let claims = claims(rules, head)?;

    let file = match head.number("upload-offset")? {
        Some(offset @ 1..) if is_patch(head) => FileCheck::of_later_piece(rules.files(), offset),
        _ => {
            let may_go_on = total != Some(0) && (total.is_none() || total != head.length);
            // An upload of no bytes is complete when it is created.
            let no_file_if = if total == Some(0) { NoFileIf::Never } else { NoFileIf::Empty };
            FileCheck::new(rules, rules.files(), File { claims, may_go_on, no_file_if, ..File::default() })?
        }
    };
    read_with(Raw::new(rules, head, file, Framing::None)?)
}

/// Only the request that creates an upload gives its name and label. Any other that might do so must be harmless.
fn claims(rules: &Rules, head: Head<'_>) -> Result<Claims, Refusal> {
    let mut claims = head.claims()?.keeping(head.tus_metadata(&["filetype"])?.first().map(AsRef::as_ref));
    if head.method != Method::POST || head.any_field(&OVERRIDE_FIELDS).is_some() {
        rules.files().check_claims(&claims)?;
        claims = Claims::default();
    }
    Ok(claims.with_label_elsewhere())
}

/// A field that shows the request to be meant for such a server, or to stand for another method.
pub(super) fn any_field(head: Head<'_>) -> Option<&'static str> {
    head.any_field(&[&OVERRIDE_FIELDS[..], &PIECE_FIELDS, &CREATION_FIELDS].concat())
}

pub(super) fn is_creation(head: Head<'_>) -> bool {
    head.any_field(&CREATION_FIELDS).is_some()
}

/// Whether no server would take the request for one that creates an upload.
fn is_patch(head: Head<'_>) -> bool {
    let overrides = || OVERRIDE_FIELDS.into_iter().flat_map(|name| head.lines(name));
    let is_overridden = *head.method == Method::POST && overrides().next().is_some() && !is_creation(head);
    (*head.method == Method::PATCH || is_overridden) && overrides().all(|method| method == b"PATCH")
}
