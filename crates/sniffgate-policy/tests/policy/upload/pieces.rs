//! Uploads in parts, ranges, and copies within the store.

use sniffgate_policy::{RefusalReason, UploadPolicy};

use super::{allowing, bodies::*, outcome, pictures, request, run_pieces};
use crate::support::*;

const TUS: &str = "tus-resumable: 1.0.0\ncontent-type: application/offset+octet-stream";
const COMPLETE: &str = "POST /b/k?uploadId=u\ncontent-type: application/xml";

fn in_parts() -> UploadPolicy {
    pictures().in_parts(true)
}

#[test]
fn a_first_piece_is_checked() {
    for head in [
        "PUT /b/k?partNumber=1&uploadId=u",
        "PUT /b/k?uploadId=u&partNumber=001",
        "PUT /b/k?partNumber=2",
        "PUT /b/k?uploadId=u",
        "PUT /a\ncontent-range: bytes 0-99/200",
        "PUT /a\nx-amz-write-offset-bytes: 0",
        &format!("PATCH /files/1\n{TUS}\nupload-offset: 0"),
        &format!("POST /files\n{TUS}\nupload-length: 9000"),
    ] {
        for policy in [pictures(), in_parts()] {
            assert_eq!(outcome(&policy, head, PNG), "image/png", "{head}");
            assert_eq!(outcome(&policy, head, HTML), "415 type", "{head}");
        }
    }
}

#[test]
fn a_later_piece_needs_in_parts_and_is_limited_by_itself() {
    for head in [
        "PUT /b/k?partNumber=2&uploadId=a%2Bb.c-d&x-id=UploadPart",
        &format!("PATCH /files/1\n{TUS}\nupload-offset: 5000"),
        &format!("POST /files/1\n{TUS}\nupload-offset: 5000\nx-http-method-override: PATCH"),
    ] {
        assert_eq!(outcome(&pictures(), head, PNG), "415 piece", "{head}");
        assert_eq!(outcome(&in_parts(), head, HTML), "", "{head}");
        assert_eq!(outcome(&in_parts().max_size(9), head, HTML), "413 size", "{head}");
    }
}

#[test]
fn a_piece_that_a_store_might_keep_as_the_start_of_a_file_is_refused() {
    for head in [
        "PUT /b/k?partNumber=2&partNumber=1&uploadId=u",
        "PUT /b/k?part%4Eumber=1&partNumber=2&uploadId=u",
        "PUT /b/k?x=y;partNumber=1&partNumber=2&uploadId=u",
        "PUT /b/k?partnumber=2&uploadId=u",
        "PUT /b/k?partNumber=2&uploadid=u",
        "PUT /b/k?partNumber=2&uploadId=",
        "PUT /b/k?partNumber=2&uploadId=u;v",
        "PUT /b/k?partNumber=2&uploadId=%zz",
        "PUT /b/k?partNumber=%2B1&uploadId=u",
        "PUT /b/k?partNumber=0&uploadId=u",
        "PATCH /b/k?partNumber=2&uploadId=u",
        "PUT /a\ncontent-range: bytes 5-99/100",
        "PUT /a\nx-amz-write-offset-bytes: 5",
        &format!("PUT /b/k\n{TUS}\nupload-offset: 5"),
        &format!("POST /files\n{TUS}\nupload-offset: 5"),
        &format!("PATCH /files/1\n{TUS}\nupload-offset: 5\nx-http-method-override: POST"),
        &format!("PATCH /files/1\n{TUS}\nupload-offset: 5\nupload-offset: 0"),
        &format!("PATCH /files/1\n{TUS}\nupload-offset: -0"),
        "PATCH /a\nupload-offset: 5",
        "PUT /b/k?partNumber=1&uploadId=u\ncontent-range: bytes 5-99/100",
        "PUT /b/k?partNumber=2&uploadId=u\ncontent-range: bytes 0-99/100",
        "PUT /b/k?partNumber=1&uploadId=u\nx-amz-write-offset-bytes: 5",
        "PATCH /b/k?partNumber=1&uploadId=u\nupload-offset: 5",
        &format!("PATCH /files/1\n{TUS}\nupload-offset: 0\ncontent-range: bytes 0-99/100"),
    ] {
        assert_eq!(outcome(&in_parts(), head, PNG), "415 piece", "{head}");
    }
}

#[test]
fn a_first_piece_must_be_long_enough_unless_it_is_the_whole_file() {
    let texts = allowing(&["text/plain"]).in_parts(true);
    assert_eq!(outcome(&texts, &format!("PATCH /files/1\n{TUS}\nupload-offset: 0"), b"<ht"), "415 piece");
    assert_eq!(outcome(&texts, "POST /files\nupload-complete: ?0", b"<ht"), "415 piece");
    assert_eq!(outcome(&texts, "POST /files\nupload-complete: ?1", b"<ht"), "text/plain");
    assert_eq!(outcome(&texts, &format!("POST /files\n{TUS}\nupload-length: 4"), b"<ht"), "415 piece");
    assert_eq!(outcome(&texts, "PUT /a\ncontent-range: bytes 0-2/9", b"<ht"), "415 piece");
    assert_eq!(outcome(&texts, "PUT /a\ncontent-range: bytes 0-2/3", b"<ht"), "text/plain");
    assert_eq!(outcome(&texts, "PUT /b/k?partNumber=1&uploadId=u", b"<ht"), "text/plain");
    let created_whole = format!("POST /files\n{TUS}\nupload-length: 3");
    assert_eq!(run_pieces(&texts, &created_whole, Some(3), &[b"<ht"]).verdict, Ok(vec!["text/plain"]));
}

