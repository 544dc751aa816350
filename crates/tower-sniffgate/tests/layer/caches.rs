//! Caches merge a 304, a HEAD and a 206 into what they hold.

use std::convert::Infallible;

use http::{Method, Request};
use tower::{Layer, ServiceExt, service_fn};
use tower_sniffgate::{Action, Active, SniffLayer};

use crate::support::*;

#[test]
fn a_304_cannot_weaken_the_cached_response() {
    for label in ["", "image/png", OCTETS] {
        let origin = labelled(label)
            .status(304)
            .with("content-disposition", "inline; filename=a")
            .with("content-security-policy", "img-src 'none'")
            .with("x-content-type-options", "off")
            .with("cache-control", "max-age=9");
        let sent = origin.sends(&SniffLayer::guard(), b"");
        assert_eq!(
            sent.headers,
            labelled("").with("x-content-type-options", "nosniff").with("cache-control", "max-age=9").headers
        );
        assert_eq!((sent.decision.served_type(), sent.decision.action()), (None, Action::None));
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
        let sent = origin.sends(&SniffLayer::guard().active(active), b"");
        assert_eq!(sent.summary(), expected);
        assert_eq!(sent.get("content-security-policy"), format!("{POLICY}; sandbox"));
    }
}

#[test]
fn a_guess_about_part_of_a_vaguely_labelled_file_does_not_stick() {
    for (origin, body, expected, may_stick) in [
        (labelled(OCTETS).head(), &b""[..], "application/octet-stream attachment sandbox", false),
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
            .sends(&SniffLayer::guard(), body);
        assert_eq!(sent.summary(), expected);
        let controls = [sent.get("cache-control"), sent.get("cdn-cache-control")];
        assert_eq!(
            controls,
            if may_stick { ["max-age=9", "max-age=9"] } else { ["no-store", ""] },
            "{sent:?}"
        );
    }
}

#[tokio::test]
async fn a_guard_that_does_not_revalidate_drops_the_conditions_of_reads() {
    for (layer, method, left) in [
        (SniffLayer::guard().revalidate(false), Method::GET, 1),
        (SniffLayer::guard().revalidate(false), Method::HEAD, 1),
        (SniffLayer::guard().revalidate(false), Method::PUT, 3),
        (SniffLayer::observe().revalidate(false), Method::GET, 3),
        (SniffLayer::guard(), Method::GET, 3),
    ] {
        let service = layer.layer(service_fn(|request: Request<()>| async move {
            assert!(request.headers().contains_key("if-match"));
            Ok::<_, Infallible>(
                labelled("").with("x-count", request.headers().len().to_string()).response(Script::new([])),
            )
        }));
        let request =
            Request::builder().method(&method).header("if-none-match", "a").header("if-modified-since", "b");
        let response = service.oneshot(request.header("if-match", "c").body(()).unwrap()).await.unwrap();
        assert_eq!(response.headers()["x-count"], left.to_string(), "{method}");
    }
}
