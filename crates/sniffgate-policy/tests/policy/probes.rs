//! What a probe adds to a HEAD, a 206 and a 304, and what happens without it.

use http::Request;
use sniffgate_policy::{Peeker, Policy, RequestInfo};

use crate::support::*;

fn stored(label: &str) -> Origin {
    labelled(label).with("etag", "\"v1\"").with("cache-control", "max-age=9")
}

fn peek_under_if_range(policy: &Policy, origin: &Origin) -> Peeker {
    let request = Request::builder().method(&origin.method).uri(&origin.path).header("if-range", "\"v1\"");
    policy.peek_response(&RequestInfo::of(&request.body(()).unwrap()), origin.status, &origin.headers)
}

/// What the client gets for `first`, which answers a request with `If-Range`. `probe` is the answer to the
/// probe, which must be wanted, or `None` if it fails.
#[track_caller]
fn probed(first: &Origin, probe: Option<(&Origin, &[u8])>) -> Sent {
    let policy = guard().build();
    let mut peeker = peek_under_if_range(&policy, first);
    assert!(peeker.wants_probe(), "{first:?}");
    match probe {
        Some((answer, body)) => {
            policy.peek_probe(&mut peeker, answer.status, &answer.headers);
            peeker.feed(body);
            peeker.end();
        }
        None => peeker.probe_failed(),
    }
    first.decided(&policy, &peeker)
}

#[test]
fn a_head_and_a_range_get_the_type_that_a_get_gives() {
    for (path, label, body) in [
        ("/key", OCTETS, PNG),
        ("/a.jpg", OCTETS, PNG),
        ("/key", "image/blob", JPEG),
        ("/key", "text/plain", "é".as_bytes()),
        ("/a.css", "", TEXT),
        ("/a.png", OCTETS, HTML),
        ("/a.docx", "application/zip", ZIP),
        ("/a.csv", "application/vnd.ms-excel", TEXT),
    ] {
        let whole = stored(label).at(path);
        for excerpt in [whole.clone().head(), whole.clone().range("bytes 1-1/9000")] {
            let sent = probed(&excerpt, Some((&whole, body)));
            assert_eq!(sent.summary(), whole.sends(&guard(), body).summary(), "{excerpt:?}");
            assert_eq!(sent.get("cache-control"), "max-age=9");
        }
    }
}

#[test]
fn a_head_is_probed_even_under_a_good_label_which_stands_if_that_fails() {
    let whole = stored("image/jpeg").at("/a.jpg");
    assert_eq!(probed(&whole.clone().head(), Some((&whole, PNG))).summary(), "image/png");
    let sent = probed(&whole.head(), None);
    assert_eq!([sent.summary(), sent.get("cache-control")], ["image/jpeg", "max-age=9"]);
}

#[test]
fn a_probe_counts_unless_it_is_about_another_version() {
    let (monday, tuesday) = ("Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT");
    let none = || labelled(OCTETS);
    let tagged = |tag| none().with("etag", tag);
    let dated = |date| none().with("last-modified", date);
    for (first, answer, length, counts) in [
        (tagged("W/\"a\""), tagged("\"a\""), 100, true),
        (tagged("\"a\""), tagged("\"b\""), 100, false),
        (tagged("\"a\""), none(), 100, false),
        (dated(monday), dated(monday), 100, true),
        (dated(monday), dated(monday), 101, false),
        (dated(monday), dated(tuesday), 100, false),
        (dated(monday), none(), 100, false),
        (none(), none(), 100, true),
        (none(), none(), 101, false),
    ] {
        let answer = answer.range(&format!("bytes 0-98/{length}"));
        for first in [first.clone().head().with("content-length", "100"), first.range("bytes 9-99/100")] {
            let summary = probed(&first, Some((&answer, PNG))).summary();
            assert_eq!(summary, if counts { "image/png" } else { SAVED }, "{first:?} {answer:?}");
        }
    }
}

