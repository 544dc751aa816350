//! `protocol = "s3"`: objects, calls that store none, uploads in parts, and what a store would copy.

use std::io::Write;

use http::Method;
use sniffgate_policy::{Protocol, RefusalReason, StoreOrder, UploadPolicy};

use super::{allowing, bodies::*, message, outcome, pictures, request, run_pieces, size_alone, store};
use crate::support::*;

const TUS: &str = "tus-resumable: 1.0.0\ncontent-type: application/offset+octet-stream";
const COMPLETE: &str = "POST /b/k?uploadId=u\ncontent-type: application/xml";
const TAGS: &[u8] = br#"<Tagging xmlns="http://s3.amazonaws.com/doc/2006-03-01/"><TagSet><Tag><Key>&lt;k</Key></Tag></TagSet></Tagging>"#;

fn in_parts() -> UploadPolicy {
    store().in_parts(true)
}

#[test]
fn a_call_that_stores_no_object_passes() {
    let grant = r#"<?xml version="1.0" encoding="UTF-8"?>
        <AccessControlPolicy><Grantee xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="Group" /></AccessControlPolicy>"#;
    for (head, body) in [
        ("PUT /b/k?tagging", TAGS),
        (
            "PUT /b/k.html?versionId=1&tagging=&x-id=PutObjectTagging&X-Amz-Signature=5e\ncontent-type: application/xml",
            TAGS,
        ),
        ("PUT /b/k?acl", grant.as_bytes()),
        ("PUT /b/k?acl\nx-amz-acl: public-read", b""),
        ("PUT /b/k?legal-hold", b"\xEF\xBB\xBF<LegalHold/>\n"),
        ("POST /b?delete", b"<Delete><Object><Key>a</Key></Object></Delete>"),
        ("POST /b/k?select-type=2&select", b"<SelectObjectContentRequest/>"),
        ("PUT /bucket\nhost: 127.0.0.1:9000", b""),
        ("PUT /b/\nhost: s3.example.com", b"<CreateBucketConfiguration></CreateBucketConfiguration>"),
        ("PUT /\nhost: b.s3.example.com", b"<CreateBucketConfiguration/>"),
        ("PUT /b/photos/?x-id=PutObject", b""),
        (
            "PUT /b/photos/\ncontent-encoding: aws-chunked",
            &aws_chunked(b"", 1, false, "x-amz-checksum-crc32:AAAAAA==\r\n"),
        ),
        ("DELETE /b/k", b""),
    ] {
        assert_eq!(outcome(&store().max_size(1), head, body), "", "{head}");
    }
}

#[test]
fn what_only_resembles_a_call_is_judged_as_an_object() {
    for head in [
        "PUT /b/k?Tagging",
        "PUT /b/k?tagging=%0a",
        "PUT /b/k?tagging&acl",
        "PUT /b/k?tagging&partNumber=1",
        "PUT /b/k?tagging&partNumber=1&uploadId=u",
        "PUT /b/k?tagging&x-id=a;b",
        "PUT /b/k?delete",
        "PUT /b/k?cors",
        "POST /b/k?tagging",
        "PUT /b/photos/",
    ] {
        assert!(outcome(&in_parts(), head, TAGS).starts_with("415 "), "{head}");
    }
    assert_eq!(outcome(&store(), "PUT /name\nhost: b.store.example", b""), "415 type");
    assert_eq!(outcome(&store(), "PUT /name\nhost: b.store.example", PNG), "image/png");
    assert_eq!(outcome(&store(), "PUT /name\nhost: localhost", PNG), "image/png");
    assert_eq!(outcome(&store(), "PUT /name\nhost: localhost", HTML), "415 type");
    assert_eq!(outcome(&store(), "PUT /a.png\nhost: localhost", b""), "415 type");
    let texts = allowing(&["text/plain"]).protocol(Protocol::S3);
    assert_eq!(outcome(&texts, "PUT /name\nhost: localhost", HTML), "415 type");
    assert_eq!(outcome(&store(), "POST /name\nhost: localhost", b"<CreateBucketConfiguration/>"), "415 type");
    for (length, expected) in [(1024, ""), (1025, "415 type")] {
        let padded = format!("{:length$}", "<CreateBucketConfiguration/>");
        assert_eq!(outcome(&store(), "PUT /name\nhost: localhost", padded.as_bytes()), expected);
    }
    let unfinished = b"<CreateBucketConfiguration><script>";
    assert_eq!(outcome(&store(), "PUT /name\nhost: localhost", unfinished), "415 type");
}

