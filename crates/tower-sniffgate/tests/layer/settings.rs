//! Settings that an application keeps in its own file, and those that only the library has.

use std::{
    io::{Read, Seek},
    sync::Arc,
    time::Duration,
};

use tower_sniffgate::{Active, DefaultCharset, Mode, Policy, Profile, Skipped, SniffLayer};

use crate::support::*;

#[test]
fn a_setting_is_read_by_its_name_as_people_type_it() {
    assert_eq!(" Guard\n".parse(), Ok(Mode::Guard));
    assert_eq!("text".parse(), Ok(Active::Text));
    assert_eq!("x".parse::<Active>().unwrap_err().to_string(), "expected one of: download, sandbox, text");

    let settings = (Mode::Observe, Active::Sandbox, DefaultCharset::Utf8);
    assert_eq!(serde_json::to_string(&settings).unwrap(), r#"["observe","sandbox","utf-8"]"#);
    assert_eq!(serde_json::from_str(r#"["observe", "Sandbox", "UTF-8"]"#).ok(), Some(settings));
}

#[test]
fn a_policy_is_read_from_a_file_and_written_back() {
    let file = serde_json::json!({
        "mode": "rewrite", "profile": "firefox", "window": 1445, "wait": "250ms", "annotate": false,
        "find_format": true, "active": "text", "trust_as_passive": ["text/markdown"],
        "remove_passive": ["application/pdf"], "security_policy": "img-src *", "names": false,
        "default_charset": "none", "revalidate": false, "probe": false,
    });
    let policy: Policy = serde_json::from_value(file.clone()).unwrap();
    assert_eq!((policy.profile(), policy.wait()), (Profile::Firefox, Duration::from_millis(250)));
    assert_eq!(serde_json::to_value(&policy).unwrap(), file);
}

#[test]
fn a_files_removals_apply_after_its_additions_under_any_spelling() {
    let file = "remove_passive = ['a/b', 'image/jpg']\ntrust_as_passive = ['A/B', 'c/d', 'image/jpeg']";
    let written = serde_json::to_value(toml::from_str::<Policy>(file).unwrap()).unwrap();
    assert_eq!(written["trust_as_passive"], serde_json::json!(["c/d"]));
    assert_eq!(written["remove_passive"], serde_json::json!(["image/jpeg"]));
}

#[tokio::test]
async fn what_a_file_leaves_out_is_the_guards_default() {
    let layer = SniffLayer::from(toml::from_str::<Policy>("").unwrap());
    let (sent, _) = labelled("").streams(&layer, Script::new([data(HTML)])).await;
    assert_eq!(sent.headers, labelled("").sends(&guard(), HTML).headers);
}

#[test]
fn a_mistake_in_a_file_is_named() {
    for (file, cause) in [
        ("mode = 'gaurd'", "`gaurd`, expected one of `observe`, `rewrite`, `guard`"),
        ("remove_pasive = []", "unknown field `remove_pasive`"),
        ("profile = 'safari'", "`safari`, expected one of `whatwg`"),
        ("window = 0", "a window is a number of bytes from 1 to 8192"),
        ("wait = '5'", "`5` is not a time with a unit"),
        ("trust_as_passive = ['text/html']", "runs script"),
        ("remove_passive = ['image/pgn']", "remove_passive: \"image/pgn\" is not on the passive list"),
        ("security_policy = ''", "the security policy is empty"),
    ] {
        let message = toml::from_str::<Policy>(file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn the_operators_own_security_policy_keeps_the_sandbox() {
    let layer =
        SniffLayer::guard().security_policy("\n  default-src  *;\n  frame-ancestors 'none';\n").unwrap();
    let own = "default-src *; frame-ancestors 'none'";
    for (origin, sandbox) in [
        (labelled("text/plain"), ""),
        (labelled("text/html"), "; sandbox"),
        (labelled("text/html").status(304), "; sandbox"),
        (labelled("text/plain").status(404), "; sandbox"),
        (labelled("").status(204), "; sandbox"),
    ] {
        let (sent, _) = origin.streams(&layer, Script::new([data(HTML)])).await;
        assert_eq!(sent.get("content-security-policy"), [own, sandbox].concat());
    }
}

#[test]
fn a_security_policy_that_could_undo_the_sandbox_is_refused() {
    for (directives, cause) in [
        ("img-src *;\tSandBox allow-scripts", "may not have `sandbox`"),
        ("img-src *, sandbox allow-scripts", "has a comma"),
        ("\x0Bsandbox allow-scripts", "printable ASCII"),
        ("default-src ‘none’", "printable ASCII"),
        (" ; ", "is empty"),
    ] {
        let message = SniffLayer::guard().security_policy(directives).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn observe_finds_the_format_on_request_and_still_changes_nothing() {
    let finding = SniffLayer::observe().find_format(true);
    for (layer, origin, body, format) in [
        (&finding, labelled(OCTETS), AVIF, Some("image/avif")),
        (&finding, labelled("text/html"), SVG, Some("image/svg+xml")),
        (&finding, labelled(OCTETS), TEXT, None),
        (&finding, labelled("text/event-stream"), PNG, None),
        (&SniffLayer::observe(), labelled(OCTETS), AVIF, None),
    ] {
        let (mut sent, _) = origin.streams(layer, Script::new(body.chunks(5).map(data))).await;
        assert_eq!((sent.decision.format(), sent.decision.skipped()), (format, None), "{origin:?}");
        assert_eq!(sent.get("sniff-status").contains("format="), format.is_some());
        sent.headers.remove("sniff-status");
        sent.headers.remove("sniffed-type");
        assert_eq!(sent.headers, origin.headers);
    }
    let (sent, _) = labelled(OCTETS).head().streams(&finding, Script::new([])).await;
    assert_eq!(sent.decision.skipped(), Some(Skipped::NoBody));
}

#[tokio::test]
async fn the_debug_event_has_every_member_of_the_status() {
    let log = Arc::new(tempfile::tempfile().unwrap());
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_ansi(false);
    let _default = tracing::subscriber::set_default(subscriber.with_writer(log.clone()).finish());
    // With one subscriber, `tracing` lets whichever thread first meets an event decide whether it is enabled.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let (sent, _) = labelled("image/gif").streams(&SniffLayer::guard(), Script::new([data(PNG)])).await;

    let mut event = String::new();
    (&*log).rewind().unwrap();
    (&*log).read_to_string(&mut event).unwrap();
    let status = sent.get("sniff-status");
    assert!(status.contains("profile=") && status.contains("format="));
    for member in status.split(", ").chain(["sniffed=image/png", "served=image/png", "mode=guard"]) {
        assert!(event.replace('"', "").contains(&member.replace('"', "")), "{member} in {event}");
    }
}

#[test]
fn a_policy_can_be_driven_with_this_crates_names_alone() {
    use tower_sniffgate::{Decision, Edit, Mode, Peeker, Policy, PolicyBuilder, RequestInfo};

    let builder: PolicyBuilder = Policy::builder(Mode::Guard);
    let policy = builder.build();
    let request = RequestInfo::new(&http::Method::GET, "/");
    let mut peeker: Peeker = policy.peek_response(&request, http::StatusCode::OK, &<_>::default());
    peeker.feed(PNG);
    let decision: Decision = policy.decide(&peeker);
    assert!(decision.edits().contains(&Edit::Set(http::header::CONTENT_TYPE, "image/png".parse().unwrap())));
}
