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
