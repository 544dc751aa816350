//! A body that is one file: its type, its label, its size and its coding.

use sniffgate_policy::{DecoderBudget, FileRule, Protocol, RefusalReason, UploadPolicy};

use super::{allowing, bodies::*, message, outcome, pictures, request, run_pieces};
use crate::support::*;

const ELF: &[u8] = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0";

#[test]
fn a_name_can_come_from_a_field_the_query_or_the_path() {
    for head in [
        "POST /media\ncontent-disposition: attachment; filename=\"a.csv\"",
        "POST /media\nx-file-name: a.csv",
        "POST /uploads.json?filename=my+list.CSV",
        "POST /media?name=a%2Ecsv",
        "PUT /a.csv\ncontent-type: application/json",
        "POST /a.csv",
        // The path of a POST may name the program, so the label counts first.
        "POST /import.json\ncontent-type: text/csv",
    ] {
        assert_eq!(outcome(&allowing(&["text/csv"]), head, TEXT), "text/csv", "{head}");
    }
}

#[test]
fn a_found_file_has_the_first_name_that_is_not_empty() {
    let mut check = pictures().check(&request("PUT /c.png?filename=&name=b.png"), None).unwrap().unwrap();
    check.feed(PNG).unwrap();
    assert_eq!(check.found()[0].name(), Some("b.png"));
}

#[test]
fn a_name_that_would_have_any_bytes_served_as_a_page_is_refused() {
    for head in
        ["PUT /a.html", "POST /?filename=a.HTM", "POST /?filename=a.png&name=a.js", "POST /?name=a.html.+"]
    {
        assert_eq!(
            outcome(&pictures(), &format!("{head}\ncontent-type: image/png"), PNG),
            "415 label",
            "{head}"
        );
    }
    for head in ["POST /upload.html", "PUT /upload.ashx"] {
        assert_eq!(outcome(&pictures(), head, PNG), "image/png");
    }
}

