//! Web applications: `http` for an endpoint that takes a form or a raw body, and `form` for one that takes only forms.

use http::Method;

use super::{Reading, needs_protocol, read_with, s3, tus, unseen};
use crate::upload::{
    head::{Head, parse_number},
    reader::{File, FileCheck, Form, Framing, NoFileIf, Raw, Store},
    refusal::{Refusal, RefusalReason},
    rules::Rules,
};

pub(super) fn read_application(rules: &Rules, head: Head<'_>) -> Reading {
    if head.mentions_multipart() && !head.is_bodiless() {
        read_with(Form::new(rules, head, Store::No)?)
    } else {
        Ok(None)
    }
}

pub(super) fn read_endpoint(rules: &Rules, head: Head<'_>) -> Reading {
    unseen::refuse_unseen(rules, head)?;
    let starts_upload_in_parts = tus::is_creation(head) || head.has_parameter("uploads");
    if starts_upload_in_parts {
        rules.files().check_claims(&s3::claims(head)?)?;
    }
    let is_piece = starts_upload_in_parts || s3::is_part(head) || head.headers.contains_key("upload-offset");
    if is_piece {
        unseen::refuse_coded_piece(rules, head)?;
    }
    if head.is_bodiless() && head.method != Method::PUT {
        return Ok(None);
    }

    if head.lines("upload-offset").any(|offset| parse_number(offset) != Some(0)) {
        return Err(needs_protocol("A later piece of an upload", r#""tus""#));
    } else if s3::is_part(head)
        && head.parameters("partNumber").any(|number| parse_number(&number) != Some(1))
    {
        return Err(needs_protocol("A later part of an upload", r#""s3" and in_parts = true"#));
    }
    let may_go_on = unseen::is_first_range(head)? || is_piece;
    if head.mentions_multipart() && !head.is_bodiless() {
        return read_with(Form::new(rules, head, Store::Perhaps)?);
    } else if head.is_coded() && rules.max_size.is_some() {
        // formidable, for one, undoes the coding before it stores the file.
        let message = "The size of a file under a Content-Encoding cannot be checked. Send it uncompressed.";
        return Err(Refusal::new(RefusalReason::Encoding, message));
    }

    let mut claims = head.claims()?.keeping(head.label());
    if head.method == Method::PUT {
        claims.add_file_name(&head.path());
    } else if claims.labels().next().is_none() {
        // It may as well name the program that takes the file, as `/import.json` does.
        claims.add_name(&head.path());
    }
    let codings = head.codings();
    let no_file_if = if head.method == Method::PUT { NoFileIf::Never } else { NoFileIf::Empty };
    let file =
        FileCheck::new(rules, rules.files(), File { claims, codings, may_go_on, no_file_if, part: None })?;
    let framing = if s3::framing(head) == Framing::None { Framing::None } else { Framing::Ignored };
    read_with(Raw::new(rules, head, file, framing)?)
}