#[test]
fn a_calls_document_can_carry_nothing_that_would_run_if_it_were_stored() {
    for document in [
        "<html><script>alert(1)</script>",
        "<Delete></Delete>",
        "<Tagging><Script>alert(1)</Script></Tagging>",
        "<Tagging><img src='a' onerror='a'/></Tagging>",
        "<Tagging><a xmlns='http://www.w3.org/1999/xhtml'/></Tagging>",
        "<Tagging><a xmlns='http://www.w&#51;.org/1999/xhtml'/></Tagging>",
        "<Tagging version='\"'/>",
        "ab<Tagging/>",
        "<Tagging/><",
        "<Tagging><!--><script>--></Tagging>",
        "<?xml-stylesheet href='a'?><Tagging/>",
        "<Tagging/><Tagging/>",
        "<Tagging/>text",
        "<Tagging>",
    ] {
        assert_eq!(outcome(&store(), "PUT /b/k?tagging", document.as_bytes()), "400 malformed", "{document}");
    }
    assert_eq!(outcome(&store(), "PUT /b/k?tagging\ncontent-type: text/html", TAGS), "415 label");
    let makes_an_object = b"<RestoreRequest><OutputLocation/></RestoreRequest>";
    assert_eq!(outcome(&store(), "POST /b/k?restore", makes_an_object), "400 malformed");
    for (length, expected) in [(1024, ""), (1025, "400 malformed")] {
        let long_tag = format!("<{:length$}></Tagging>", "Tagging");
        assert_eq!(outcome(&store(), "PUT /b/k?tagging", long_tag.as_bytes()), expected);
    }
}

#[test]
fn a_calls_document_may_have_4_mib() {
    let mut check = store().check(&request("PUT /b/k?tagging"), None).unwrap().unwrap();
    assert_eq!(check.feed(&[b"<Tagging>", &vec![b' '; (4 << 20) - 9][..]].concat()), Ok(()));
    assert!(check.feed(b" ").unwrap_err().to_string().contains("limit of 4194304 bytes"));
}

#[test]
fn a_body_that_may_be_read_in_two_ways_is_held_until_its_verdict_and_no_longer() {
    let presumed = pictures().max_size(9000).default_protocol(Protocol::S3);
    let coded = encode("gzip", PNG);
    for (head, start, is_cleared) in [
        ("PUT /name\nhost: localhost", &b"<Create"[..], false),
        ("PUT /name\nhost: localhost", &PNG[..2], false),
        ("PUT /name\nhost: localhost", PNG, true),
        ("PUT /b/k\ncontent-encoding: gzip", &coded[..5], false),
        ("PUT /b/k\ncontent-encoding: gzip", &coded, true),
    ] {
        let mut check = presumed.check(&request(head), None).unwrap().unwrap();
        check.feed(start).unwrap();
        assert_eq!(check.cleared(), if is_cleared { start.len() as u64 } else { 0 }, "{head}");
    }
    let mut check = presumed.check(&request("PUT /b/k\ncontent-encoding: gzip"), None).unwrap().unwrap();
    let too_large = encode("gzip", &[PNG, &[0; 9000]].concat());
    assert_eq!(check.feed(&too_large).unwrap_err().reason(), RefusalReason::Size);
}

