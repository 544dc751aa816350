//! `explain` on the guard: why it chooses as it does, and what it did to a response that has been through it.

use serde_json::json;

use super::*;
use crate::support::{HTML, Origin, Proxy, sample};

fn origin() -> Origin {
    Origin::serving(|request, wire| match request.target() {
        "/page" => wire.reply(200, &["Content-Type: text/html"], HTML),
        "/photo" => wire.reply(200, &["Content-Type: binary/octet-stream"], sample("red.png")),
        "/style.css" => wire.reply(200, &[], "a {}"),
        "/archive" => wire.reply(200, &["Content-Type: application/zip"], sample("hello.zip")),
        _ => wire.reply(200, &[], HTML),
    })
}

fn about(address: impl std::fmt::Display, target: &str, args: &[&str]) -> String {
    success(sniffgate().args(["explain", &format!("http://{address}{target}")]).args(args).output().unwrap())
}

fn json_about(address: impl std::fmt::Display, target: &str) -> Value {
    serde_json::from_str(&about(address, target, &["--json"])).unwrap()
}

#[test]
fn the_witness_and_the_rule_are_named() {
    let origin = origin();
    for (target, witness, words) in [
        ("/page", "label", "a download because it could run script"),
        ("/archive", "label", "not on the passive list"),
        ("/photo", "bytes", "The bytes chose the type: "),
        ("/style.css", "bytes-and-name", "The bytes and the name chose the type: "),
    ] {
        let answer = json_about(origin.address, target);
        let text = about(origin.address, target, &[]);
        assert_eq!([&answer["guard_witness"], &answer["guarded"]], [&json!(witness), &json!(false)]);
        assert!(text.contains(words) && text.contains(answer["guard_reason"].as_str().unwrap()), "{text}");
    }
}

#[test]
fn behind_the_guard_it_tells_what_the_guard_did_to_the_origins_response() {
    let origin = origin();
    let proxy = Proxy::before(&origin, "");
    for target in ["/page", "/photo", "/style.css", "/archive", "/unlabelled"] {
        let direct = json_about(origin.address, target);
        let behind = json_about(proxy.address, target);
        for field in ["guard", "guard_witness", "guard_reason"] {
            assert_eq!(behind[field], direct[field], "{target}");
        }
        assert_eq!(
            [&behind["guarded"], &behind["sniff_status"]["supplied"]],
            [&json!(true), &direct["supplied"]]
        );
    }
    for (target, origins_part) in [("/page", "label was text/html"), ("/unlabelled", "sent no usable label")]
    {
        let text = about(proxy.address, target, &[]);
        assert!(text.contains("is downloaded, because the guard made it an attachment"), "{text}");
        assert!(text.contains("already guarded") && text.contains(origins_part), "{text}");
        assert!(!text.contains("as the origin asks"), "{text}");
    }
}

#[test]
fn a_guard_with_other_settings_is_reported_as_it_is() {
    let origin = origin();
    for (settings, served, action) in [
        ("active = 'sandbox'", "text/html", "sandbox"),
        ("active = 'text'", "text/plain", "text"),
        ("active = 'sandbox'\nannotate = false", "text/html", "sandbox"),
    ] {
        let proxy = Proxy::before(&origin, settings);
        let guard = json!({"content_type": served, "inline": true, "action": action});
        assert_eq!(json_about(proxy.address, "/page")["guard"], guard, "{settings}");
        assert!(about(proxy.address, "/page", &[]).contains("the guard put it in a sandbox"), "{settings}");
    }
}

#[test]
fn an_annotation_alone_does_not_make_a_response_guarded() {
    let origin = origin();
    for (mode, note) in [("observe", "does not guard"), ("rewrite", "rewrote the label")] {
        let proxy = Proxy::before(&origin, &format!("mode = '{mode}'"));
        let text = about(proxy.address, "/unlabelled", &[]);
        assert!(text.contains(note) && text.contains("script in it runs"), "{text}");
    }

    let status = "Sniff-Status: action=sandbox, witness=label";
    let fields =
        ["Content-Type: text/html", "X-Content-Type-Options: nosniff", "Content-Security-Policy: img-src *"];
    let erased = json(response(200, &[&fields[..], &[status]].concat(), HTML), &["--http"]);
    assert_eq!([&erased["guarded"], &erased["runs_script"]], [false, true]);
    assert!(erased["notes"][0].as_str().unwrap().contains("not all there"));
    assert_eq!(json(HTML, &["-H", "Sniff-Status: action=\"download"])["sniff_status"], Value::Null);
}
