//! A form: which parts are files, what is passed on when, and what is not parsed.

use sniffgate_policy::{FileRule, Format, Protocol, UploadPolicy};

use super::{allowing, bodies::*, message, outcome, pictures, request, run_pieces};
use crate::support::*;

fn post() -> String {
    format!("POST /\ncontent-type: {FORM_LABEL}")
}

#[track_caller]
fn posted(parts: &[Part]) -> String {
    outcome(&pictures(), &post(), &form(parts))
}

fn picture() -> Part {
    file("photo", "a.png", "image/png", PNG)
}

fn with_head(head: &str, content: &[u8]) -> Part {
    (head.replace("CD", "Content-Disposition"), content.to_vec())
}

#[test]
fn every_file_is_checked_and_other_fields_are_not() {
    let second = file("photo", "b", OCTETS, JPEG);
    assert_eq!(
        posted(&[field("note", HTML), picture(), field("filename", "x"), second]),
        "image/png image/jpeg"
    );
    assert_eq!(posted(&[picture(), file("other", "b.png", "image/png", HTML)]), "415 type");
    assert_eq!(posted(&[field("note", "no file")]), "");
    assert_eq!(posted(&[]), "");
}

#[test]
fn a_found_file_tells_its_format_and_its_place_in_the_form() {
    let mut check = allowing(&["image/*", "text/plain"]).check(&request(&post()), None).unwrap().unwrap();
    assert!(check.wants_bytes());
    let long_name = "n".repeat(300);
    check
        .feed(&form(&[field("a", "b"), field("c", "d"), picture(), file(&long_name, "a", OCTETS, TEXT)]))
        .unwrap();
    assert!(!check.wants_bytes());
    let found: Vec<_> =
        check.found().iter().map(|file| (file.part_index(), file.field(), file.format())).collect();
    let expected =
        [(Some(2), Some("photo"), Format::named("image/png")), (Some(3), Some(&long_name[..256]), None)];
    assert_eq!(found, expected);
}

#[test]
fn a_part_is_a_file_if_any_parser_could_take_it_for_one() {
    for head in [
        "CD: form-data; name=a; filename=b",
        "CD: form-data; name=a; filename=\"\"",
        "CD: form-data; name=a; FileName*=UTF-8''b",
        "CD: form-data; name=a\r\nContent-Type: image/png",
        "CD: form-data; name=a\r\nContent-Type: application/octet-stream",
        "CD: form-data; name=a\r\nContent-Type: text/plain, image/png",
        "CD: form-data; name=a; filename=b\r\nContent-Type: text/plain",
        "CD: form-data; name=\"a\\\"; filename=\\\"b\"",
        "CD: form-data; name=\"a; filename=b\"",
        "X: CD: form-data; filename=b\r\nCD: form-data; name=a",
    ] {
        assert_eq!(posted(&[with_head(head, HTML)]), "415 type", "{head}");
    }
}

#[test]
fn the_heads_that_real_clients_write_pass() {
    for head in [
        "Content-Type: image/png\r\nCD: form-data; name=a; filename=a.png; filename*=utf-8''a.png",
        "content-disposition:form-data;name=\"a\";filename=\"a.png\";",
        "CD: form-data; name=\"a\"; filename=\"C:\\Users\\me\\a.png\"",
        "CD: form-data; name=\"a\"; filename=\"ends in \\\"",
        "CD: form-data; name=\"a\"; filename=\"say \\\"hi\\\"; %22写真.png\"",
        "CD: form-data; filename=\"a.png\"; size=9; name=\"a[]\"\r\nContent-Transfer-Encoding: binary",
    ] {
        assert_eq!(posted(&[with_head(head, PNG)]), "image/png", "{head}");
    }
    let body = form(&[picture()]);
    let without_last_line_break = &body[..body.len() - 2];
    let with_prose = [b"This is a message in MIME format.\r\n", &body[..], b"The end.\r\n"].concat();
    for body in [without_last_line_break, &with_prose] {
        assert_eq!(outcome(&pictures(), &post(), body), "image/png");
    }
}

#[test]
fn a_file_input_that_was_left_empty_passes_unless_s3_would_store_it() {
    assert_eq!(posted(&[file("file", "", OCTETS, b""), picture()]), "image/png");
    assert_eq!(posted(&[file("file", "empty.png", OCTETS, b"")]), "415 type");
    assert_eq!(posted(&[field("key", "a"), file("file", "", OCTETS, b"")]), "415 type");
}