#[test]
fn a_refusal_has_the_code_by_which_sdks_decide_whether_to_try_again() {
    let refusal =
        |policy: UploadPolicy, head, body| run_pieces(&policy, head, None, &[body]).verdict.unwrap_err();
    let waiting = store().check(&request("PUT /b/k"), None).unwrap().unwrap();
    for (refusal, code) in [
        (refusal(store().max_size(1), "PUT /b/k", PNG), "EntityTooLarge"),
        (refusal(store(), "PUT /b/k?tagging", HTML), "InvalidRequest"),
        (
            refusal(store().decoder_memory(0), "PUT /b/k\ncontent-encoding: gzip", b"\x1F\x8B\x08\0"),
            "SlowDown",
        ),
        (waiting.stalled(), "RequestTimeout"),
        (waiting.broke_off(), "IncompleteBody"),
    ] {
        assert!(refusal.into_response().body().contains(&format!("<Code>{code}</Code>")), "{code}");
    }
}

#[test]
fn a_missing_empty_or_vague_label_may_be_taken_from_the_key() {
    for label in ["", "\ncontent-type: ", "\ncontent-type: application/octet-stream"] {
        for key in ["a.html", "a.SVG", "a.xht", "a%2Ejs", "a.png;v=.html", ".html"] {
            assert_eq!(outcome(&store(), &format!("PUT /b/{key}{label}"), PNG), "415 label", "{key} {label}");
            assert_eq!(
                outcome(&store(), &format!("POST /b/{key}?uploads{label}"), b""),
                "415 label",
                "{key} {label}"
            );
        }
        assert_eq!(outcome(&store(), &format!("PUT /b/a.png{label}"), PNG), "image/png");
    }
    assert_eq!(outcome(&store(), "PUT /b/a.html?content-type=image/png\ncontent-type: ", PNG), "415 label");
    assert_eq!(outcome(&store(), "PUT /b/a.html\ncontent-type: image/png", PNG), "image/png");
    let detected = "PUT /b/a.html\ncontent-type: image/png\nx-detect-content-type: true";
    assert_eq!(outcome(&store(), detected, PNG), "415 label");
    let texts = allowing(&["text/*"]).protocol(Protocol::S3);
    assert_eq!(outcome(&texts, "PUT /b/a.js\ncontent-type: text/plain", TEXT), "415 type");
}

#[test]
fn what_another_kind_of_server_would_read_differently_is_refused_with_the_key_to_set() {
    let list = b"<CompleteMultipartUpload><Part><PartNumber>1</PartNumber></Part></CompleteMultipartUpload>";
    let (picture, hidden_list) = (form(&[file("a", "a", OCTETS, PNG)]), form(&[field("a", list)]));
    for (head, body) in [
        (format!("PUT /a\ncontent-type: {FORM_LABEL}"), &picture[..]),
        (format!("PATCH /a\ncontent-type: {FORM_LABEL}"), &picture),
        (format!("POST /b/k?uploadId=u\ncontent-type: {FORM_LABEL}"), &hidden_list),
        ("POST /b/k?uploads\ncontent-type: multipart/x-mixed-replace".to_owned(), b""),
        ("PUT /a\ncontent-type: image/png; boundary=a".to_owned(), PNG),
        ("POST /a\nx-http-method-override: PUT".to_owned(), PNG),
        (format!("PATCH /files/1\n{TUS}\nupload-offset: 0"), PNG),
        (format!("PUT /files/1?uploadId=u&partNumber=2\n{TUS}\nupload-offset: 0"), PNG),
    ] {
        assert_eq!(outcome(&in_parts(), &head, body), "415 protocol", "{head}");
        assert!(message(&size_alone(), &head, body).contains("needs protocol = "), "{head}");
    }
    // Some clients put a form's label on every request.
    let bodiless =
        |method| store().check(&request(&format!("{method} /b/k\ncontent-type: {FORM_LABEL}")), Some(0));
    assert!(bodiless("DELETE").is_ok());
    assert_eq!(bodiless("PUT").unwrap_err().reason(), RefusalReason::Protocol);
}

