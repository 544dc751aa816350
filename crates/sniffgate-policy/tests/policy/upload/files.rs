//! A body that is one file: its type, its label, its size and its coding.

use sniffgate_policy::{DecoderBudget, RefusalReason, UploadPolicy, Window};

use super::{allowing, message, outcome, pictures, request, run_pieces};
use crate::support::*;

const ELF: &[u8] = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0";
const OLE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0\0\0";
const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

#[test]
fn the_bytes_give_the_type_and_the_name_only_narrows_it() {
    let page_with_pdf = b"<html><script>alert(1)</script>%PDF-1.4\n";
    #[rustfmt::skip]
    let cases: &[(&str, &str, &[u8], &str)] = &[
        ("image/*", "/a", PNG, "image/png"),
        ("image/*", "/a.exe", JPEG, "image/jpeg"),
        ("IMAGE/JPG", "/a", JPEG, "image/jpeg"),
        ("image/png", "/a.png", JPEG, "415 type"),
        ("image/*", "/a.png", HTML, "415 type"),
        ("image/*", "/a.png", ELF, "415 type"),
        ("image/*", "/a.png", BINARY, "415 type"),
        ("image/*", "/a.bmp", b"BMW sold more cars this year", "415 type"),
        ("image/*", "/a.png", b"", "415 type"),
        ("image/*", "/a.svg", SVG, "415 type"),
        ("*/*", "/a.svg", SVG, "415 type"),
        ("*/*", "/a.zip", ZIP, "415 type"),
        ("*/*", "/a", PDF, "application/pdf"),
        ("image/svg+xml", "/a", SVG, "image/svg+xml"),
        ("application/pdf", "/a.pdf", page_with_pdf, "415 type"),
        ("application/pdf", "/a.pdf", b"junk\n%PDF-1.4\n", "application/pdf"),
        (DOCX, "/a%2EDocx?x=y.zip", ZIP, DOCX),
        (DOCX, "/a.zip", ZIP, "415 type"),
        (DOCX, "/a.ipa", ZIP, "415 type"),
        (DOCX, "/a.docx", HTML, "415 type"),
        (DOCX, "/a.doc", OLE, "415 type"),
        ("application/zip", "/a.apk", ZIP, "415 type"),
        ("text/csv", "/a.csv", TEXT, "text/csv"),
        ("text/csv", "/a", TEXT, "415 type"),
        ("text/csv", "/a.csv", ELF, "415 type"),
        ("text/*", "/a.txt", HTML, "415 type"),
        ("text/*", "/a.txt", b"", "text/plain"),
        ("text/plain", "/a.md", b"<p align=center>Hello", "text/markdown"),
        ("text/plain", "/a.css", TEXT, "415 type"),
        ("image/*", "/a.md", TEXT, "415 type"),
        ("text/html", "/a", HTML, "text/html"),
        ("application/xml", "/a", XML, "text/xml"),
        (OCTETS, "/a", BINARY, OCTETS),
        (OCTETS, "/a", ELF, "415 type"),
    ];
    for &(allowed, path, body, expected) in cases {
        let head = format!("PUT {path}\ncontent-type: image/png");
        assert_eq!(outcome(&allowing(&[allowed]), &head, body), expected, "{allowed} {path}");
    }
}

#[test]
fn a_name_can_come_from_a_field() {
    let head = "POST /media\ncontent-disposition: attachment; filename=\"a.csv\"";
    assert_eq!(outcome(&allowing(&["text/csv"]), head, TEXT), "text/csv");
}

#[test]
fn an_office_file_that_does_not_show_its_kind_passes_as_any_of_them() {
    let entry =
        b"PK\x03\x04\x14\0\x06\0\x08\0\0\0!\0\0\0\0\0\0\x04\0\0\0\x08\0\0\x13\0\x08\x02[Content_Types].xml";
    let package = [&entry[..], &[0; 600]].concat();
    assert_eq!(outcome(&allowing(&[DOCX]), "PUT /0f3a", &package), "application/zip");
    assert_eq!(outcome(&allowing(&[DOCX]), "PUT /a.xlsx", &package), "415 type");
}

#[test]
fn an_svg_with_a_long_prolog_needs_its_name_or_a_wider_window() {
    let drawing = [b"<!--", &[b' '; 600][..], b"-->", SVG].concat();
    let drawings = allowing(&["image/svg+xml"]);
    assert_eq!(outcome(&drawings, "PUT /a", &drawing), "415 type");
    assert_eq!(outcome(&drawings, "PUT /a.svg", &drawing), "image/svg+xml");
    assert_eq!(outcome(&drawings.window(Window::MAX), "PUT /a", &drawing), "image/svg+xml");
}

