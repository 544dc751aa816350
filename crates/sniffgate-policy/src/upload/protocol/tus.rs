//! A server for resumable uploads, by tus or by the IETF's draft that follows it.
//!
//! Servers differ on a method override: @tus/server 1 honours it, and version 2 ignores it. So a body is a later
//! piece only if it is one under both readings. Any other may be stored at offset 0, and is judged as a file's start.

use http::Method;

use super::{Reading, needs_protocol, unseen, with};
use crate::upload::{
    head::Head,
    reader::{File, FileCheck, Framing, Raw, Unless},
    rules::Rules,
};

pub(super) const OVERRIDE_FIELDS: [&str; 3] =
    ["x-http-method-override", "x-http-method", "x-method-override"];

/// All but the first two have a POST create an upload.
pub(super) const FIELDS: [&str; 8] = [
    "tus-resumable",
    "upload-offset",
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
    rules.files.check_size(total)?;
    let claims = head.claims()?.with_label_elsewhere();

    let file = match head.number("upload-offset")? {
        Some(offset @ 1..) if is_patch(head) => FileCheck::of_later_piece(rules.files.clone(), offset),
        _ => {
            let may_go_on = total.is_none() || total != head.length;
            // An upload of no bytes is complete when it is created.
            let unless = if total == Some(0) { Unless::Never } else { Unless::Empty };
            FileCheck::new(rules, rules.files.clone(), File { claims, may_go_on, unless, ..File::default() })?
        }
    };
    with(Raw::new(rules, head, file, Framing::None)?)
}

pub(super) fn is_creation(head: Head<'_>) -> bool {
    head.any_field(&FIELDS[2..]).is_some()
}

/// Whether no server would take the request for one that creates an upload.
fn is_patch(head: Head<'_>) -> bool {
    let overrides = || OVERRIDE_FIELDS.into_iter().flat_map(|name| head.lines(name));
    let is_overridden = *head.method == Method::POST && overrides().next().is_some() && !is_creation(head);
    (*head.method == Method::PATCH || is_overridden) && overrides().all(|method| method == b"PATCH")
}