#[test]
fn a_first_piece_is_checked() {
    for head in [
        "PUT /b/k?partNumber=1&uploadId=u",
        "PUT /b/k.html?uploadId=u&partNumber=001",
        "PUT /b/k?uploadId=u&partNumber=1&AWSAccessKeyId=a&Signature=b&content-md5=c%3D%3D&Expires=1",
        "PUT /b/k?Content-Type=image%2Fpng&partNumber=1&uploadId=u",
        "PUT /b/k?partNumber=2",
        "PUT /b/k?uploadId=u",
        "PUT /b/k\ncontent-range: bytes 0-99/200",
        "PUT /b/k\nx-amz-write-offset-bytes: 0",
        "PUT /b/k?append&position=0",
        "PUT /b/k?position=5&op=create",
        "PUT /b/k?offset=0",
        "POST /gallery?offset=20&comp=blocklist",
    ] {
        assert_eq!(outcome(&in_parts(), head, PNG), "image/png", "{head}");
        assert_eq!(outcome(&in_parts(), head, HTML), "415 type", "{head}");
    }
    // Its label came with the request that started the upload.
    let lists = allowing(&["text/csv"]).protocol(Protocol::S3).in_parts(true);
    assert_eq!(outcome(&lists, "PUT /b/9f2c?partNumber=1&uploadId=u", TEXT), "text/plain");
    assert_eq!(outcome(&lists, "PUT /b/a.json?partNumber=1&uploadId=u", TEXT), "415 type");
}

#[test]
fn parts_need_in_parts_and_each_is_limited_by_itself() {
    let later = "PUT /b/k?partNumber=2&uploadId=a%2Bb.c-d%3D&x-id=UploadPart";
    for head in [later, "PUT /b/k?partNumber=1&uploadId=u", COMPLETE] {
        assert_eq!(outcome(&store(), head, PNG), "415 piece", "{head}");
        assert!(message(&size_alone(), head, PNG).ends_with("in_parts = true."), "{head}");
    }
    assert_eq!(outcome(&in_parts(), later, HTML), "");
    assert_eq!(outcome(&in_parts().max_size(9), later, HTML), "413 size");
}

#[test]
fn a_piece_that_a_store_might_keep_as_the_start_of_a_file_is_refused() {
    for head in [
        "PUT /b/k?partNumber=2&partNumber=1&uploadId=u",
        "PUT /b/k?part%4Eumber=1&partNumber=2&uploadId=u",
        "PUT /b/k?x-id=y;partNumber=1&partNumber=2&uploadId=u",
        "PUT /b/k?partnumber=2&uploadId=u",
        "PUT /b/k?partNumber=2&uploadid=u",
        "PUT /b/k?partNumber=2&uploadId=",
        "PUT /b/k?partNumber=2&uploadId=%0a",
        "PUT /b/k?partNumber=2&uploadId=u;v",
        "PUT /b/k?partNumber=2&uploadId=%zz",
        "PUT /b/k?partNumber=%2B1&uploadId=u",
        "PUT /b/k?partNumber=0&uploadId=u",
        "PATCH /b/k?partNumber=2&uploadId=u",
        "PUT /b/k\ncontent-range: bytes 5-99/100",
        "PUT /b/k\nx-amz-write-offset-bytes: 5",
        "PUT /b/k?append&position=5",
        "PUT /b/k?op=append",
        "PUT /b/k?offset=5",
        "PUT /b/k?comp=appendblock",
        "PUT /b/k?comp=blocklist",
        &format!("POST /b/k?op=append\ncontent-type: {FORM_LABEL}"),
        "PUT /b/k?partNumber=1&uploadId=u\ncontent-range: bytes 5-99/100",
        "PUT /b/k?partNumber=2&uploadId=u\ncontent-range: bytes 0-99/100",
        "PUT /b/k?partNumber=1&uploadId=u\nx-amz-write-offset-bytes: 5",
    ] {
        assert_eq!(outcome(&in_parts(), head, PNG), "415 piece", "{head}");
    }
}

