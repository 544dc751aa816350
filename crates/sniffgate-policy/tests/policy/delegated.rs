//! Responses that only name a file. The server in front keeps their type and disposition, and drops the rest.

use http::Method;
use sniffgate_engine::{Head, Page, Prefix, format::Format};
use sniffgate_policy::{Active, Profile};

use crate::support::*;

fn naming(label: &str, file: &str) -> Origin {
    labelled(label).with("x-accel-redirect", file).with("content-length", "0")
}

#[test]
fn the_label_and_the_name_choose_the_type_whatever_the_method_status_or_setting() {
    for (label, file, expected) in [
        ("", "/files/a.png?v=1", "image/png"),
        (OCTETS, "/files/a.mp4", "video/mp4"),
        ("image/jpeg", "/files/1", "image/jpeg"),
        ("application/pdf", "/files/a.html", "application/pdf"),
        ("", "/files/1", SAVED),
        ("", "/files/a.html", SAVED),
        ("", "/files/a.svg", SAVED),
        ("text/html", "/files/a.png", SAVED),
        ("application/xhtml+xml", "/files/1", SAVED),
        ("multipart/x-mixed-replace; boundary=a", "/files/1", SAVED),
        ("image/svg+xml", "/files/a.svg", "image/svg+xml attachment sandbox"),
        ("text/plain; charset=utf-8", "/files/a.txt", "text/plain; charset=utf-8 attachment sandbox"),
        ("text/javascript", "/files/a.js", "text/plain attachment sandbox"),
    ] {
        for method in [Method::GET, Method::HEAD, Method::POST] {
            for status in [200, 204, 206, 302, 304, 404] {
                let origin = naming(label, file).answering(method.clone()).status(status);
                for &active in Active::ALL {
                    let sent = origin.sends(&guard().active(active), b"");
                    assert_eq!([&*sent.summary(), &sent.get("cache-control")], [expected, ""], "{origin:?}");
                }
            }
        }
    }
}

#[test]
fn its_own_body_is_no_evidence_and_no_signature_lifts_the_rule() {
    for field in ["x-accel-redirect", "x-sendfile", "x-lighttpd-send-file"] {
        let origin = labelled("text/html").with(field, "/a");
        assert_eq!(origin.sends(&guard(), PNG).summary(), SAVED);
        let signed = origin.asked_with("authorization", "AWS4-HMAC-SHA256 Credential=k");
        assert_eq!(signed.sends(&guard(), b"").summary(), SAVED);
    }
    assert_eq!(naming("", "/a.png").sends(&rewrite(), b"").get("content-type"), "");
}

#[test]
fn no_browser_opens_the_file_as_a_page_by_its_type_and_disposition_alone() {
    let texts =
        ["", "text/plain", UTF8, "text/css", "text/csv", "text/vtt", "application/json", "text/markdown"];
    let streams = ["text/event-stream", "application/ld+json", "text/xml", "text/xsl", "unknown/unknown"];
    for label in Format::ALL.iter().map(|format| format.essence()).chain(texts).chain(streams) {
        let sent = naming(label, "/a").sends(&guard().active(Active::Sandbox), b"");
        let mut head = Head::new().with_path("/a.html");
        for name in ["content-type", "content-disposition"] {
            sent.headers.get(name).into_iter().for_each(|value| head.push(name, value.as_bytes()));
        }
        for body in [HTML, &[HTML, b"\0"].concat(), SVG] {
            for &profile in Profile::ALL {
                let page = Page::open(profile, &head, Prefix::complete(body)).unwrap();
                assert!(!page.runs_script(), "{label} in {profile}");
            }
        }
    }
}