#[test]
fn a_nameless_part_of_text_under_a_text_or_json_label_is_a_field() {
    let labelled =
        |label: &str, content| with_head(&format!("CD: form-data; name=a\r\nContent-Type: {label}"), content);
    let long_text = vec![b'x'; 5000];
    for label in ["text/plain; charset=utf-8", "application/json", "application/merge-patch+json"] {
        let fields = [labelled(label, HTML), labelled(label, b""), labelled(label, &long_text)];
        assert_eq!(outcome(&pictures().max_size(1), &post(), &form(&fields)), "");
        assert_eq!(posted(&[labelled(label, PNG)]), "image/png");
        assert_eq!(posted(&[labelled(label, BINARY)]), "415 type");
    }
}

#[test]
fn an_applications_fields_may_have_the_names_that_a_store_gives_a_meaning() {
    let parts =
        [field("key", "a.html"), field("key", "b"), field("Content-Type", "text/html"), field("file", HTML)];
    assert_eq!(outcome(&pictures().protocol(Protocol::Form), &post(), &form(&parts)), "");
    assert_eq!(
        posted(&[field("Content-Type", "text/html"), field("file", HTML), field("key", "a"), picture()]),
        "image/png"
    );
    assert_eq!(
        outcome(&pictures().protocol(Protocol::S3), &post(), &form(&[field("file", HTML)])),
        "415 type"
    );
}

#[test]
fn a_name_counts_as_werkzeug_cleans_it() {
    let named = |name| posted(&[file("a", name, "image/png", PNG)]);
    for name in [
        "a.ĥtml",
        "a.Hţṁl",
        "a.h™l",
        "a.ht㎖",
        "a．html",
        "a.png…ｈｔｍ",
        "a.𝐣𝐬",
        "a.html/Ł",
        "a.txt．ｓｖｇ",
    ] {
        assert_eq!(named(name), "415 label", "{name}");
    }
    for name in
        ["żółć.png", "写真．ｐｎｇ", "a.png™", "Dr.Šimek", "J.Łoś", "N.T.Hà", "фото.да", "1. Świat", "a.ŝqĺ"]
    {
        assert_eq!(named(name), "image/png", "{name}");
    }
    for name in ["Yıldız A.Ş.", "1. Sơ đồ", "Podpis J.Š.", "3. Мʼята"] {
        assert_eq!(named(name), "image/png", "too few letters for an extension that runs: {name}");
    }
}

#[test]
fn labels_names_and_codings_in_a_form_count() {
    #[rustfmt::skip]
    let cases = [
        (file("a", "a.png", "text/html", PNG), "415 label"),
        (file("a", "a.html", "image/png", PNG), "415 label"),
        (file("a", "a.html/", "image/png", PNG), "415 label"),
        (file("a", "a.html/.", "image/png", PNG), "415 label"),
        (file("a", "a.html/b", "image/png", PNG), "image/png"),
        (file("a", "a&#0046;html", "image/png", PNG), "415 label"),
        (file("a", "a.ht\x01m\u{200B}l .", "image/png", PNG), "415 label"),
        (file("a", "a.ht&shy;ml", "image/png", PNG), "415 label"),
        (file("a", "a.html&nbsp;", "image/png", PNG), "415 label"),
        (file("a", "Q&A.png&w=300", "image/png", PNG), "image/png"),
        (file("a", "&#20889;&#30495;.png", "image/png", PNG), "image/png"),
        (with_head("CD: form-data; name=a; filename=a.html(.png", PNG), "415 label"),
        (with_head("CD: form-data; name=a; filename=a.png; filename*=utf-8''a%2Ehtml", PNG), "415 label"),
        (with_head("CD: form-data; name=a; filename=a.html; filename*=utf-8''a.png", PNG), "415 label"),
        (with_head("CD: form-data; name=a\r\nContent-Type: multipart/mixed; boundary=b", PNG), "400 malformed"),
        (with_head("CD: form-data; name=a; filename=a\r\nContent-Transfer-Encoding: base64", PNG), "415 encoding"),
        (with_head("CD: form-data; name=a\r\nContent-Transfer-Encoding: quoted-printable", b"caf=C3=A9"), ""),
    ];
    for (part, expected) in cases {
        assert_eq!(posted(std::slice::from_ref(&part)), expected, "{}", part.0);
    }
    let whole = encode("gzip", &form(&[picture()]));
    assert_eq!(outcome(&pictures(), &format!("{}\ncontent-encoding: gzip", post()), &whole), "415 encoding");
}

