//! The answers that depend on who asks, and the `Vary` that keeps caches from mixing them up.

use http::Method;
use sniffgate_policy::{Action, Exchange, Step};

use crate::support::*;

const XSLT: &[u8] = b"<xsl:stylesheet xmlns:xsl=\"http://www.w3.org/1999/XSL/Transform\" version=\"1.0\"/>";
const SIGNATURE: &str = "AWS4-HMAC-SHA256 Credential=k, SignedHeaders=host, Signature=1";
const DEST: &str = "Sec-Fetch-Dest";

fn signed(label: &str) -> Origin {
    labelled(label).asked_with("authorization", SIGNATURE)
}

#[test]
fn a_load_of_xslt_is_refused_whatever_the_response() {
    for origin in [
        labelled("text/xsl"),
        labelled("image/png"),
        labelled("").status(304),
        labelled("text/plain").with("x-accel-redirect", "/a.xsl"),
        signed("application/xml"),
    ] {
        let origin = origin.asked_with("sec-fetch-dest", "xslt").with("etag", "\"v1\"");
        for (settings, is_refused) in [(guard(), true), (observe(), false), (rewrite(), false)] {
            let (mut exchange, _) = Exchange::begin(&settings.build(), &mut origin.request());
            exchange.response(origin.status, &origin.headers);
            exchange.time_out();
            assert_eq!(exchange.step() == Step::Refuse, is_refused, "{origin:?}");
            if is_refused {
                let (mut head, ()) = exchange.refusal().into_parts();
                let sent = Sent { headers: head.headers, decision: head.extensions.remove().unwrap() };
                assert_eq!((head.status.as_u16(), sent.decision.action()), (403, Action::Refuse));
                assert_eq!([sent.summary(), sent.get("cache-control")], ["sandbox", "no-store"]);
                assert_eq!([sent.get("etag"), sent.get("x-accel-redirect")], ["", ""]);
            }
        }
    }
}

#[test]
fn whatever_may_open_as_xml_varies_by_its_destination() {
    let wide = |prefix: &[u8], unit: fn(u8) -> Vec<u8>| {
        [prefix, &XSLT.iter().flat_map(|&b| unit(b)).collect::<Vec<_>>()].concat()
    };
    let bodies = [
        XSLT.to_vec(),
        [b"\xEF\xBB\xBF \r\n\t", XSLT].concat(),
        [&[b' '; 600], XSLT].concat(),
        [b"<!--ftypisom\0\0\0\0-->", XSLT].concat(),
        [b"\x1B(B", XSLT].concat(),
        wide(b"\xFF\xFE", |byte| vec![byte, 0]),
        wide(b"", |byte| vec![0, byte]),
        "\u{FEFF}<ш:stylesheet".encode_utf16().flat_map(u16::to_be_bytes).collect(),
        wide(b"", |byte| vec![0, 0, 0, byte]),
    ];
    for label in ["text/xsl", "application/xml", "text/plain", "image/png", "video/mp4", ""] {
        for body in &bodies {
            let sent = labelled(label).sends_pieces(&guard(), body.chunks(1));
            assert_eq!(sent.get("vary"), DEST, "{label}: {}", body.escape_ascii());
        }
    }
}

#[test]
fn a_file_whose_first_bytes_rule_out_xml_does_not_vary() {
    let long_first_box = [b"\0\0\0\x3C", &MP4[4..]].concat();
    for body in [PNG, JPEG, MP4, &long_first_box, PDF, ZIP, TEXT, b"  { }", b"Lorem"] {
        for label in ["", "text/plain", "text/html", "image/png"] {
            let sent = labelled(label).sends_pieces(&guard(), body.chunks(1));
            assert_eq!(sent.get("vary"), "", "{label}: {}", body.escape_ascii());
        }
    }
}

#[test]
fn without_the_files_start_only_an_excerpt_is_believed() {
    let video = || labelled("video/mp4");
    for (origin, body, vary) in [
        (video().range("bytes 9-99/100"), XSLT, ""),
        (video().range("bytes 0-1/100"), &MP4[..2], ""),
        (video().head(), b"", ""),
        (video().status(304), b"", ""),
        (video().range("bytes 0-1/100"), &XSLT[..2], DEST),
        (video().with("content-encoding", "mystery"), XSLT, DEST),
        (labelled("text/event-stream"), XSLT, DEST),
        (labelled("text/plain").head(), b"", DEST),
        (labelled("text/plain").status(304), b"", DEST),
        (labelled("text/html").status(304), b"", DEST),
        (labelled("image/svg+xml").status(304), b"", DEST),
        (labelled("").status(304), b"", DEST),
        (labelled("application/xml").answering(Method::POST), XML, ""),
    ] {
        assert_eq!(origin.sends(&guard(), body).get("vary"), vary, "{origin:?}");
    }
    assert_eq!(labelled("text/xsl").sends(&observe(), XSLT).get("vary"), "");
}

