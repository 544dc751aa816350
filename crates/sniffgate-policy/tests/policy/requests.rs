//! The edits to a request.

use http::{Method, Request};
use sniffgate_policy::PolicyBuilder;

use crate::support::*;

/// The conditions that reach the origin, of a request that has all three.
fn conditions_left(settings: PolicyBuilder, request: http::request::Builder) -> Vec<&'static str> {
    let conditions = ["if-none-match", "if-modified-since", "if-match"];
    let mut request =
        conditions.iter().fold(request, |request, name| request.header(*name, "x")).body(()).unwrap();
    settings.build().prepare(&mut request);
    conditions.into_iter().filter(|name| request.headers().contains_key(*name)).collect()
}

#[test]
fn a_guard_that_does_not_revalidate_drops_the_conditions_of_reads() {
    for (settings, method, left) in [
        (guard().revalidate(false), Method::GET, 1),
        (guard().revalidate(false), Method::HEAD, 1),
        (guard().revalidate(false), Method::PUT, 3),
        (observe().revalidate(false), Method::GET, 3),
        (guard(), Method::GET, 3),
    ] {
        let conditions = conditions_left(settings, Request::builder().method(&method));
        assert_eq!((conditions.len(), conditions.last()), (left, Some(&"if-match")), "{method}");
    }
}

#[test]
fn a_condition_that_the_signature_covers_stays() {
    let signed = |name, value| Request::get("/a").header(name, value);
    let only_the_tag = &["if-none-match", "if-match"][..];
    for (request, left) in [
        (
            signed(
                "authorization",
                "AWS4-HMAC-SHA256 Credential=k, SignedHeaders=host;if-none-match, Signature=1",
            ),
            only_the_tag,
        ),
        (
            signed("authorization", "AWS4-HMAC-SHA256 Credential=k, SignedHeaders=host, Signature=1"),
            &["if-match"],
        ),
        (signed("authorization", "Bearer token"), &["if-match"]),
        (signed("authorization", "SharedKey account:1"), &["if-none-match", "if-modified-since", "if-match"]),
        (signed("signature-input", r#"sig=("@path" "if-none-match")"#), only_the_tag),
        (Request::get("/a?X-Amz-SignedHeaders=host%3Bif-none-match&X-Amz-Signature=1"), only_the_tag),
        (Request::get("/a?x-goog-signedheaders=host;if-modified-since"), &["if-modified-since", "if-match"]),
        (Request::get("/a?X-Amz-SignedHeaders=host&note=if-none-match"), &["if-match"]),
    ] {
        let description = format!("{request:?}");
        assert_eq!(conditions_left(guard().revalidate(false), request), left, "{description}");
    }
}

#[test]
fn a_navigation_loses_its_conditions_and_no_other_request_does() {
    let asking = |name, value| Request::get("/a").header(name, value);
    for destination in ["document", "iframe", "frame", "embed", "object"] {
        assert_eq!(conditions_left(guard(), asking("sec-fetch-dest", destination)), ["if-match"]);
    }
    let page = || asking("sec-fetch-dest", "document");
    for (settings, request, left) in [
        (guard(), asking("sec-fetch-dest", "empty").header("sec-fetch-mode", "navigate"), 1),
        (guard(), asking("upgrade-insecure-requests", "1"), 1),
        (guard(), asking("sec-fetch-dest", "image").header("upgrade-insecure-requests", "1"), 3),
        (guard(), asking("sec-fetch-dest", "empty").header("sec-fetch-mode", "cors"), 3),
        (guard(), page().uri("/a?X-Amz-SignedHeaders=host%3Bif-none-match"), 2),
        (guard(), page().method(Method::POST), 3),
        (observe(), page(), 3),
        (rewrite(), page(), 3),
    ] {
        let description = format!("{request:?}");
        assert_eq!(conditions_left(settings, request).len(), left, "{description}");
    }
}

#[test]
fn a_resumed_download_keeps_what_ties_it_to_one_version() {
    let resumed = labelled("")
        .asked_with("sec-fetch-dest", "document")
        .asked_with("range", "bytes=9-")
        .asked_with("if-range", "\"v1\"")
        .asked_with("if-unmodified-since", "Mon, 01 Jan 2024 00:00:00 GMT");
    assert_eq!(guard().build().request_edits(&resumed.request()), []);
}

#[test]
fn only_a_request_for_a_window_keeps_the_mark_of_a_probe() {
    let marked = || labelled("").asked_with("sniff-probe", "?1");
    for (asked, is_kept) in [
        (marked().asked_with("range", "bytes=0-511"), true),
        (marked(), false),
        (marked().asked_with("range", "bytes=0-"), false),
        (marked().asked_with("range", "bytes=0-8191"), true),
        (marked().asked_with("range", "bytes=0-8192"), false),
        (marked().asked_with("range", "bytes=0-+9"), false),
        (marked().asked_with("range", "bytes=0-511").asked_with("if-range", "\"old\""), false),
    ] {
        let mut request = asked.request();
        guard().build().prepare(&mut request);
        assert_eq!(request.headers().contains_key("sniff-probe"), is_kept, "{asked:?}");
    }
}