#[test]
fn a_form_is_a_form_by_any_method() {
    for protocol in [Protocol::Http, Protocol::Form] {
        for method in ["PUT", "PATCH", "DELETE", "GET"] {
            let (policy, head) =
                (allowing(&["image/*", "text/plain"]).protocol(protocol), post().replace("POST", method));
            assert_eq!(outcome(&policy, &head, &form(&[picture()])), "image/png");
            assert_eq!(outcome(&policy, &head, &form(&[file("a", "a", OCTETS, HTML)])), "415 type");
        }
    }
}

#[test]
fn a_label_that_mentions_multipart_is_a_strict_form_or_a_refusal() {
    let boundary = FORM_LABEL.split_once(';').unwrap().1;
    for essence in [
        "multipart/mixed",
        "image/x-multipart",
        "image/png",
        "application/json",
        "image/png, multipart/form-data",
    ] {
        let head = format!("POST /\ncontent-type: {essence};{boundary}");
        assert_eq!(
            outcome(&pictures().protocol(Protocol::Form), &head, &form(&[picture()])),
            "400 malformed",
            "{essence}"
        );
    }
}

#[test]
fn a_field_can_have_its_own_rule_and_is_then_always_a_file() {
    let cv = FileRule::new().allow(["application/pdf"]).unwrap();
    let policy = pictures().max_size(1000).field("cv", cv).field("icon.small", FileRule::new().max_size(9));
    let long = [PDF, &[b' '; 1000]].concat();
    for (part, expected) in [
        (file("cv", "a", OCTETS, PDF), "application/pdf"),
        (file("cv[]", "a", OCTETS, PDF), "application/pdf"),
        (file("cv[12]", "a", OCTETS, PNG), "415 type"),
        (file("cv", "a", OCTETS, &long), "413 size"),
        (file("cv", "", OCTETS, b""), ""),
        (field("cv", HTML), "415 type"),
        (file("photo", "a", OCTETS, PDF), "415 type"),
        (file("icon.small", "a", OCTETS, PNG), "413 size"),
        (file("icon.small", "a", OCTETS, b"<p>a"), "415 type"),
        (field("cv-clear", "on"), ""),
        (file("CV", "a", OCTETS, PNG), "400 malformed"),
        (file("c\\v ", "a", OCTETS, PNG), "400 malformed"),
        (file("icon_small", "a", OCTETS, PNG), "400 malformed"),
        (file("photo", "a name=cv", OCTETS, PNG), "400 malformed"),
        (file("photo", "a?format=png&name=large", "image/png; name=a", PNG), "image/png"),
        (file("<cv>", "a", OCTETS, PNG), "400 malformed"),
        (with_head("CD: form-data; x-name=cv; name=photo; filename=a", PNG), "400 malformed"),
        (with_head("CD: form-data; name=cv/x", HTML), "400 malformed"),
        (with_head("CD: form-data; Name=cv; filename=a", PDF), "400 malformed"),
    ] {
        assert_eq!(outcome(&policy, &post(), &form(std::slice::from_ref(&part))), expected, "{}", part.0);
    }
}

#[test]
fn a_form_needs_one_clear_boundary() {
    let outcome_under = |parameters: &str, boundary: &str| {
        let start = format!("--{boundary}\r\nContent-Disposition: form-data; name=a; filename=a\r\n\r\n");
        let body = [start.as_bytes(), PNG, format!("\r\n--{boundary}--").as_bytes()].concat();
        outcome(&pictures(), &format!("POST /\ncontent-type: Multipart/Form-Data{parameters}"), &body)
    };
    for (parameters, boundary) in [
        (";charset=UTF-8;Boundary=abc", "abc"),
        ("; boundary=\"a b:c\"", "a b:c"),
        ("; boundary=*****", "*****"),
        ("; boundary=\"----=_Part_0_1.2\"", "----=_Part_0_1.2"),
        ("; boundary====123===", "===123==="),
    ] {
        assert_eq!(outcome_under(parameters, boundary), "image/png", "{parameters}");
    }
    for parameters in [
        "",
        "; boundary=",
        "; boundary=abc; boundary=xyz",
        "; boundary=abc; boundary*=utf-8''xyz",
        "; x=\"boundary=xyz\"; boundary=abc",
        "; xboundary=xyz; boundary=abc",
        "; boundary=abc,xyz",
        "; boundary=abc; charset=utf-7",
        "; boundary=\"ab\\c\"",
        "; boundary = abc",
        ", image/png; boundary=abc",
        "; boundary=abc\ncontent-type: image/png",
    ] {
        assert_eq!(outcome_under(parameters, "abc"), "400 malformed", "{parameters}");
    }
    for boundary in ["<a>", "a(b", "a=b"] {
        assert_eq!(outcome_under(&format!("; boundary={boundary}"), boundary), "400 malformed", "{boundary}");
    }
    for boundary in ["<a>", "a%22b", "a,b", "a;b", "a\\b", "a\tb"] {
        assert_eq!(
            outcome_under(&format!("; boundary=\"{boundary}\""), boundary),
            "400 malformed",
            "{boundary}"
        );
    }
    assert_eq!(outcome_under("x; boundary=abc", "abc"), "400 malformed");
    for (length, expected) in [(200, "image/png"), (201, "400 malformed")] {
        let boundary = "b".repeat(length);
        assert_eq!(outcome_under(&format!("; boundary={boundary}"), &boundary), expected);
    }
}

