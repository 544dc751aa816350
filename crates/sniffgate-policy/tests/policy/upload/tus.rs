//! `protocol = "tus"`.

use sniffgate_policy::{Protocol, UploadPolicy};

use super::{allowing, bodies::FORM_LABEL, outcome, run_pieces};
use crate::support::*;

const TUS: &str = "tus-resumable: 1.0.0\ncontent-type: application/offset+octet-stream";

fn tus(types: &[&str]) -> UploadPolicy {
    allowing(types).protocol(Protocol::Tus)
}

fn first_piece(types: &[&str], bytes: &[u8]) -> String {
    outcome(&tus(types), &format!("PATCH /files/1\n{TUS}\nupload-offset: 0"), bytes)
}

#[test]
fn a_body_that_some_server_could_store_at_offset_0_is_judged() {
    for head in [
        "PATCH /files/1\nupload-offset: 0",
        "PATCH /files/1\nupload-offset: 00",
        "POST /files\nupload-length: 9000",
        "POST /files\nupload-offset: 5\nupload-length: 9000",
        "POST /files/1\nupload-offset: 0\nx-http-method-override: PATCH",
        "POST /files\nupload-offset: 5\nx-http-method-override: PATCH\nupload-length: 9000",
        "POST /files\nupload-offset: 5\nx-http-method-override: PATCH\nupload-defer-length: 1",
        "POST /files\nupload-offset: 5\nx-http-method-override: PATCH\nupload-draft-interop-version: 6",
        "PATCH /files\nupload-offset: 5\nx-http-method-override: post\nupload-length: 9000",
        "GET /files/1\nupload-offset: 0\nx-http-method-override: PATCH",
    ] {
        let head = format!("{head}\n{TUS}");
        assert_eq!(outcome(&tus(&["image/*"]), &head, PNG), "image/png", "{head}");
        assert_eq!(outcome(&tus(&["image/*"]), &head, HTML), "415 type", "{head}");
    }
}

#[test]
fn a_later_piece_passes_unread_unless_it_takes_the_file_over_the_limit() {
    for head in [
        "PATCH /files/1",
        "PATCH /files/1\nupload-length: 5001",
        "POST /files/1\nx-http-method-override: PATCH",
    ] {
        let head = format!("{head}\n{TUS}\nupload-offset: 5000");
        let size = 5000 + HTML.len() as u64;
        assert_eq!(outcome(&tus(&["image/*"]).max_size(size), &head, HTML), "", "{head}");
        assert_eq!(outcome(&tus(&["image/*"]).max_size(size - 1), &head, HTML), "413 size", "{head}");
    }
}

#[test]
fn creating_an_upload_gives_its_label_its_name_and_its_length() {
    for (head, expected) in [
        ("POST /files\nupload-length: 100\nupload-metadata: secret,filetype aW1hZ2UvcG5n", ""),
        ("POST /files\nupload-defer-length: 1", ""),
        ("HEAD /files/1", ""),
        ("DELETE /files/1", ""),
        ("POST /files\nupload-length: 101", "413 size"),
        ("POST /files\nupload-length: +1", "400 malformed"),
        ("POST /files\nupload-metadata: contentType dGV4dC9odG1s", "415 label"),
        ("GET /files\nx-http-method-override: POST\nupload-metadata: filetype dGV4dC9odG1s", "415 label"),
        ("POST /files\nupload-metadata: filename YS5odG1s", "415 label"),
        ("POST /files\nupload-metadata: filetype ?", "400 malformed"),
        ("POST /files\nupload-concat: final;/files/1 /files/2", "415 copy"),
    ] {
        assert_eq!(
            outcome(&tus(&["image/*"]).max_size(100), &format!("{head}\n{TUS}"), b""),
            expected,
            "{head}"
        );
    }
    assert_eq!(outcome(&tus(&["image/*"]), "POST /files\nupload-length: 0", b""), "415 type");
}

#[test]
fn a_piece_has_no_name_so_it_passes_as_any_allowed_type_of_its_family() {
    let docx = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
    for (allowed, bytes, expected) in [
        ("text/csv", TEXT, "text/plain"),
        ("application/*", TEXT, "text/plain"),
        (docx, ZIP, "application/zip"),
        ("model/stl", BINARY, OCTETS),
        ("application/dicom", &[&[0; 128][..], b"DICM", &[0; 600]].concat(), "application/dicom"),
        ("application/gpx+xml", b"<gpx version='1.1'>", "text/xml"),
        ("model/*", BINARY, OCTETS),
        ("application/pdf", &[&b"junk\n%PDF-1.4\n"[..], &[b' '; 600]].concat(), "application/pdf"),
        ("model/*", ZIP, "415 type"),
        ("text/*", BINARY, "415 type"),
        ("text/csv", HTML, "415 type"),
        ("model/stl", b"<gpx version='1.1'>", "415 type"),
        ("image/*", TEXT, "415 type"),
        ("image/*", ZIP, "415 type"),
    ] {
        assert_eq!(first_piece(&[allowed], bytes), expected, "{allowed}");
    }
    let named_as_css = format!("POST /files\n{TUS}\nupload-length: 9000\nupload-metadata: filename YS5jc3M=");
    assert_eq!(outcome(&tus(&["text/csv"]), &named_as_css, TEXT), "415 type");
}

#[test]
fn a_short_first_piece_passes_only_if_it_could_not_begin_a_signature_or_markup() {
    for text in ["hello", "hello world\n", "Good morning", "a,b\n1,2\n", "{\"a\": 1}", "BMW sold more cars"] {
        assert_eq!(first_piece(&["text/plain"], text.as_bytes()), "text/plain", "{text}");
    }
    for start in [
        &b"<"[..],
        b"<ht",
        b" \n",
        b"\xEF\xBB",
        b"\xEF\xBB\xBF",
        b"<!-- a -->",
        b"MZ",
        b"\x7fEL",
        b"%PDF",
        b"PK",
        b"{\\r",
    ] {
        assert_eq!(first_piece(&["text/plain", OCTETS], start), "415 piece", "{}", start.escape_ascii());
    }
    let created_whole = format!("POST /files\n{TUS}\nupload-length: 2");
    assert_eq!(
        run_pieces(&tus(&["text/plain"]), &created_whole, Some(2), &[b"PK"]).verdict,
        Ok(vec!["text/plain"])
    );
}

#[test]
fn no_tus_server_undoes_a_coding_or_reads_a_form() {
    let coded = format!("PATCH /files/1\n{TUS}\nupload-offset: 0\ncontent-encoding: gzip");
    assert_eq!(outcome(&tus(&["image/*"]), &coded, &encode("gzip", PNG)), "415 encoding");
    assert_eq!(
        outcome(&tus(&["image/*"]), &format!("POST /files\ncontent-type: {FORM_LABEL}"), PNG),
        "415 protocol"
    );
}

#[test]
fn only_the_request_that_creates_an_upload_can_vouch_for_markup() {
    let as_text =
        format!("{TUS}\nupload-length: 9000\nupload-metadata: filename YS50eHQ=,filetype dGV4dC9wbGFpbg==");
    assert_eq!(outcome(&tus(&["text/plain"]), &format!("POST /files\n{as_text}"), HTML), "text/plain");
    for head in ["PATCH /files/1", "POST /files/1\nx-http-method-override: PATCH"] {
        assert_eq!(
            outcome(&tus(&["text/plain"]), &format!("{head}\nupload-offset: 0\n{as_text}"), HTML),
            "415 type"
        );
    }
}
