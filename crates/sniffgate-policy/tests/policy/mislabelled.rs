//! What an audit is told of a label: whether it is false, and what the file is instead.

use sniffgate_engine::Prefix;

use crate::support::*;

const PROGRAM: &[u8] = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0";
const LATIN_1: &[u8] = b"caf\xe9 noir";

/// Each row is a path, a label, a body and its true type, or "" if the label is not wrong.
#[track_caller]
fn assert_true_types(rows: &[(&str, &str, &[u8], &str)]) {
    for &(path, label, body, expected) in rows {
        let decision = labelled(label).at(path).sends(&guard(), body).decision;
        let found = decision.mislabelled_as(Prefix::complete(body)).unwrap();
        assert_eq!(found.unwrap_or_default(), expected, "{path} labelled {label:?}");
    }
}

#[test]
fn a_format_contradicts_a_label_that_does_not_fit_it() {
    assert_true_types(&[
        ("/a", "image/png", PNG, ""),
        ("/a", "image/jpg", JPEG, ""),
        ("/a", "image/gif", PNG, "image/png"),
        ("/a", "image/png", ZIP, "application/zip"),
    ]);
}

#[test]
fn the_label_of_a_container_is_wrong_only_for_a_narrower_format() {
    const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
    assert_true_types(&[
        ("/a.docx", "application/zip", ZIP, DOCX),
        ("/a.docx", "application/x-zip-compressed", ZIP, DOCX),
        ("/a.whl", "application/zip", ZIP, ""),
        ("/a.zip", "application/zip", ZIP, ""),
    ]);
}

#[test]
fn a_vague_label_is_wrong_only_if_it_hides_something() {
    assert_true_types(&[
        ("/a", OCTETS, PNG, "image/png"),
        ("/a", OCTETS, SVG, "image/svg+xml"),
        ("/a", OCTETS, HTML, "text/html"),
        ("/photo.jpg", OCTETS, PROGRAM, "application/x-executable"),
        ("/a", OCTETS, PROGRAM, ""),
        ("/photo.jpg", OCTETS, ZIP, ""),
        ("/a", OCTETS, TEXT, ""),
        ("/a", OCTETS, BINARY, ""),
        ("/README.md", OCTETS, HTML, ""),
        ("/README.md", OCTETS, SVG, ""),
    ]);
}

#[test]
fn a_picture_must_have_its_signature_but_a_recording_may_start_with_junk() {
    assert_true_types(&[
        ("/a", "image/png", LATIN_1, "text/plain"),
        ("/a", "image/png", BINARY, OCTETS),
        ("/a", "image/png", PLAYLIST, "application/vnd.apple.mpegurl"),
        ("/a", "image/png", HTML, "text/html"),
        ("/a.txt", "image/png", HTML, "text/html"),
        ("/a", "image/png", b"", ""),
        ("/a", "audio/mpeg", TEXT, "text/plain"),
        ("/a", "audio/mpeg", SVG, "image/svg+xml"),
        ("/a", "audio/mpeg", LATIN_1, ""),
        ("/a", "audio/mpeg", BINARY, ""),
        ("/a", "audio/mpeg", PLAYLIST, ""),
        ("/a", "application/zip", TEXT, ""),
    ]);
}

#[test]
fn a_label_for_text_is_wrong_only_as_plain_text_on_binary_data() {
    assert_true_types(&[
        ("/a", "text/plain", BINARY, OCTETS),
        ("/a", "text/plain", HTML, ""),
        ("/a", "image/svg+xml", XML, ""),
        ("/a", "application/vnd.apple.mpegurl", TEXT, ""),
    ]);
}

#[test]
fn a_label_is_not_called_wrong_without_evidence() {
    let decision = labelled("image/png").head().sends(&guard(), b"").decision;
    assert_eq!(decision.mislabelled_as(Prefix::partial(b"")), Ok(None));
}