#[test]
fn what_parsers_could_read_differently_gets_400() {
    let head = "Content-Disposition: form-data; name=a";
    for body in [
        "--B\nHEAD\n\nx\n--B--\n",
        "--B\r\nHEAD\r\n\r\nx\n--B\r\nHEAD\r\n\r\ny\r\n--B--",
        "--B\r\nHEAD\r\n\r\nx--B\r\nHEAD\r\n\r\ny\r\n--B--",
        "--B\r\nHEAD\r\n\r\n--B\r\nHEAD\r\n\r\ny\r\n--B--",
        "--B \r\nHEAD\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD\r\n\r\nx\r\n--Bx\r\n--B--",
        "--B\r\nHEAD\r\n\r\nx\r\n--B--\r\n--B\r\nHEAD\r\n\r\ny\r\n--B--",
        "--B\r\nHEAD\r\nX: --B\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD\r\n\r\nx",
        "--B\r\nHEAD\r\n\r\nx\r\n--B\r\n",
        "--B\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD\r\nHEAD\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD;\r\n filename=b\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD\nX: y\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD\rX: y\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD\r\nContent-Type : text/html\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD; name=file\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD; name*=utf-8''file\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD; filename*0=b\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD; filename=\"b\r\n\r\nx\r\n--B--",
        "--B\r\nContent-Disposition: attachment; name=a\r\n\r\nx\r\n--B--",
        "<script>\r\n--B\r\nHEAD\r\n\r\nx\r\n--B--",
        "HEAD; filename=a.html\r\n\r\nx\r\n--B\r\nHEAD\r\n\r\nx\r\n--B--",
        "--B\r\nHEAD; filename*=utf-16le''a%00\r\n\r\nx\r\n--B--",
        "no boundary at all",
    ] {
        let bytes = body.replace("--B", DELIMITER).replace("HEAD", head);
        assert_eq!(outcome(&pictures(), &post(), bytes.as_bytes()), "400 malformed", "{body:?}");
    }
}

#[test]
fn what_only_resembles_the_boundary_is_content() {
    let almost = &DELIMITER.as_bytes()[..DELIMITER.len() - 1];
    let content = [PNG, b"\r\n", almost, b"\r\n\r", almost, b"\r\n--"].concat();
    assert_eq!(posted(&[file("a", "a", OCTETS, &content), picture()]), "image/png image/png");
}

#[test]
fn endless_forms_are_refused_at_a_stated_limit() {
    let refusal = |body: &[u8]| message(&pictures(), &post(), body);
    assert_eq!(
        run_pieces(&pictures(), &post(), None, &[&form(&vec![field("a", ""); 1000])]).verdict,
        Ok(vec![])
    );
    assert!(refusal(&form(&vec![field("a", ""); 1001])).contains("more than 1000 parts"));
    assert!(refusal(&form(&[field(&"a".repeat(8192), "")])).contains("longer than 8192 bytes"));
    assert!(
        refusal(format!("{DELIMITER}\r\n{}", "a".repeat(8190)).as_bytes()).contains("longer than 8192 bytes")
    );
    // The form's last line break counts too.
    let with_epilogue = |length: usize| [form(&[]), vec![b' '; length - 2]].concat();
    assert_eq!(outcome(&pictures(), &post(), &with_epilogue(1024)), "");
    assert!(refusal(&with_epilogue(1025)).contains("up to 1024 bytes"));
    assert!(refusal(&[b' '; 2000]).contains("up to 1024 bytes"));
}