#[test]
fn an_endpoint_refuses_what_a_store_or_a_tus_server_would_read_differently() {
    let policy = allowing(&["image/*", "text/plain"]).in_parts(true);
    let framed_page = aws_chunked(HTML, 99, false, "");
    for (head, body, expected) in [
        ("PATCH /a\nupload-offset: 5", PNG, "415 protocol"),
        ("PUT /a?partNumber=2&uploadId=u", PNG, "415 protocol"),
        ("PUT /a\ncontent-range: bytes 5-99/100", PNG, "415 piece"),
        ("PUT /a\nx-amz-write-offset-bytes: 5", PNG, "415 piece"),
        ("PUT /a\nx-amz-copy-source: /b/page", PNG, "415 copy"),
        ("COPY /page\ndestination: /a", b"", "415 copy"),
        ("PUT /a\ncontent-encoding: aws-chunked", &framed_page, "415 protocol"),
        ("POST /a?uploads\ncontent-type: text/html", b"", "415 label"),
        ("POST /files\nupload-metadata: filetype dGV4dC9odG1s", b"", "415 label"),
        ("PUT /a\ncontent-range: bytes 0-2/9", b"<ht", "415 piece"),
        ("PATCH /a\nupload-offset: 0", b"<ht", "415 piece"),
        ("PUT /a?partNumber=1&uploadId=u", b"<ht", "415 piece"),
        ("POST /files\nupload-length: 9", b"<ht", "415 piece"),
        // None of these has a body skipped or unframed.
        ("PUT /a\ncontent-range: bytes 0-2/3", b"<ht", "text/plain"),
        ("PUT /a\ncontent-range: bytes 0-99/200", PNG, "image/png"),
        ("PUT /a\ncontent-encoding: aws-chunked", PNG, "image/png"),
        ("PUT /a?tagging", b"<Tagging></Tagging>", "415 type"),
        ("POST /a?uploadId=u", HTML, "415 type"),
    ] {
        assert_eq!(outcome(&policy, head, body), expected, "{head}");
    }
    assert!(message(&policy, "PATCH /a\nupload-offset: 5", PNG).ends_with(r#"needs protocol = "tus"."#));
}

#[test]
fn an_application_gets_every_body_but_a_form_unread() {
    let policy = pictures().max_size(1).protocol(Protocol::Form);
    for head in [
        "POST /login\ncontent-type: application/x-www-form-urlencoded",
        "PATCH /api/1?uploadId=u&partNumber=2\ncontent-type: application/json\nx-http-method-override: PUT",
        "PUT /page.html\ncontent-type: text/html\ncontent-encoding: compress",
        "DELETE /a",
    ] {
        assert!(policy.check(&request(head), None).unwrap().is_none(), "{head}");
    }
    assert!(policy.check(&request("PUT /a\ncontent-type: multipart/form-data"), Some(0)).unwrap().is_none());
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
        "PUT /a?content-type=multipart/x-mixed-replace",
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
    for label in ["image/gif", OCTETS, "text/plain", "nonsense"] {
        assert_eq!(outcome(&pictures(), &format!("PUT /a\ncontent-type: {label}"), PNG), "image/png");
    }
    let scripts = allowing(&["text/plain", "text/javascript"]);
    assert_eq!(outcome(&scripts, "PUT /a.js\ncontent-type: application/javascript", TEXT), "text/javascript");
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
    assert_eq!(outcome(&policy, "PUT /a\ncontent-encoding: compress", HTML), "415 encoding");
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
    let script = message(&policy, "POST /a.js", TEXT);
    assert!(script.starts_with("The file is not allowed: script ("), "{script}");
    assert_eq!(message(&policy, "PUT /a", &[0; 101]), "The upload is larger than the limit of 100 bytes.");

    let mut check = policy.check(&request("PUT /a"), None).unwrap().unwrap();
    let refusal = check.feed(HTML).unwrap_err();
    assert_eq!((check.feed(PNG), check.end(), check.cleared()), (Err(refusal.clone()), Err(refusal), 0));
    assert_eq!(check.would_refuse(), None);
}

#[test]
fn a_refusal_of_utf_16_without_a_mark_says_how_to_save_it() {
    let table: Vec<u8> = "name,price\r\ntea,3\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let has_hint =
        |head, body: &[u8]| message(&allowing(&["text/csv"]), head, body).contains("byte order mark");
    assert!(has_hint("PUT /a.csv", &table));
    assert!(!has_hint("PUT /a.bin", &table));
    assert!(!has_hint("PUT /a.csv", PNG));
}

#[test]
fn a_refusal_says_why_a_wildcard_did_not_help() {
    let advice = "Allowed: image/*. A wildcard leaves out types that run.";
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
    for entry in [
        "png",
        ".png",
        "image/pgn",
        "application/pfd",
        "imgae/png",
        "imgae/*",
        "picture/large",
        "image/p*",
        "image/png; q=1",
        "image/png, image/gif",
        "",
    ] {
        let error = UploadPolicy::new().allow([entry]).unwrap_err();
        assert!(error.to_string().starts_with(&format!("{entry:?} cannot be allowed: ")), "{error}");
    }
    assert!(UploadPolicy::new().allow(["multipart/related"]).is_ok());
}

#[test]
fn a_policy_covers_another_if_it_lets_nothing_more_through() {
    let laxer_and_laxer = [
        allowing(&["image/png"]).max_size(10),
        pictures().max_size(10),
        pictures(),
        allowing(&["*/*"]),
        allowing(&["*/*", "image/svg+xml"]),
        allowing(&["*/*", "image/svg+xml", "application/wasm"]),
        allowing(&["*/*", "image/svg+xml", "application/wasm"]).in_parts(true),
        UploadPolicy::new(),
    ];
    for (rank, policy) in laxer_and_laxer.iter().enumerate() {
        for (other_rank, other) in laxer_and_laxer.iter().enumerate() {
            assert_eq!(policy.covers(other), rank <= other_rank, "{rank} and {other_rank}");
        }
    }
}

#[test]
fn a_policy_with_another_protocol_a_laxer_field_or_a_dry_run_covers_nothing() {
    let with_cv = |types: &[&str]| pictures().field("cv", FileRule::new().allow(types).unwrap());
    for lax in [pictures().protocol(Protocol::Form), pictures().dry_run(true), with_cv(&["application/pdf"])]
    {
        assert!(!lax.covers(&pictures()) && lax.covers(&lax), "{lax:?}");
    }
    assert!(with_cv(&["image/png"]).covers(&pictures()) && !pictures().covers(&with_cv(&["image/png"])));
}

#[test]
fn a_refusal_is_worded_as_the_client_expects() {
    let answer = |policy: UploadPolicy, accept: &str| {
        let head = format!("POST /\naccept: {accept}\ncontent-type: {FORM_LABEL}");
        let body = form(&[file("a<&\\b", "a", OCTETS, ELF)]);
        let response = run_pieces(&policy, &head, None, &[&body]).verdict.unwrap_err().into_response();
        format!("{} {}", response.headers()["content-type"].to_str().unwrap(), response.body().trim_end())
    };
    let cause = "is not allowed: ELF program (application/x-executable). Allowed: image/*.";
    assert_eq!(answer(pictures(), "*/*"), format!(r#"{UTF8} The file in the field "a<&\\b" {cause}"#));
    let detail = format!(r#""detail":"The file in the field \"a<&\\\\b\" {cause}""#);
    assert_eq!(
        answer(pictures(), "application/json, text/plain, */*"),
        format!(
            r#"application/problem+json {{"title":"Unsupported Media Type","status":415,{detail},"reason":"type"}}"#
        ),
    );
    let error = format!(
        r#"<Code>UploadNotAllowed</Code><Message>The file in the field "a&lt;&amp;\\b" {cause}</Message>"#
    );
    assert_eq!(
        answer(pictures().protocol(Protocol::S3), "application/json"),
        format!(r#"application/xml <?xml version="1.0" encoding="UTF-8"?><Error>{error}</Error>"#),
    );
}

#[test]
fn a_dry_run_holds_nothing_back_and_tells_what_it_would_refuse() {
    let policy = pictures().max_size(1000).dry_run(true);
    for (head, body, expected) in [
        ("PUT /a", PNG, None),
        ("PUT /a", HTML, Some(RefusalReason::Type)),
        ("PUT /a\ncontent-type: text/html", PNG, Some(RefusalReason::Label)),
        ("PUT /a", &[PNG, &[0; 1000]].concat(), Some(RefusalReason::Size)),
    ] {
        let mut check = policy.check(&request(head), None).unwrap().unwrap();
        for (fed, byte) in (1..).zip(body.chunks(1)) {
            assert_eq!((check.wants_bytes(), check.feed(byte), check.cleared()), (false, Ok(()), fed));
        }
        assert_eq!((check.end(), check.would_refuse().map(|refusal| refusal.reason())), (Ok(()), expected));
    }
}
