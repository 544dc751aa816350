//! The vectors of web-platform-tests, read in place.

use std::{fs, path::Path};

use serde_json::Value;
use sniffgate_engine::MimeType;

use crate::{mime_types::groups, *};

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn parsing_and_serializing() {
    for case in [cases("mime-types.json", 74), cases("generated-mime-types.json", 881)].concat() {
        let input = bytes(&case["input"]);
        let parsed = MimeType::parse(&input).ok();
        assert_eq!(parsed.map(|parsed| parsed.to_string()).as_deref(), case["output"].as_str(), "{case}");
        if let Some(minimized) = case["minimizedMIMEType"].as_str() {
            let found = parsed.map(|parsed| parsed.minimize(|essence| essence == HTML));
            assert_eq!(found.unwrap_or_default(), minimized, "{case}");
        }
    }
}

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn minimizing() {
    for case in cases("mime-types-minimized.json", 32) {
        let input = bytes(&case["input"]);
        let minimized = MimeType::parse(&input).unwrap().minimize(|essence| essence == "image/png");
        assert_eq!(case["output"], *minimized, "{case}");
    }
}

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn grouping() {
    for case in cases("mime-groups.json", 146) {
        let input = bytes(&case["input"]);
        // Two cases still use a name that the standard dropped in 2025. They hold for the edition of 2014.
        let parse =
            if input.starts_with(b"application/font-off") { MimeType::parse_2014 } else { MimeType::parse };
        assert_eq!(case["groups"], Value::from(groups(&parse(&input).unwrap())), "{case}");
    }
}

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn extracting_a_type() {
    for case in cases("content-types.json", 20) {
        each_form(&case, |label| {
            let mime_type = label.mime_type().unwrap();
            assert_eq!(case["mimeType"], mime_type.to_string(), "{case}");
            assert_eq!(case["documentContentType"], *mime_type.essence(), "{case}");
        });
    }
}

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn blocking_scripts() {
    for case in cases("script-content-types.json", 18) {
        each_form(&case, |label| {
            assert_eq!(case["executes"], !label.is_blocked(Context::Script), "{case}");
            assert_eq!(label.charset().as_deref(), case["encoding"].as_str().map(str::as_bytes), "{case}");
        });
    }
}

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn determining_nosniff() {
    for case in cases("x-content-type-options.json", 15) {
        let mut head = Head::new();
        for (name, value) in text(&case["input"]).split("\r\n").filter_map(|line| line.split_once(':')) {
            head.push(name, value.as_bytes());
        }
        assert_eq!(case["nosniff"], Label::read(Profile::Whatwg, &head).no_sniff(), "{case}");
    }
}

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn sniffing() {
    for case in [cases("unknown-mime-types.json", 79), cases("scriptable-mime-types.json", 4428)].concat() {
        let mut head = Head::new();
        for field in case["headers"].as_array().unwrap() {
            head.push(text(&field[0]), text(&field[1]).as_bytes());
        }
        let hex = text(&case["payload"]).split_whitespace();
        let body: Vec<_> = hex.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
        let essence = computed_in(Context::Browsing, Profile::Whatwg, &head, &body);
        assert_eq!(case["expected_mime_type"], essence, "{case}");
    }
}

#[test]
#[ignore = "needs outside data: web-platform-tests, in ../shared"]
fn sniffing_media() {
    let files = [
        ("mp3-raw.mp3", "audio/mpeg"),
        ("mp3-with-id3.mp3", "audio/mpeg"),
        ("mp4.mp4", "video/mp4"),
        ("ogg.ogg", "application/ogg"),
        ("wav.wav", "audio/wave"),
        ("webm.webm", "video/webm"),
        ("flac.flac", BINARY),
    ];
    for (name, essence) in files {
        assert_eq!(computed(Profile::Whatwg, &[], read(&format!("media/{name}"))), essence, "{name}");
    }
}

/// Reads a case's `Content-Type` values with `nosniff`, as separate lines and again as one.
fn each_form(case: &Value, check: impl Fn(Label<'_>)) {
    let lines: Vec<_> = case["contentType"].as_array().unwrap().iter().map(text).collect();
    for lines in [&lines[..], &[&lines.join(", ")]] {
        let mut head = head(&["X-Content-Type-Options: nosniff"]);
        lines.iter().for_each(|line| head.push("Content-Type", line.as_bytes()));
        check(Label::read(Profile::Whatwg, &head));
    }
}

fn cases(name: &str, count: usize) -> Vec<Value> {
    let mut cases: Vec<Value> = serde_json::from_slice(&read(name)).unwrap();
    cases.retain(Value::is_object);
    assert_eq!(cases.len(), count, "{name}");
    cases
}

fn read(name: &str) -> Vec<u8> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/cases/wpt").join(name);
    fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The text as Latin-1. To the parser a character beyond that is like DEL: neither a token nor quotable.
fn bytes(value: &Value) -> Vec<u8> {
    text(value).chars().map(|character| u8::try_from(character).unwrap_or(0x7F)).collect()
}
