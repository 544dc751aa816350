//! A file's name counts by its extension alone, however it is spelt, and never yields a type that runs. The
//! exception is a format such as GPX, whose bytes must be XML, and which then downloads in the sandbox.
//!
//! The input is one byte each for the label and the body, and then the name.

#![no_main]

use http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use sniffgate_fuzz::{fields, pick, send};
use sniffgate_policy::{Mode, Policy};

/// None of these is a type that runs, so only the name could lead to one.
static LABELS: [&str; 6] =
    ["binary/octet-stream", "text/plain", "application/zip", "application/vnd.ms-excel", "video/mp2t", "a/b"];

/// How the types end that no name may lead to.
static RUNNING: [&str; 8] =
    ["/html", "/xml", "/xhtml+xml", "/svg+xml", "/xslt+xml", "/xsl", "script", "/wasm"];

static BODIES: [&[u8]; 8] = [
    b"alert(1)",
    b"<html><script>alert(1)</script>",
    b"<?xml version='1.0'?><a/>",
    b"\0asm\x01\0\0\0",
    b"PK\x03\x04",
    b"II*\0\x08\0\0\0",
    b"#EXTM3U\n",
    b"junk %PDF-1.4\n",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [label, body, name @ ..] = input else { return };
    let policy = Policy::new(Mode::Guard);
    let served = |path: &str, disposition: &[u8]| {
        let label = pick(&LABELS, *label).as_bytes();
        let headers = fields([(CONTENT_TYPE, label), (CONTENT_DISPOSITION, disposition)]);
        let body = pick(&BODIES, *body);
        let (decision, sent) = send(&policy, path, 200, &headers, [body]);
        let served = decision.served_type().unwrap().to_owned();
        assert!(!RUNNING.iter().any(|end| served.ends_with(end)), "{served}");
        if served.ends_with("+xml") {
            assert!(body.starts_with(b"<?xml") && decision.is_attachment(), "{served}");
            assert!(sent[CONTENT_SECURITY_POLICY].as_bytes().ends_with(b"; sandbox"), "{served}");
        }
        served
    };

    // As a client or an origin may send it.
    served(&String::from_utf8_lossy(name), b"");
    served("/", &[b"inline; filename=", name].concat());

    let as_path = |name: &[u8]| served(&format!("/{}", percent_encode(name)), b"");
    let expected = as_path(name);
    assert_eq!(as_path(&name.to_ascii_uppercase()), expected);
    assert_eq!(served(&format!("/a.css/{};b=c.json?d.csv", percent_encode(name)), b""), expected);
    if let Some(dot) = name.iter().rposition(|&byte| byte == b'.') {
        assert_eq!(as_path(&[b"a", &name[dot..]].concat()), expected);
        let disposition = format!("inline; filename=a.json; filename*=utf-8''{}", percent_encode(name));
        assert_eq!(served("/a.css", disposition.as_bytes()), expected);
    }
});

fn percent_encode(name: &[u8]) -> String {
    name.iter().map(|byte| format!("%{byte:02x}")).collect()
}