#[test]
fn the_origins_vary_is_kept_on_the_same_line() {
    for (lines, sent) in [
        (&["Origin"][..], "Origin, Sec-Fetch-Dest"),
        (&["Origin", "Accept, Cookie"], "Origin, Accept, Cookie, Sec-Fetch-Dest"),
        (&["sec-fetch-dest", "Origin"], "sec-fetch-dest, Origin"),
        (&["*"], "*"),
        (&[""], DEST),
    ] {
        let origin = lines.iter().fold(labelled(""), |origin, line| origin.with("vary", line));
        assert_eq!(origin.sends(&guard(), XSLT).get("vary"), sent);
        assert_eq!(origin.status(304).sends(&guard(), b"").get("vary"), sent);
    }
    let picture = labelled("image/png").with("vary", "Origin");
    assert_eq!(picture.sends(&guard(), PNG).get("vary"), "Origin");
    // The cached response may be XSLT under that label, and must keep its own field.
    assert_eq!(picture.status(304).sends(&guard(), b"").get("vary"), "");
}

#[test]
fn a_signed_request_gets_the_stored_fields_in_a_sandbox() {
    for (label, body) in [
        ("binary/octet-stream", PNG),
        ("text/html", HTML),
        ("text/plain", TEXT),
        ("Text/Markdown;  variant=GFM", TEXT),
        ("text/javascript", TEXT),
        ("", PNG),
    ] {
        for disposition in [None, Some("INLINE;filename=a b.png; size=3")] {
            let stored = signed(label).with("cache-control", "public, max-age=60").with("expires", "0");
            let stored =
                disposition.into_iter().fold(stored, |it, line| it.with("content-disposition", line));
            for origin in [stored.clone().head(), stored.clone().range("bytes 9-99/100"), stored] {
                let sent = origin.sends(&guard(), body);
                for name in ["content-type", "content-disposition", "cache-control", "expires"] {
                    assert_eq!(sent.headers.get(name), origin.headers.get(name), "{origin:?}");
                }
                assert!(sent.is_sandboxed() && sent.decision.is_no_store());
                assert_eq!(
                    [sent.get("x-content-type-options"), sent.get("vary")],
                    ["nosniff", "Authorization"]
                );
            }
        }
    }
}

#[test]
fn no_cdn_may_keep_the_answer_to_a_signed_request() {
    for status in [200, 304, 404] {
        let origin = signed("text/javascript")
            .status(status)
            .with("cloudflare-cdn-cache-control", "max-age=9")
            .with("cdn-cache-control", "max-age=9")
            .with("x-amz-meta-cache-control", "mine");
        let sent = origin.sends(&guard(), b"");
        for (name, value) in [
            ("cdn-cache-control", "no-store"),
            ("surrogate-control", "no-store"),
            ("x-accel-expires", "0"),
            ("cloudflare-cdn-cache-control", ""),
            ("x-amz-meta-cache-control", "mine"),
            ("vary", "Authorization"),
            // A cache would merge a 304's label into the copy that it holds for browsers.
            ("content-type", if status == 304 { "" } else { "text/javascript" }),
        ] {
            assert_eq!(sent.get(name), value, "{status}");
        }
    }
}

#[test]
fn other_credentials_and_destinations_get_the_usual_answer() {
    let vague = || labelled(OCTETS);
    for origin in [
        vague().asked_with("authorization", "Bearer AWS4-HMAC-SHA256"),
        vague().asked_with("authorization", "Basic YTpi"),
        vague().asked_with("sec-fetch-dest", "image"),
        vague().at("/a?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Signature=1").asked_with("accept", "*/*"),
    ] {
        let sent = origin.sends(&guard(), PNG);
        assert_eq!([sent.summary(), sent.get("vary")], ["image/png", ""], "{origin:?}");
    }
}

#[test]
fn a_second_guard_never_defers_to_the_answer_for_a_tool() {
    let sent = signed("text/javascript").sends(&guard(), TEXT);
    assert!(!guard().build().defers_to(&sent.decision, &sent.headers));
}
