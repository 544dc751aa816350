//! Requests that have a server make a file from other bytes than those of the body, or put those elsewhere.

use http::Method;
use sniffgate_engine::field;

use crate::{
    header::content_range::ContentRange,
    upload::{
        head::{Head, parse_number, real_codings},
        refusal::{Refusal, RefusalReason},
        rules::Rules,
        store::StoreOrder,
    },
};

/// Refuses a head that has the server keep bytes which no check will see as they are served.
pub(super) fn refuse_unseen(rules: &Rules, head: Head<'_>) -> Result<(), Refusal> {
    let is_unseen = |name: &str| match StoreOrder::of(head.method, name) {
        // Its source was within the size limit, but its type was never checked under this name.
        Some(StoreOrder::Copy) => rules.checks_types(),
        Some(StoreOrder::Manifest | StoreOrder::Concatenate | StoreOrder::Compose | StoreOrder::Unpack) => {
            true
        }
        // It counts only with one of the methods below.
        Some(StoreOrder::Destination) | None => false,
    };
    let method =
        Some(head.method.as_str()).filter(|&it| matches!(it, "COPY" | "MOVE") && rules.checks_types());
    if let Some(order) = head.names().find(|name| is_unseen(name)).as_deref().or(method) {
        let message = format!("The file that {order} asks for cannot be checked. Upload its bytes.");
        return Err(Refusal::new(RefusalReason::Copy, message));
    }
    let mut elsewhere = head.parameters("content-encoding").chain(head.values("x-ms-blob-content-encoding"));
    if rules.checks_types() && elsewhere.any(|value| !real_codings(field::codings(&value)).is_empty()) {
        let message =
            "A coding outside the Content-Encoding field cannot be checked: only some servers read it there.";
        return Err(Refusal::new(RefusalReason::Encoding, message));
    }
    Ok(())
}

/// Whether a range says that more of the file may follow. It refuses a body that goes elsewhere than to the start.
pub(super) fn is_first_range(head: Head<'_>) -> Result<bool, Refusal> {
    if let Some(parameter) = appending_parameter(head) {
        let message = format!(
            r#"A store would add to an earlier file on ?{parameter}. Upload the file whole. For an application, the check needs protocol = "form"."#
        );
        return Err(Refusal::new(RefusalReason::Piece, message));
    }
    let is_appended = head.values("x-amz-write-offset-bytes").any(|offset| parse_number(&offset) != Some(0));
    match (head.headers.contains_key("content-range"), ContentRange::of(head.headers)) {
        (false, _) if !is_appended => Ok(false),
        (true, Some(range)) if !is_appended && range.start == 0 => Ok(range.length != Some(range.end)),
        _ => {
            let message = "A piece that does not start its file cannot be checked. Upload the file whole.";
            Err(Refusal::new(RefusalReason::Piece, message))
        }
    }
}

/// The parameter that has a store add the body, or the pieces that it lists, to bytes that came earlier.
fn appending_parameter(head: Head<'_>) -> Option<&'static str> {
    let says =
        |name, word: &str| head.parameters(name).any(|value| value.eq_ignore_ascii_case(word.as_bytes()));
    let is_past_start = |name| head.parameters(name).any(|offset| parse_number(&offset) != Some(0));
    let is_put = head.method == Method::PUT;
    let orders = [
        ("append", head.has_parameter("append") && is_past_start("position")), // Ceph, Alibaba's OSS
        ("comp", is_put && (says("comp", "appendblock") || says("comp", "blocklist"))), // Azure
        ("op", says("op", "append")),                                          // SeaweedFS's filer
        // The filer's too. But a form on a later page of a list is often posted with this one.
        ("offset", is_put && is_past_start("offset")),
    ];
    orders.into_iter().find_map(|(parameter, is_given)| is_given.then_some(parameter))
}

/// A server keeps the coding that an upload in parts starts with, or none, but only a piece's could be undone here.
pub(super) fn refuse_coded_piece(rules: &Rules, head: Head<'_>) -> Result<(), Refusal> {
    if rules.checks_types() && head.is_coded() {
        let message = "An upload in parts cannot be checked under a Content-Encoding.";
        return Err(Refusal::new(RefusalReason::Encoding, message));
    }
    Ok(())
}
