//! `explain` says so where its input does not do what was probably meant.

use std::fs;

use serde_json::json;

use super::*;
use crate::support::{HTML, Origin, refusal, sample};

#[test]
fn an_added_field_without_effect_is_pointed_out() {
    for (line, note) in [
        ("Content-Typ: text/html", "did you mean Content-Type?"),
        ("X-Content-Type-Option: nosniff", "did you mean X-Content-Type-Options?"),
        ("content_disposition: attachment", "did you mean Content-Disposition?"),
        ("X-Content-Type-Options: no-sniff", "its only value is nosniff"),
        ("Content-Type: html", "finds no type/subtype"),
        ("Content-Range: bytes 5-9/10", "the status is 200"),
        ("Content-Encoding: gz", "names no coding"),
        ("Authorization: secret", "does not bear on the type"),
    ] {
        let text = told(HTML, &["-H", line]);
        assert!(text.contains(note) && !text.contains("secret"), "{text}");
    }
    for line in ["content-type: Text/HTML", "Content-Type:", "X-Content-Type-Options: NoSniff"] {
        assert_eq!(json(HTML, &["-H", line])["notes"], json!([]), "{line}");
    }
    let overruled = ["-H", "Content-Type: text/plain", "-H", "Content-Type: text/html"];
    assert!(told(HTML, &overruled).contains("takes the label text/html from another line"));

    let url = format!("http://{}/", Origin::sending(HTML).address);
    let text = success(sniffgate().args(["explain", &url, "-H", "Cookie: secret"]).output().unwrap());
    assert!(text.contains("never sent") && !text.contains("secret"), "{text}");
}

#[test]
fn a_name_that_would_change_the_answer_gets_the_flags_that_give_scans() {
    let directory = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| {
        let output = sniffgate().current_dir(&directory).args(args).arg("--json").output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    fs::write(directory.path().join("my page.html"), "hello <script>").unwrap();
    fs::write(directory.path().join("red.png"), sample("red.png")).unwrap();

    let note = run(&["explain", "my page.html"])["notes"][0].take();
    assert!(note.as_str().unwrap().ends_with("add -H 'Content-Type: text/html' --path /my%20page.html"));
    let named =
        run(&["explain", "my page.html", "-H", "Content-Type: text/html", "--path", "/my%20page.html"]);
    assert_eq!([&named["guard"], &named["notes"]], [&run(&["scan", "my page.html"])["guard"], &json!([])]);
    assert_eq!(run(&["explain", "red.png"])["notes"], json!([]));
}

#[test]
fn an_address_without_its_scheme_is_told_from_a_missing_file() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("conf.d")).unwrap();
    for (input, is_address) in [
        ("files.example.test/a.png", true),
        ("localhost:8080", true),
        ("127.0.0.1/a", true),
        ("[::1]:80/a", true),
        ("www.example.test", true),
        ("photo.png", false),
        ("../nowhere/photo.png", false),
        ("conf.d/photo.png", false),
    ] {
        let message = refusal(sniffgate().current_dir(&directory).args(["explain", input]));
        assert_eq!(message.contains("put http:// or https://"), is_address, "{message}");
        let scanned = sniffgate().current_dir(&directory).args(["scan", input]).output().unwrap().stdout;
        assert_eq!(String::from_utf8(scanned).unwrap().contains("put http://"), is_address, "{input}");
    }
}

#[test]
fn a_response_that_only_names_a_file_is_explained_as_such() {
    let text = told(b"", &["-H", "Content-Type: text/plain", "-H", "X-Accel-Redirect: /a.txt"]);
    assert!(text.contains("sends text/plain as a sandboxed download") && text.contains("a server in front"));
    assert!(!text.contains("has no effect") && !text.contains("passive list"), "{text}");
}
