//! What each kind of origin makes of a request's head: one reader for the body, or a refusal.
//!
//! `form` and `tus` are always the operator's choice. `http` and `s3` are defaults, which may be wrong, so they also
//! refuse what another kind of server would read differently.

mod unseen;

mod http;

mod s3;

mod tus;

use super::{
    head::Head,
    reader::Reader,
    refusal::{Refusal, RefusalReason},
    rules::{Protocol, Rules},
};

/// `None` lets the body pass unread.
type Reading = Result<Option<Box<dyn Reader>>, Refusal>;

pub(super) fn read(rules: &Rules, head: Head<'_>) -> Reading {
    if head.is_bodiless() && head.method.is_safe() && head.any_field(&tus::OVERRIDE_FIELDS).is_none() {
        return Ok(None);
    }
    match rules.protocol() {
        Protocol::Http => http::read_endpoint(rules, head),
        Protocol::Form => http::read_application(rules, head),
        Protocol::S3 => s3::read(rules, head),
        Protocol::Tus => tus::read(rules, head),
    }
}

fn read_with(reader: impl Reader + 'static) -> Reading {
    Ok(Some(Box::new(reader)))
}

/// The refusal of `what`, which is meant for an origin that speaks one of these `protocols`.
fn needs_protocol(what: &str, protocols: &str) -> Refusal {
    let message =
        format!("{what} is meant for another kind of server. The check needs protocol = {protocols}.");
    Refusal::new(RefusalReason::Protocol, message)
}