#[test]
fn the_start_of_an_upload_in_parts_gives_its_label_and_its_length() {
    for (head, expected) in [
        ("POST /b/k?uploads\ncontent-type: image/png", ""),
        ("POST /b/k?uploads=\ncontent-type: text/html", "415 label"),
        ("POST /b/k?uploads&content-type=text/html", "415 label"),
        ("POST /files\nupload-length: 9000\nupload-metadata: secret,filetype aW1hZ2UvcG5n", ""),
        ("POST /files\nupload-metadata: contentType dGV4dC9odG1s", "415 label"),
        ("POST /files\nupload-metadata: filetype ?", "400 malformed"),
        ("POST /b/k?uploads\ncontent-encoding: br", "415 encoding"),
    ] {
        assert_eq!(outcome(&in_parts().max_size(100), head, b""), expected, "{head}");
    }
    assert_eq!(outcome(&pictures().max_size(100), "POST /files\nupload-length: 9000", b""), "413 size");
}

#[test]
fn a_piece_cannot_have_a_coding_since_the_store_would_keep_it_undecoded_and_unlabelled() {
    for head in ["PUT /b/k?partNumber=1&uploadId=u", &format!("PATCH /files/1\n{TUS}\nupload-offset: 0")] {
        let head = format!("{head}\ncontent-encoding: gzip");
        assert_eq!(outcome(&in_parts(), &head, &encode("gzip", PNG)), "415 encoding", "{head}");
    }
    let framed_part = "PUT /b/k?partNumber=1&uploadId=u\ncontent-encoding: aws-chunked";
    assert_eq!(outcome(&in_parts(), framed_part, &aws_chunked(PNG, 9, true, "")), "image/png");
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

    for policy in [in_parts(), UploadPolicy::new().max_size(9).in_parts(true)] {
        assert!(policy.check(&request(COMPLETE), Some(4 << 20)).is_ok());
        assert_eq!(policy.check(&request(COMPLETE), Some((4 << 20) + 1)).unwrap_err().status(), 413);
    }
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
        xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\"><Part><PartNumber>1</PartNumber></Part>";
    assert_eq!(outcome(&in_parts(), COMPLETE, declared.as_bytes()), "");
    assert_eq!(outcome(&in_parts(), COMPLETE, b""), "415 piece");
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
        let list = format!("{start:>length$}");
        let (before, after) = list.as_bytes().split_at(4000);
        assert_eq!(run_pieces(&in_parts(), COMPLETE, None, &[before, after]).verdict.is_ok(), passes);
    }
}

#[test]
fn a_completion_cannot_hide_in_a_form() {
    let head = format!("POST /b/k?uploadId=u\ncontent-type: {}", FORM_LABEL);
    let list = "<CompleteMultipartUpload><Part><PartNumber>2</PartNumber></Part></CompleteMultipartUpload>";
    let body = form(&[field("a", list)]);
    assert_eq!(outcome(&in_parts(), &head, &body), "415 piece");
}

#[test]
fn a_request_that_two_protocols_could_claim_is_refused() {
    let list = b"<CompleteMultipartUpload><Part><PartNumber>1</PartNumber></Part>\r\n";
    let form = form(&[field("file", HTML)]);
    for (head, rest) in [
        (format!("POST /b?uploadId=u\ncontent-type: {}", FORM_LABEL), &form[..]),
        ("POST /b/k?uploads&uploadid=u\ncontent-type: text/html".to_owned(), b""),
        (format!("POST /files?uploadId=u\n{TUS}\nupload-length: 200"), HTML),
        (format!("POST /files/1?uploadId=u\n{TUS}\nupload-offset: 0\nx-http-method-override: PATCH"), HTML),
    ] {
        assert_eq!(outcome(&in_parts(), &head, &[list, rest].concat()), "415 piece", "{head}");
    }
    for (method, number) in [("PATCH", 1), ("PUT", 2)] {
        let head = format!("{method} /files/1?uploadId=u&partNumber={number}\n{TUS}\nupload-offset: 0");
        assert_eq!(outcome(&in_parts(), &head, PNG), "415 piece", "{head}");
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
        ("PUT /b/k\nx-amz-meta-snowball-auto-extract: true", PNG),
        ("POST /files\nupload-concat: final;/files/1 /files/2", b""),
    ] {
        assert_eq!(outcome(&in_parts(), head, body), "415 copy", "{head}");
    }
}
