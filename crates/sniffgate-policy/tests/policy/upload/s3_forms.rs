//! Forms for an object store, whose fields give the object its key, label and coding.

use sniffgate_policy::{Protocol, UploadPolicy};

use super::{allowing, bodies::*, message, outcome, pictures, size_alone, store};
use crate::support::*;

fn post_form(policy: &UploadPolicy, parts: &[Part]) -> String {
    outcome(policy, &format!("POST /b\ncontent-type: {FORM_LABEL}"), &form(parts))
}

#[test]
fn a_form_gives_its_object_a_key_a_label_and_a_coding() {
    let object = |name, content| file("file", name, "image/png", content);
    let (key, label) = (|key| field("key", key), |label| field("content-TYPE", label));
    #[rustfmt::skip]
    let cases = [
        (vec![key("in/${filename}"), label("image/png"), field("policy", "e30="), object("a.png", PNG)], "image/png"),
        (vec![key("a.html"), label("image/png"), object("a.png", PNG)], "image/png"),
        (vec![key("a"), field("FILE", HTML)], "415 type"),
        (vec![key("a"), file("file", "", OCTETS, b"")], "415 type"),
        (vec![key("a"), label("text/html"), object("a", PNG)], "415 label"),
        (vec![key("a"), label("image/png\r\ntext/html"), object("a", PNG)], "415 label"),
        (vec![key("a"), label("text/${filename}"), object("dir/html", PNG)], "415 label"),
        (vec![key("a"), label("text/${filename}"), object("ht\\ml", PNG)], "415 label"),
        (vec![field("key", "a".repeat(1024)), object("a", PNG)], "image/png"),
        (vec![key("a.html"), object("a.png", PNG)], "415 label"),
        (vec![key("a.html"), label(""), object("a.png", PNG)], "415 label"),
        (vec![key("a.${filename}"), object("dir/svg", PNG)], "415 label"),
        (vec![key("a.${filename}"), object("ht\\ml", PNG)], "415 label"),
        (vec![key("a.${filename}${filename}"), object("a", PNG)], "400 malformed"),
        (vec![key("a.html"), field("Content-Type ", "image/png"), object("a", PNG)], "400 malformed"),
        (vec![key("a.html"), key("a.png"), object("a", PNG)], "400 malformed"),
        (vec![key("a"), field("Content-Type", " ".repeat(1024) + "text/html"), object("a", PNG)], "400 malformed"),
        (vec![key("a"), field("Content-Encoding", "base64"), object("a", PNG)], "image/png"),
        (vec![key("a"), field("x-minio-fanout-list", "{}"), object("a", PNG)], "415 copy"),
    ];
    // `http` is a default too, so it must be safe before a store.
    for policy in [store(), store().protocol(Protocol::Http)] {
        for (parts, expected) in &cases {
            let found = outcome(&policy, &format!("POST /b\ncontent-type: {FORM_LABEL}"), &form(parts));
            assert_eq!(found, *expected, "{}", form(parts).escape_ascii());
        }
    }
    let coded = encode("gzip", PNG);
    for (policy, content, expected) in [
        (store(), &coded[..], "image/png"),
        (store(), PNG, "415 encoding"),
        (pictures(), &coded, "415 protocol"),
    ] {
        let body = form(&[key("a"), field("Content-Encoding", "gzip"), object("a", content)]);
        assert_eq!(outcome(&policy, &format!("POST /b\ncontent-type: {FORM_LABEL}"), &body), expected);
    }
}

#[test]
fn a_part_with_a_file_name_is_no_label_field() {
    let texts = allowing(&["text/plain"]).protocol(Protocol::S3);
    let (key, object) = (field("key", "a.html"), file("file", "a.txt", "", TEXT));
    let posted = |label| post_form(&texts, &[key.clone(), label, object.clone()]);
    assert_eq!(posted(field("Content-Type", "text/plain")), "text/plain");
    let named = file("Content-Type", "b.txt", "text/plain", b"text/plain");
    assert_eq!(posted(named.clone()), "400 malformed");
    let head = format!("POST /b\ncontent-type: {FORM_LABEL}");
    assert!(message(&texts, &head, &form(&[key, named, object])).contains("no file name"));
}

#[test]
fn swift_takes_the_label_and_coding_of_every_file_from_a_forms_fields() {
    let (swift, picture) = (field("max_file_count", "1"), file("file1", "a.png", "image/png", PNG));
    for (fields, expected) in [
        (vec![field("content-type", "image/png")], "image/png"),
        (vec![field("content-type", "text/html")], "415 label"),
        (vec![field("Content-Type", "text/html--\r\n")], "415 label"),
        (vec![field("content-type", "text/html"), field("content-type ", "image/png")], "400 malformed"),
        (vec![field("content-encoding", "br")], "415 encoding"),
    ] {
        let of_application = [&fields[..], std::slice::from_ref(&picture)].concat();
        let of_swift = [&fields[..], &[swift.clone(), picture.clone()]].concat();
        for policy in [store(), pictures()] {
            assert_eq!(post_form(&policy, &of_swift), expected, "{}", form(&fields).escape_ascii());
            assert_eq!(post_form(&policy, &of_application), "image/png");
        }
        assert_eq!(post_form(&size_alone(), &of_swift), "image/png");
    }
}

#[test]
fn what_follows_a_file_passes_if_it_changes_nothing_that_is_checked() {
    let (key, picture) = (|| field("key", "a"), || file("file", "a.png", "image/png", PNG));
    assert_eq!(post_form(&store(), &[picture(), file("file", "", OCTETS, b"")]), "image/png");
    assert_eq!(post_form(&size_alone(), &[picture(), key()]), "image/png");
    assert_eq!(post_form(&size_alone(), &[key(), field("file", PNG), field("file", PNG)]), "415 protocol");
}

#[test]
fn what_follows_the_object_in_a_form_cannot_change_it() {
    let (key, object) = (|| field("key", "a"), || file("file", "a.png", "image/png", PNG));
    let label = |label| field("Content-Type", label);
    #[rustfmt::skip]
    let cases = [
        (vec![key(), object(), label("image/png"), field("submit", "Upload")], "image/png"),
        (vec![key(), label("image/png"), object(), object()], "image/png image/png"),
        (vec![key(), object(), label("text/html")], "415 label"),
        (vec![key(), label("image/png"), object(), label("image/png")], "415 protocol"),
        (vec![object(), field("key", "a.html")], "415 protocol"),
        (vec![key(), object(), field("Content-Encoding", "gzip")], "415 protocol"),
        (vec![key(), field("file", PNG), field("file", PNG)], "415 protocol"),
        // SeaweedFS needs no key.
        (vec![object(), field("file", PNG)], "415 protocol"),
        (vec![label("text/html"), object()], "415 label"),
        (vec![field("Content-Encoding", "br"), object()], "415 encoding"),
        (vec![key(), field("file", PNG), file("file", "", OCTETS, PNG)], "415 protocol"),
        (vec![key(), field("file", PNG), (field("file", "").0 + "; filename*=gbk''a", PNG.into())], "415 protocol"),
    ];
    for (parts, expected) in cases {
        assert_eq!(post_form(&store(), &parts), expected, "{}", form(&parts).escape_ascii());
        // Under `http` it takes a signature to show that the form is for a store.
        assert!(post_form(&pictures(), &parts).starts_with("image/png"));
        for signer in ["X-Amz-Credential", "AWSAccessKeyId"] {
            assert_eq!(post_form(&pictures(), &[&parts[..], &[field(signer, "a")]].concat()), expected);
        }
    }
}