#[test]
fn an_active_label_is_refused_wherever_a_store_takes_it_from() {
    for head in [
        "PUT /a\ncontent-type: text/html",
        "PUT /a\ncontent-type: Text/HTML ;charset=utf-8",
        "PUT /a\ncontent-type: image/png, text/html",
        "PUT /a\ncontent-type: text/html, image/png",
        "PUT /a\ncontent-type: image/png;x=\",text/html",
        "PUT /a\ncontent-type: text/html(comment)",
        "PUT /a\ncontent-type: text/html junk",
        "PUT /a\ncontent-type: image/png\ncontent-type: text/html",
        "PUT /a\ncontent-type: image/svg+xml",
        "PUT /a\ncontent-type: application/rss+xml",
        "PUT /a\ncontent-type: application/x-javascript",
        "PUT /a\ncontent-type: multipart/x-mixed-replace; boundary=a",
        "POST /a\ncontent-type: multipart/mixed; boundary=a",
        "PUT /a\nx-ms-blob-content-type: text/html",
        "PUT /a?Content-Type=text%2Fhtml",
        "PUT /a?x=1&c%6Fntent-type=+text/html",
        "PUT /a?content-type=image/svg+xml",
        "PUT /a?content-type=image/png;x=1,text/html",
        "POST /a\nupload-metadata: filename YS5wbmc=, filetype dGV4dC9odG1s",
    ] {
        assert_eq!(outcome(&pictures(), head, PNG), "415 label", "{head}");
    }
}

#[test]
fn a_careless_or_an_allowed_label_passes() {
    for label in ["image/gif", OCTETS, "text/plain", "nonsense", "multipart/form-data; boundary=a"] {
        assert_eq!(outcome(&pictures(), &format!("PUT /a\ncontent-type: {label}"), PNG), "image/png");
    }
    let scripts = allowing(&["text/plain", "text/javascript"]);
    assert_eq!(outcome(&scripts, "PUT /a.js\ncontent-type: application/javascript", TEXT), "text/plain");
}

#[test]
fn every_body_is_checked_and_a_request_without_one_is_not() {
    for method in ["GET", "POST", "PATCH", "DELETE", "PROPPATCH"] {
        assert_eq!(outcome(&pictures(), &format!("{method} /a"), HTML), "415 type");
        assert_eq!(outcome(&pictures(), &format!("{method} /a"), b""), "");
    }
    assert!(pictures().check(&request("DELETE /a\ncontent-type: text/xml"), Some(0)).unwrap().is_none());
    assert!(UploadPolicy::new().check(&request("PUT /a"), Some(9)).unwrap().is_none());
}

#[test]
fn the_size_limit_works_alone_and_holds_nothing_back() {
    let policy = UploadPolicy::new().max_size(HTML.len() as u64);
    assert_eq!(outcome(&policy, "PUT /a\ncontent-type: text/html", HTML), "text/html");
    assert_eq!(outcome(&policy, "PUT /a\ncontent-encoding: compress", HTML), "");
    assert_eq!(outcome(&policy, "PUT /a\nx-amz-copy-source: /b/c", b""), "text/plain");
    assert_eq!(outcome(&policy, "PUT /a", &[HTML, b"!"].concat()), "413 size");
    assert_eq!(policy.check(&request("PUT /a"), Some(1 << 40)).unwrap_err().reason(), RefusalReason::Size);
    assert!(!policy.check(&request("PUT /a"), None).unwrap().unwrap().wants_bytes());
    assert_eq!(run_pieces(&policy, "PUT /a", None, &[b"a", b"b"]).most_held, 0);
}

#[test]
fn a_coding_is_seen_through_or_refused() {
    for coding in CODINGS {
        let head = format!("PUT /a\ncontent-encoding: {coding}");
        assert_eq!(outcome(&pictures(), &head, &encode(coding, PNG)), "image/png");
        assert_eq!(outcome(&pictures(), &head, &encode(coding, HTML)), "415 type");
    }
    let archives = allowing(&["application/gzip", "image/png"]);
    for content in [HTML, PNG] {
        assert_eq!(
            outcome(&archives, "PUT /a?content-encoding=gzip", &encode("gzip", content)),
            "415 encoding"
        );
    }
    assert_eq!(outcome(&archives, "PUT /a?content-encoding=identity", PNG), "image/png");
    assert_eq!(outcome(&archives, "PUT /a\ncontent-encoding: identity", PNG), "image/png");
    for coding in ["gzip", "compress", "gzip, gzip"] {
        assert_eq!(outcome(&archives, &format!("PUT /a\ncontent-encoding: {coding}"), PNG), "415 encoding");
    }
}