#[test]
fn the_size_limit_is_for_each_file_and_the_fields_have_their_own() {
    let policy = UploadPolicy::new().max_size(PNG.len() as u64);
    assert_eq!(outcome(&policy, &post(), &form(&[picture(), picture()])), "image/png image/png");
    assert_eq!(
        outcome(&policy, &post(), &form(&[file("a", "a", OCTETS, &[PNG, b"!"].concat())])),
        "413 size"
    );
    let with_fields = |size: usize| form(&[field("a", "b"), picture(), field("a", vec![b'x'; size - 1])]);
    assert!(run_pieces(&policy, &post(), None, &[&with_fields(16 << 20)]).verdict.is_ok());
    assert!(message(&policy, &post(), &with_fields((16 << 20) + 1)).contains("limit of 16777216 bytes"));
}

#[test]
fn a_form_that_is_longer_than_all_its_limits_together_is_refused_by_its_head() {
    let check = |length| UploadPolicy::new().max_size(100).check(&request(&post()), Some(length));
    let longest = 1000 * (100 + (16 << 10)) + (16 << 20);
    assert!(check(longest).is_ok());
    assert_eq!(check(longest + 1).unwrap_err().status(), 413);
}

#[test]
fn a_refusal_names_the_field_of_its_file_once() {
    let short_text = allowing(&["text/plain"]).max_size(3);
    for (policy, part) in [
        (pictures(), file("second", "a", OCTETS, HTML)),
        (pictures(), file("second", "a", "text/html", PNG)),
        (pictures().max_size(9), file("second", "a", OCTETS, PNG)),
        (short_text, file("second", "a", OCTETS, b"four")),
    ] {
        let message = message(&policy, &post(), &form(&[field("first", "a"), part]));
        assert_eq!(message.matches(r#"in the field "second""#).count(), 1, "{message}");
    }
}

#[test]
fn a_fields_name_stays_text_in_a_message() {
    let body = form(&[file("a\x1b[2J\u{202e}", "a", OCTETS, HTML)]);
    assert!(
        message(&allowing(&[]), &post(), &body)
            .starts_with(r#"The file in the field "a\u{1b}[2J\u{202e}" is"#)
    );
}

#[test]
fn nothing_of_a_bad_part_is_passed_on_nor_the_end_of_an_object_for_s3() {
    let passed = |parts: &[Part]| {
        let body = form(parts);
        let run = run_pieces(&pictures(), &post(), None, &body.chunks(1).collect::<Vec<_>>());
        assert!(run.verdict.is_err());
        body[..run.passed].to_vec()
    };
    let bad = || file("b", "b", OCTETS, TEXT);
    assert_eq!(passed(&[field("a", "b"), bad()]), b"");
    assert_eq!(passed(&[field("a", noise(65_000)), bad()]), b"");
    assert!(passed(&[field("a", noise(66_000)), bad()]).ends_with(&noise(66_000)));
    assert!(passed(&[picture(), field("a", "last good"), bad()]).ends_with(b"last good"));
    assert!(
        passed(&[field("key", "a"), file("file", "a", OCTETS, PNG), field("a", "b"), bad()]).ends_with(PNG)
    );
}

#[test]
fn what_follows_an_object_for_s3_is_kept_back_for_64_kib() {
    let object = [PNG, &noise(50_000)].concat();
    let body = form(&[field("key", "a"), file("file", "a", OCTETS, &object), field("a", vec![b'x'; 70_000])]);
    let object_end = body.windows(object.len()).position(|bytes| bytes == object).unwrap() + object.len();
    for (more, cleared) in [(65_536, object_end), (65_537, object_end + 65_537)] {
        let mut check = pictures().check(&request(&post()), None).unwrap().unwrap();
        check.feed(&body[..object_end + more]).unwrap();
        assert_eq!(check.cleared(), cleared as u64);
    }
}

#[test]
fn a_long_form_is_passed_on_as_it_comes() {
    let long = [PNG, &noise(1 << 20)].concat();
    let body = form(&[
        field("note", &long),
        field("key", "a"),
        file("file", "a", OCTETS, &long),
        file("more", "a", OCTETS, &long),
    ]);
    let run = run_pieces(&pictures(), &post(), None, &body.chunks(1000).collect::<Vec<_>>());
    assert!(run.verdict.is_ok() && run.most_held <= 64 * 1024, "{run:?}");
}