#[test]
fn no_probe_is_wanted_that_cannot_change_the_answer() {
    let head = || stored(OCTETS).head();
    for origin in [
        head().status(404),
        head().with("content-length", "0"),
        head().with("content-encoding", "mystery"),
        stored(OCTETS).range("bytes 9-99/100").with("content-encoding", "gzip, br"),
        head().with("x-accel-redirect", "/a"),
        head().asked_with("authorization", "AWS4-HMAC-SHA256 Credential=k"),
        head().asked_with("sec-fetch-dest", "xslt"),
        stored("text/event-stream").head(),
        stored("image/png").head().at("/a?X-Amz-SignedHeaders=host").asked_with("accept", "*/*"),
    ] {
        assert!(!origin.peek(&guard().build()).wants_probe(), "{origin:?}");
    }
    assert_eq!(head().with("content-length", "0").sends(&guard(), b"").summary(), UTF8);

    for (signed, is_made) in [("host", true), ("host%3Brange", false)] {
        let request = Request::get(format!("/a?X-Amz-SignedHeaders={signed}")).header("range", "bytes=9-");
        let request = request.header("authorization", "Bearer orange");
        assert_eq!(guard().build().probe_request(&request.body(()).unwrap()).is_some(), is_made);
    }
}

#[test]
fn a_response_that_lacks_nothing_is_not_probed() {
    let described = stored("text/html")
        .with("content-security-policy", "frame-ancestors 'none'")
        .with("content-disposition", "inline");
    for origin in
        [stored("video/mp4").range("bytes 9-99/100"), stored("image/png").status(304), described.status(304)]
    {
        assert!(!peek_under_if_range(&guard().build(), &origin).wants_probe(), "{origin:?}");
    }
}

#[test]
fn a_range_that_left_out_its_label_is_probed_although_it_starts_the_file() {
    let mut peeker = peek_under_if_range(&guard().build(), &stored("").range("bytes 0-11/12"));
    peeker.feed(TEXT);
    peeker.end();
    assert!(peeker.wants_probe());
}

#[test]
fn after_a_failed_probe_no_cache_may_keep_the_guess() {
    let caching_fields = [
        "cdn-cache-control",
        "cloudflare-cdn-cache-control",
        "akamai-cache-control",
        "surrogate-control",
        "edge-control",
        "x-accel-expires",
        "expires",
    ];
    for label in [OCTETS, "text/plain", "image/blob"] {
        let origin = caching_fields.iter().fold(stored(label), |origin, name| origin.with(name, "9"));
        for excerpt in [origin.clone().head(), origin.range("bytes 9-99/100")] {
            for answer in [None, Some((&stored("").status(403), XML))] {
                let sent = probed(&excerpt, answer);
                assert_eq!(sent.get("cache-control"), "no-store", "{excerpt:?}");
                assert_eq!(caching_fields.map(|name| sent.get(name)).concat(), "");
            }
        }
    }
}

#[test]
fn a_range_that_left_out_its_label_takes_the_probes() {
    let abridged = stored("").range("bytes 9-99/100");
    let whole = stored("text/css").with("content-disposition", "inline; filename=a");
    let sent = probed(&abridged, Some((&whole, TEXT)));
    assert_eq!([sent.summary(), sent.get("cache-control")], ["text/css", "max-age=9"]);
    assert_eq!(sent.get("content-disposition"), "inline; filename=\"a\"");

    assert_eq!(probed(&abridged, Some((&stored("text/html"), TEXT))).summary(), saved("text/html"));
    assert_eq!(probed(&abridged, None).get("cache-control"), "no-store");
}

#[test]
fn a_304_with_an_active_label_keeps_the_origins_policy_and_the_files_name() {
    let described = |origin: Origin| {
        origin
            .with("content-security-policy", "frame-ancestors 'none'")
            .with("content-disposition", "inline; filename=a.svg")
    };
    let bare = stored("image/svg+xml").status(304);
    let whole = described(stored("image/svg+xml"));
    let unnamed = bare.clone().with("content-security-policy", "frame-ancestors 'none'");
    for sent in [
        described(bare.clone()).sends(&guard(), b""),
        probed(&unnamed, Some((&whole, SVG))),
        probed(&bare, Some((&whole, SVG))),
    ] {
        assert_eq!(
            sent.get("content-security-policy"),
            format!("frame-ancestors 'none' | {POLICY}; sandbox")
        );
        assert_eq!(
            [sent.get("content-disposition"), sent.get("content-type")],
            ["attachment; filename=\"a.svg\"", ""]
        );
    }
    assert_eq!(probed(&bare, None).summary(), "attachment sandbox");
}
