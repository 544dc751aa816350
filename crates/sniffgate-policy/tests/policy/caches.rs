//! Caches merge a 304, a HEAD and a 206 into what they hold.

use http::Method;
use sniffgate_policy::{Action, Active};

use crate::support::*;

#[test]
fn a_304_cannot_weaken_the_cached_response() {
    for (label, vary) in [("", true), ("image/png", false), (OCTETS, true)] {
        let origin = labelled(label)
            .status(304)
            .with("content-disposition", "inline; filename=a")
            .with("content-security-policy", "img-src 'none'")
            .with("x-content-type-options", "off")
            .with("cache-control", "max-age=9");
        let sent = origin.sends(&guard(), b"");
        let left = labelled("").with("x-content-type-options", "nosniff").with("cache-control", "max-age=9");
        assert_eq!(sent.headers, if vary { left.with("vary", "Sec-Fetch-Dest") } else { left }.headers);
        assert_eq!((sent.decision.served_type(), sent.decision.action()), (None, Action::None));
    }
}

#[test]
fn a_304_that_lacks_the_origins_vary_keeps_users_apart() {
    for (name, value) in [("cookie", "user=1"), ("authorization", "Bearer 1")] {
        for (origin, vary) in [
            (labelled("").status(304), "Authorization, Cookie, Sec-Fetch-Dest"),
            (labelled("text/html").status(304), "Authorization, Cookie, Sec-Fetch-Dest"),
            (labelled("").status(304).with("vary", "Origin"), "Origin, Sec-Fetch-Dest"),
            (labelled("image/png").status(304), ""),
            (labelled("text/html"), "Sec-Fetch-Dest"),
        ] {
            let origin = origin.asked_with(name, value);
            assert_eq!(origin.sends(&guard(), HTML).get("vary"), vary, "{origin:?}");
        }
    }
}

#[test]
fn a_304_with_an_active_label_gains_the_active_treatment() {
    for (active, label, expected) in [
        (Active::Download, "text/html", "attachment sandbox"),
        (Active::Sandbox, "text/html", "sandbox"),
        (Active::Text, "text/html", "sandbox"),
        (Active::Text, "image/svg+xml", "attachment sandbox"),
    ] {
        let origin = labelled(label).status(304).with("content-security-policy", "img-src *");
        let sent = origin.sends(&guard().active(active), b"");
        assert_eq!(sent.summary(), expected);
        let own = if sent.decision.is_attachment() { &format!("{POLICY}; sandbox") } else { PAGE_POLICY };
        assert_eq!(sent.get("content-security-policy"), format!("img-src * | {own}"));
    }
}

#[test]
fn a_guess_about_part_of_a_vaguely_labelled_file_does_not_stick() {
    for (origin, body, expected, may_stick) in [
        (labelled(OCTETS).head(), &b""[..], "application/octet-stream attachment sandbox", false),
        (labelled("application/force-download").head(), b"", SAVED, false),
        (labelled("").range("bytes 9-99/100"), JPEG, "application/octet-stream attachment sandbox", false),
        (
            labelled("").range("bytes 0-1/902"),
            &MP4[..2],
            "application/octet-stream attachment sandbox",
            false,
        ),
        (labelled(OCTETS).range("bytes 0-901/9000"), MP4, "video/mp4", true),
        (labelled("image/png").head(), b"", "image/png", true),
        (labelled("video/mp4").range("bytes 0-1/902"), &MP4[..2], "video/mp4", true),
        (labelled("video/mp4").range("bytes 4096-4159/90000"), JPEG, "video/mp4", true),
        (labelled("text/html").range("bytes 9-99/100"), PNG, "text/html attachment sandbox", true),
        (
            labelled("").with("content-encoding", "mystery"),
            PNG,
            "application/octet-stream attachment sandbox",
            true,
        ),
    ] {
        let sent = origin
            .with("cache-control", "max-age=9")
            .with("cdn-cache-control", "max-age=9")
            .sends(&guard(), body);
        assert_eq!(sent.summary(), expected);
        let controls = [sent.get("cache-control"), sent.get("cdn-cache-control")];
        assert_eq!(
            controls,
            if may_stick { ["max-age=9", "max-age=9"] } else { ["no-store", ""] },
            "{sent:?}"
        );
    }
}

#[test]
fn an_empty_reply_gains_no_type_and_is_no_repair() {
    let put = |label| labelled(label).at("/photo.png").answering(Method::PUT);
    for (origin, expected) in [
        (put(""), "sandbox"),
        (put("").with("content-length", "0").with("content-encoding", "gzip"), "sandbox"),
        (put("").status(412), "sandbox"),
        (labelled("").answering(Method::OPTIONS), "sandbox"),
        (labelled("").status(204), "sandbox"),
        (labelled("").status(205).head(), "sandbox"),
        (put("application/xml"), "application/xml sandbox"),
        (put("binary/octet-stream"), "binary/octet-stream sandbox"),
        (put("text/html; charset=utf-8").status(204), "text/html; charset=utf-8 sandbox"),
        (put("text/javascript").with("content-length", "0"), "sandbox"),
    ] {
        let sent = origin.sends(&guard(), b"");
        assert_eq!((&*sent.summary(), sent.decision.action()), (expected, Action::None), "{origin:?}");
        assert_eq!([sent.get("x-content-type-options"), sent.get("cache-control")], ["nosniff", ""]);
    }
    let reply = put("text/javascript").with("x-content-type-options", "nosniff");
    assert_eq!(reply.sends_pieces(&guard(), [&b""[..]]).summary(), "sandbox");
    assert_eq!(put("").sends(&guard(), HTML).summary(), "application/octet-stream attachment sandbox");
    assert_eq!(labelled("").sends(&guard(), b"").decision.served_type(), Some("text/plain"));
}