#[test]
fn a_full_decoder_budget_asks_the_client_to_try_again() {
    let coded = encode("gzip", PNG);
    let run =
        run_pieces(&pictures().decoder_memory(0), "PUT /a\ncontent-encoding: gzip", None, &[&coded[..4]]);
    assert_eq!(run.verdict.unwrap_err().status(), 503);
}

#[test]
fn policies_that_share_a_budget_count_their_decoders_together() {
    let shared = DecoderBudget::new();
    let start = || {
        let policy = pictures().decoder_memory(15_000).decoder_budget(shared.clone());
        policy.check(&request("PUT /a\ncontent-encoding: gzip"), None).unwrap().unwrap()
    };
    let (mut first, mut second, coded) = (start(), start(), encode("gzip", PNG));
    assert_eq!(first.feed(&coded[..3]), Ok(()));
    assert_eq!(second.feed(&coded[..3]).unwrap_err().reason(), RefusalReason::Busy);
}

#[test]
fn a_refusal_names_its_cause_and_stands() {
    let policy = allowing(&["image/*", "application/pdf"]).max_size(100);
    let allowed = "Allowed: application/pdf, image/*.";
    assert_eq!(
        message(&policy, "PUT /a", HTML),
        format!("The file is not allowed: HTML (text/html). {allowed}")
    );
    for (body, name) in [
        (ELF, "ELF program"),
        (XML, "XML"),
        (TEXT, "text"),
        (BINARY, "unknown binary data"),
        (b"", "empty file"),
    ] {
        assert!(message(&policy, "PUT /a", body).starts_with(&format!("The file is not allowed: {name} (")));
    }
    assert_eq!(message(&policy, "PUT /a", &[0; 101]), "The upload is larger than the limit of 100 bytes.");

    let mut check = policy.check(&request("PUT /a"), None).unwrap().unwrap();
    let refusal = check.feed(HTML).unwrap_err();
    assert_eq!((check.feed(PNG), check.end(), check.cleared()), (Err(refusal.clone()), Err(refusal), 0));
}

#[test]
fn a_refusal_says_why_a_wildcard_did_not_help() {
    let advice = "Allowed: image/*. A wildcard covers only types that are safe to show.";
    assert!(message(&pictures(), "PUT /a", SVG).ends_with(advice));
    assert!(message(&pictures(), "PUT /a\ncontent-type: image/svg+xml", PNG).ends_with(advice));
    assert!(message(&allowing(&[]), "PUT /a", SVG).ends_with("Allowed: nothing."));
}

#[test]
fn a_refusal_becomes_a_plain_response_that_carries_it() {
    let refusal = pictures().check(&request("PUT /a\ncontent-type: Text/HTML"), None).unwrap_err();
    assert_eq!(refusal.essence(), Some("text/html"));
    let response = refusal.clone().into_response();
    assert_eq!((response.status().as_u16(), response.extensions().get()), (415, Some(&refusal)));
    assert_eq!(response.body(), "The upload's label is not allowed: text/html. Allowed: image/*.\n");
    let fields =
        ["content-type", "x-content-type-options", "cache-control"].map(|name| &response.headers()[name]);
    assert_eq!(fields, [UTF8, "nosniff", "no-store"]);
}

#[test]
fn bytes_after_the_declared_length_are_refused() {
    let run = run_pieces(&pictures(), "PUT /a", Some(PNG.len()), &[PNG, b"", HTML]);
    assert_eq!((run.verdict.unwrap_err().reason(), run.passed), (RefusalReason::Malformed, PNG.len()));
}

#[test]
fn an_entry_that_could_never_match_is_an_error() {
    for entry in
        ["png", ".png", "image/pgn", "imgae/*", "image/p*", "image/png; q=1", "image/png, image/gif", ""]
    {
        let error = UploadPolicy::new().allow([entry]).unwrap_err();
        assert!(error.to_string().starts_with(&format!("{entry:?} cannot be allowed: ")), "{error}");
    }
}

#[test]
fn a_policy_covers_another_if_it_lets_nothing_more_through() {
    let laxer_and_laxer = [
        allowing(&["image/png"]).max_size(10),
        pictures().max_size(10),
        pictures(),
        allowing(&["*/*"]),
        allowing(&["*/*", "image/svg+xml"]),
        allowing(&["*/*", "image/svg+xml"]).in_parts(true),
        UploadPolicy::new(),
    ];
    for (rank, policy) in laxer_and_laxer.iter().enumerate() {
        for (other_rank, other) in laxer_and_laxer.iter().enumerate() {
            assert_eq!(policy.covers(other), rank <= other_rank, "{rank} and {other_rank}");
        }
    }
}
