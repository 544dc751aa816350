//! What a decision tells the code around the policy, and when a second policy leaves it standing.

use std::time::Duration;

use http::{HeaderMap, Method};
use sniffgate_policy::{Active, PolicyBuilder};

use crate::support::*;

#[test]
fn the_edits_do_what_apply_does() {
    let origin = labelled("text/html").with("refresh", "0").with("content-security-policy", "img-src *");
    let sent = origin.sends(&guard(), HTML);
    let mut edited = origin.headers.clone();
    sent.decision.edits().into_iter().for_each(|edit| edit.apply(&mut edited));
    assert_eq!(edited, sent.headers);
}

#[test]
fn a_decision_gives_its_reason_and_the_time_that_its_caller_waited() {
    let decision = labelled("").sends(&guard(), TEXT).decision;
    assert_eq!(decision.reason(), Some("the label is vague, and the bytes are text"));
    assert_eq!(decision.waited(), Duration::ZERO);
    assert_eq!(decision.with_waited(Duration::from_secs(1)).waited(), Duration::from_secs(1));
    assert_eq!(labelled("").sends(&observe(), TEXT).decision.reason(), None);
}

#[test]
fn a_decision_tells_a_vague_label_and_a_guess_that_must_not_be_cached() {
    for (label, is_vague) in [("", true), ("binary/octet-stream", true), ("image/png", false)] {
        let decision = labelled(label).head().sends(&guard(), b"").decision;
        assert_eq!((decision.has_vague_label(), decision.is_no_store()), (is_vague, is_vague), "{label}");
    }
}

#[test]
fn a_reply_without_a_file_is_an_attachment_only_where_its_file_would_be() {
    let attachment =
        labelled("").answering(Method::PUT).with("content-disposition", "attachment; filename=a");
    for (origin, is_attachment) in [
        (attachment.clone(), true),
        (attachment.status(412), false),
        (labelled("text/html").status(304), true),
        (labelled("image/png").status(304), false),
    ] {
        let sent = origin.sends(&guard(), b"");
        assert_eq!(sent.decision.is_attachment(), is_attachment, "{origin:?}");
        assert_eq!(sent.get("content-disposition").starts_with("attachment"), is_attachment, "{origin:?}");
    }
}

/// `headers` with one field set to `value`, or for "" removed.
fn with_field(headers: &HeaderMap, name: &'static str, value: &str) -> HeaderMap {
    let mut headers = headers.clone();
    headers.remove(name);
    if !value.is_empty() {
        headers.insert(name, value.parse().unwrap());
    }
    headers
}

#[test]
fn a_second_guard_acts_if_any_field_of_the_first_was_undone() {
    let second = guard().build();
    let Sent { headers, decision } = labelled("text/html; charset=utf-8").sends(&guard(), HTML);
    assert!(decision.is_applied_to(&headers) && second.defers_to(&decision, &headers));
    for (name, value) in [
        ("content-type", "text/xml"),
        ("content-type", "text/htmlx"),
        ("content-type", "text/html; a=b, text/xml"),
        ("content-security-policy", POLICY),
        ("x-content-type-options", ""),
        ("refresh", "0"),
        ("service-worker-allowed", "/"),
    ] {
        let undone = with_field(&headers, name, value);
        assert!(!decision.is_applied_to(&undone) && !second.defers_to(&decision, &undone), "{name}: {value}");
    }
    assert!(!second.defers_to(&decision, &with_field(&headers, "content-disposition", "inline")));
}

#[test]
fn a_second_guard_acts_if_a_304_has_gained_fields_that_a_cache_would_merge() {
    let Sent { headers, decision } = labelled("image/png").status(304).sends(&guard(), b"");
    assert!(decision.is_applied_to(&headers));
    for (name, value) in [("content-type", "text/html"), ("content-security-policy", "img-src *")] {
        assert!(!decision.is_applied_to(&with_field(&headers, name, value)), "{name}");
    }
}

#[test]
fn a_policy_defers_to_a_guard_that_is_at_least_as_strict() {
    let defers = |outer: PolicyBuilder, inner: PolicyBuilder, origin: Origin, body: &[u8]| {
        let sent = origin.sends(&inner, body);
        outer.build().defers_to(&sent.decision, &sent.headers)
    };
    let sandbox = || guard().active(Active::Sandbox);
    let page = || labelled("text/html");
    assert!(defers(sandbox(), guard(), page(), HTML));
    assert!(defers(sandbox(), sandbox(), page(), HTML));
    assert!(defers(guard(), guard(), labelled(OCTETS), PNG));
    assert!(defers(observe(), sandbox(), page(), HTML));

    assert!(!defers(guard(), sandbox(), page(), HTML));
    assert!(!defers(guard(), sandbox(), page().status(304), b""));
    assert!(!defers(guard().security_policy("default-src 'none'").unwrap(), guard(), page(), HTML));
    assert!(!defers(observe(), observe(), page(), HTML));
}