#[test]
fn an_application_whose_parameter_is_a_stores_order_to_append_is_told_the_key_to_set() {
    let (head, body) =
        (format!("POST /a?op=append\ncontent-type: {FORM_LABEL}"), form(&[file("a", "a", OCTETS, PNG)]));
    for policy in [store(), pictures()] {
        let message = message(&policy, &head, &body);
        assert!(message.contains("?op.") && message.contains(r#"protocol = "form""#), "{message}");
    }
    assert_eq!(outcome(&pictures().protocol(Protocol::Form), &head, &body), "image/png");
}

#[test]
fn a_post_without_a_body_can_give_an_object_its_label() {
    for (head, expected) in [
        ("POST /b/k?uploads\ncontent-type: image/png", ""),
        ("POST /b/k\ncontent-type: text/html", "415 label"),
        ("POST /b/k\ncontent-type: application/xml\nx-auth-token: t", "415 label"),
        ("POST /b/k?temp_url_sig=5e\ncontent-type: application/xml", "415 label"),
        ("POST /b/k?uploads=\ncontent-type: text/html", "415 label"),
        ("POST /b/k?uploads&content-type=text/html", "415 label"),
        ("POST /b/k?uploads&uploadId=u\ncontent-type: text/html", "415 piece"),
        ("POST /b/k?uploads\ncontent-encoding: br", "415 encoding"),
    ] {
        assert_eq!(outcome(&in_parts(), head, b""), expected, "{head}");
    }
    assert!(store().check(&request("DELETE /b/k\ncontent-type: text/html"), Some(0)).is_ok());
}

#[test]
fn a_call_may_have_any_name_and_an_everyday_label() {
    for head in ["POST /star?name=Node.js", "POST /refresh\ncontent-type: application/xml"] {
        assert!(store().check(&request(head), Some(0)).is_ok(), "{head}");
    }
    // Swift would ignore the query and the document, and keep the label.
    let delete = "POST /b/k?delete\ncontent-type: application/xml";
    assert_eq!(outcome(&store(), delete, b"<Delete></Delete>"), "");
    assert_eq!(
        outcome(&store(), &format!("{delete}\nx-storage-token: t"), b"<Delete></Delete>"),
        "415 label"
    );
}

#[test]
fn a_part_cannot_have_a_coding_since_the_store_would_keep_it_undecoded_and_unlabelled() {
    let part = "PUT /b/k?partNumber=1&uploadId=u\ncontent-encoding:";
    assert_eq!(outcome(&in_parts(), &format!("{part} gzip"), &encode("gzip", PNG)), "415 encoding");
    assert_eq!(
        outcome(&in_parts(), &format!("{part} aws-chunked"), &aws_chunked(PNG, 9, true, "")),
        "image/png"
    );
}

#[test]
fn a_completion_waits_for_its_first_part_and_has_a_limit_of_its_own() {
    let mut check = in_parts().check(&request(COMPLETE), None).unwrap().unwrap();
    check.feed(b"<CompleteMultipartUpload><Part><PartNumber>1</PartNumber>").unwrap();
    assert!(check.wants_bytes() && check.cleared() == 0);
    check.feed(b"</Part>").unwrap();
    assert!(!check.wants_bytes() && check.cleared() == 64);

    let mut endless = in_parts().check(&request(COMPLETE), None).unwrap().unwrap();
    assert_eq!(endless.feed(&[b' '; 4095]), Ok(()));
    assert_eq!(endless.feed(b"  ").unwrap_err().reason(), RefusalReason::Piece);

    assert!(in_parts().max_size(9).check(&request(COMPLETE), Some(4 << 20)).is_ok());
}

#[test]
fn a_completion_must_start_with_part_one() {
    let completed = |parts: &str| {
        let list = format!("<CompleteMultipartUpload>{parts}</CompleteMultipartUpload>");
        outcome(&in_parts().max_size(10), COMPLETE, list.as_bytes())
    };
    let second = "<Part><ETag>b</ETag><PartNumber>2</PartNumber></Part>";
    for first in [
        "<Part><ETag>&quot;a&quot;</ETag><PartNumber>1</PartNumber></Part>",
        "\n <Part>\n  <PartNumber> 1 </PartNumber>\n  <ChecksumCRC32 />\n  <ETag>\"a\"</ETag>\n </Part>",
    ] {
        assert_eq!(completed(&format!("{first}{}", second.repeat(100))), "");
    }
    for first in [
        "",
        "<Part><PartNumber>10</PartNumber></Part>",
        "<!-- <Part><PartNumber>1</PartNumber></Part> -->",
        "<![CDATA[<Part><PartNumber>1</PartNumber></Part>]]>",
        "<?a <Part><PartNumber>1</PartNumber></Part> ?>",
        "<Other><Part><PartNumber>1</PartNumber></Part></Other>",
        "<Part/><PartNumber>1</PartNumber></Part>",
        "<Part><PartNumber>1</PartNumber><PartNumber>2</PartNumber></Part>",
        "<Part><PartNumber>1</PartNumber><s3:PartNumber>2</s3:PartNumber></Part>",
        "<Part><PartNumber>1<!-- -->0</PartNumber></Part>",
        "<Part><ETag><PartNumber>1</PartNumber></ETag></Part>",
        &" ".repeat(5000),
    ] {
        assert_eq!(completed(&format!("{first}{second}")), "415 piece", "{first}");
    }
    let declared = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<CompleteMultipartUpload \
        xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\"><Part><PartNumber>1</PartNumber></Part></CompleteMultipartUpload>";
    assert_eq!(outcome(&in_parts(), COMPLETE, declared.as_bytes()), "");
}

#[test]
fn a_completion_is_plain_xml_from_its_first_byte() {
    for start in [
        "text<CompleteMultipartUpload>",
        "<Other>",
        "<CompleteMultipartUpload/>",
        "<?xml version=\"1.0\"><CompleteMultipartUpload>",
        "<?other?><CompleteMultipartUpload>",
    ] {
        let list = format!("{start}<Part><PartNumber>1</PartNumber></Part>");
        assert_eq!(outcome(&in_parts(), COMPLETE, list.as_bytes()), "415 piece", "{start}");
    }
}

#[test]
fn a_completions_first_part_must_end_within_the_limit_however_it_is_cut() {
    let start = "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber></Part>";
    for (length, passes) in [(4096, true), (4097, false)] {
        let list = format!("{start:>length$}</CompleteMultipartUpload>");
        let (before, after) = list.as_bytes().split_at(4000);
        assert_eq!(run_pieces(&in_parts(), COMPLETE, None, &[before, after]).verdict.is_ok(), passes);
    }
}

#[test]
fn a_copy_within_the_store_is_refused() {
    for (head, body) in [
        ("PUT /b/k\nx-amz-copy-source: /b/page", &b""[..]),
        ("PUT /b/k\nx-amz-copy-source: /b/page", PNG),
        ("COPY /b/page\ndestination: /b/k", b""),
        ("PUT /b/k?X-Amz-Copy-Source=/b/page", PNG),
        ("PUT /b/k?partNumber=2&uploadId=u\nx-amz-copy-source: /b/page", b""),
    ] {
        assert_eq!(outcome(&in_parts(), head, body), "415 copy", "{head}");
    }
}

#[test]
fn an_order_to_unpack_or_join_files_is_refused_under_any_rule() {
    for policy in [store(), pictures(), size_alone()] {
        for head in [
            "PUT /b/k\nx-amz-meta-snowball-auto-extract: true",
            "PUT /v1/a/c?extract-archive=tar.gz",
            "PUT /v1/a/c/k?multipart-manifest=put",
            "PUT /v1/a/c/k\nx-object-manifest: c/segments",
            "PUT /b/k?compose",
        ] {
            assert_eq!(outcome(&policy, head, PNG), "415 copy", "{head}");
        }
        for head in ["POST /mail?compose=1", "POST /files?extract-archive=no"] {
            assert_eq!(outcome(&policy, head, PNG), "image/png", "{head}");
        }
        assert_eq!(outcome(&policy, "DELETE /v1/a/c/k?multipart-manifest=delete", b""), "");
    }
}

#[test]
fn only_a_label_that_the_store_keeps_makes_text_of_markup() {
    let texts = allowing(&["text/plain"]).protocol(Protocol::S3);
    assert_eq!(outcome(&texts, "PUT /b/a.txt\ncontent-type: text/plain", HTML), "text/plain");
    for label in
        ["x-upload-content-type: text/plain", "content-type: foo\nx-ms-blob-content-type: text/plain"]
    {
        assert_eq!(outcome(&texts, &format!("PUT /b/a.txt\n{label}"), HTML), "415 type", "{label}");
    }
    let posted =
        |parts: &[Part]| outcome(&texts, &format!("POST /b\ncontent-type: {FORM_LABEL}"), &form(parts));
    let object = || file("file", "a.txt", "text/plain", HTML);
    assert_eq!(posted(&[field("key", "a"), field("Content-Type", "text/plain"), object()]), "text/plain");
    assert_eq!(posted(&[field("key", "a"), object()]), "415 type");
}

#[test]
fn a_long_stream_of_small_blocks_is_counted() {
    let presumed = pictures().max_size(1 << 20).default_protocol(Protocol::S3);
    let flushed = |plain: &[u8], record: usize| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        for record in plain.chunks(record) {
            encoder.write_all(record).and_then(|()| encoder.flush()).unwrap();
        }
        encoder.finish().unwrap()
    };
    let put = |body: &[u8]| outcome(&presumed, "PUT /a\ncontent-encoding: gzip", body);
    assert_eq!(put(&flushed(&[PNG, &noise(400_000)].concat(), 127)), "image/png");
    // These would cost far more to count than to send.
    assert_eq!(put(&flushed(&[PNG, &noise(20_000)].concat(), 4)), "413 size");
}

#[test]
fn a_presumed_store_may_be_a_server_that_decompresses() {
    let sized = || pictures().max_size(100_000);
    let (presumed, stated) = (sized().default_protocol(Protocol::S3), sized().protocol(Protocol::S3));
    let picture = |length: usize| [PNG, &vec![0; length - PNG.len()]].concat();
    let (fitting, large) = (encode("gzip", &picture(100_000)), encode("gzip", &picture(100_001)));
    for (coding, body, expected) in [
        ("gzip", fitting.clone(), "image/png"),
        ("X-GZip", large.clone(), "413 size"),
        ("gzip", fitting.repeat(2), "413 size"),
        ("gzip", [&fitting[..], b"junk", &large].concat(), "413 size"),
        ("deflate", encode("deflate", &picture(100_000)), "image/png"),
        ("deflate", encode("deflate", &picture(100_001)), "413 size"),
        ("gzip", [encode("gzip", &picture(600)), encode("gzip", &noise(99_400))].concat(), "image/png"),
        ("gzip", [encode("gzip", &picture(601)), encode("gzip", &noise(99_400))].concat(), "413 size"),
        ("deflate", encode("deflate", &picture(50_000)).repeat(2), "image/png"),
        ("deflate", encode("deflate", &picture(50_001)).repeat(2), "413 size"),
        (
            "deflate",
            encode("deflate", &picture(100_000))[2..].split_last_chunk::<4>().unwrap().0.into(),
            "image/png",
        ),
        // Blocks that yield nothing would keep a worker busy for seconds.
        ("gzip", [fitting.clone(), gzip_after_empty_blocks(4000, b"")].concat(), "image/png"),
        ("gzip", [fitting.clone(), gzip_after_empty_blocks(4800, b"")].concat(), "413 size"),
        ("gzip", [fitting.clone(), encode("gzip", b"").repeat(4800)].concat(), "413 size"),
        ("br", encode("br", PNG), "415 encoding"),
        ("aws-chunked, gzip", aws_chunked(&large, 90, true, ""), "image/png"),
    ] {
        let head = format!("PUT /a\ncontent-encoding: {coding}");
        assert_eq!(outcome(&presumed, &head, &body), expected, "{coding}");
        assert_eq!(outcome(&stated, &head, &body), "image/png", "{coding}");
    }
    let head = "POST /a\ncontent-encoding: gzip";
    assert!(message(&presumed, head, &large).ends_with(r#"set protocol = "s3"."#));
    assert_eq!(outcome(&presumed, head, &encode("gzip", &HTML.repeat(9999))), "415 type");
    // Only the body's end shows that a stream stops short of a verdict.
    assert_eq!(outcome(&presumed, head, &fitting[..10]), "415 encoding");
    assert!(presumed.covers(&stated) && !stated.covers(&presumed));

    // Such a server ignores the query.
    let in_parts = UploadPolicy::new().max_size(100_000).in_parts(true).default_protocol(Protocol::S3);
    let part = "PUT /a?partNumber=2&uploadId=u\ncontent-encoding: gzip";
    assert_eq!(outcome(&in_parts, part, &large), "413 size");
}

#[test]
fn a_charset_or_a_transfer_encoding_is_no_coding() {
    let sized = || pictures().max_size(1000);
    for policy in [sized(), sized().protocol(Protocol::S3), sized().default_protocol(Protocol::S3)] {
        for (head, body, expected) in [
            ("PUT /a\ncontent-encoding: base64", PNG, "image/png"),
            ("PUT /a\ncontent-encoding: UTF-8", PNG, "image/png"),
            ("PUT /a?Content-Encoding=7bit", PNG, "image/png"),
            ("PUT /a\ncontent-encoding: base64", HTML, "415 type"),
            ("PUT /a\ncontent-encoding: utf-8, br", &encode("br", PNG), "415 encoding"),
            ("PUT /a\ncontent-encoding: lz4", PNG, "415 encoding"),
            ("PUT /a\nx-ms-blob-content-encoding: gzip", PNG, "415 encoding"),
        ] {
            assert_eq!(outcome(&policy, head, body), expected, "{head}");
        }
    }
    let size_alone = UploadPolicy::new().max_size(1000).default_protocol(Protocol::S3);
    assert_eq!(outcome(&size_alone, "PUT /a\ncontent-encoding: lz4", PNG), "415 encoding");
}

#[test]
fn every_order_to_copy_move_or_link_is_refused_if_types_are_checked() {
    for head in [
        "PUT /a.png\nx-symlink-target: files/page",
        "PUT /a.png\nx-oss-copy-source: /files/page",
        "POST /a.html?cp.from=/b.png",
        "POST /a.html?a=1;MV%2Efrom=/b.png",
        "MOVE /b.png\ndestination: /a.html",
    ] {
        assert_eq!(outcome(&store(), head, b""), "415 copy", "{head}");
        assert_eq!(outcome(&pictures(), head, b""), "415 copy", "{head}");
        assert!(run_pieces(&UploadPolicy::new().max_size(9), head, Some(0), &[]).verdict.is_ok(), "{head}");
    }
    assert_eq!(StoreOrder::of(&Method::POST, "destination"), Some(StoreOrder::Destination));
    assert_eq!(outcome(&pictures(), "POST /a.png?destination=/next", PNG), "image/png");
    assert_eq!(outcome(&store(), "PUT /a.png\nx-amz-meta-copy-source: camera", PNG), "image/png");
    assert!(message(&store(), "POST /a?%0A-copy-source=b", b"").contains(r"\n-copy-source"));
}
