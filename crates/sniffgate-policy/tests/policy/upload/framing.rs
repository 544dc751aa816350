//! `aws-chunked` bodies.

use super::{bodies::aws_chunked, message, outcome, request, store};
use crate::support::*;

const STREAMING: &str = "PUT /b/k\nx-amz-content-sha256: STREAMING-AWS4-HMAC-SHA256-PAYLOAD";

#[test]
fn the_file_is_found_in_the_framing_of_each_sdk() {
    let checksum = "x-amz-checksum-crc32:AAAAAA==";
    for (is_signed, trailers) in [
        (true, String::new()),
        (false, format!("{checksum}\r\n")),
        (true, format!("{checksum}\r\nx-amz-trailer-signature:5e\r\n")),
        (true, format!("{checksum}\n\r\nx-amz-trailer-signature:5e\r\n")),
        (false, format!("{checksum}\n\r\n")),
    ] {
        for size in [1, 7, 65536] {
            let framed = |data| aws_chunked(data, size, is_signed, &trailers);
            assert_eq!(outcome(&store(), STREAMING, &framed(PNG)), "image/png");
            assert_eq!(outcome(&store(), STREAMING, &framed(HTML)), "415 type");
            assert_eq!(outcome(&store(), STREAMING, &framed(b"")), "415 type");
        }
    }
}

#[test]
fn a_body_is_framed_if_a_store_would_think_so() {
    let framed = aws_chunked(PNG, 16, false, "");
    for head in
        [STREAMING, "PUT /b/k\ncontent-encoding: AWS-chunked", "PUT /b/k?X-Amz-Content-Sha256=STREAMING-X"]
    {
        assert_eq!(outcome(&store(), head, &framed), "image/png");
        assert_eq!(outcome(&store(), head, PNG), "400 malformed");
    }
    let repeated_by_a_tool =
        "PUT /b/k\ncontent-encoding: aws-chunked\nx-amz-content-sha256: UNSIGNED-PAYLOAD";
    assert_eq!(outcome(&store(), repeated_by_a_tool, PNG), "image/png");
    assert_eq!(outcome(&store(), repeated_by_a_tool, &framed), "415 type");
}

#[test]
fn a_coding_inside_the_framing_is_seen_through() {
    let head = format!("{STREAMING}\ncontent-encoding: aws-chunked,gzip");
    assert_eq!(outcome(&store(), &head, &aws_chunked(&encode("gzip", PNG), 9, true, "")), "image/png");
    assert_eq!(outcome(&store(), &head, &aws_chunked(&encode("gzip", HTML), 9, true, "")), "415 type");
}

#[test]
fn the_size_limit_is_for_the_data() {
    let (framed, length) = (aws_chunked(PNG, 8, true, ""), PNG.len() as u64);
    assert_eq!(outcome(&store().max_size(length), STREAMING, &framed), "image/png");
    assert_eq!(outcome(&store().max_size(length - 1), STREAMING, &framed), "413 size");

    let declaring = |length| format!("{STREAMING}\nx-amz-decoded-content-length: {length}");
    assert!(store().max_size(length).check(&request(&declaring(length + 1)), None).is_err());
    let most_with_framing = 2 * length + 1 + 128 * 1024;
    assert!(store().max_size(length).check(&request(STREAMING), Some(most_with_framing)).is_ok());
    assert!(store().max_size(length).check(&request(STREAMING), Some(most_with_framing + 1)).is_err());
    assert_eq!(outcome(&store(), &declaring(length), &framed), "image/png");
    for wrong in [length - 1, length + 1] {
        assert_eq!(outcome(&store(), &declaring(wrong), &framed), "400 malformed");
    }
}

#[test]
fn broken_framing_gets_400() {
    for rest in [
        "",
        "0\r\n",
        "0\r\nx-amz-checksum-crc32:AA\r\n",
        "0\r\n\r\n<html>",
        "0\r\nx-amz-note:a\r\n\r\n",
        "0\r\nx-amz-checksum-crc32:<script>\r\n\r\n",
        "0\r\n\r\n1\r\na\r\n0\r\n\r\n",
        "1\r\nab\r\n0\r\n\r\n",
        "1\na\r\n0\r\n\r\n",
        "+1\r\na\r\n0\r\n\r\n",
        "\r\n0\r\n\r\n",
        "1;<html>\r\na\r\n0\r\n\r\n",
        "1;chunk-signature=<html>\r\na\r\n0\r\n\r\n",
        "10000000000000001\r\na\r\n0\r\n\r\n",
    ] {
        let body = [format!("{:x}\r\n", PNG.len()).as_bytes(), PNG, b"\r\n", rest.as_bytes()].concat();
        assert_eq!(outcome(&store(), STREAMING, &body), "400 malformed", "{rest:?}");
    }
}

#[test]
fn endless_framing_is_refused_at_a_stated_limit() {
    assert!(message(&store(), STREAMING, &[b'0'; 2000]).contains("longer than 1024 bytes"));
    let endless_trailers = aws_chunked(PNG, 99, false, &"x-amz-checksum-a:b\r\n".repeat(20_000));
    assert!(message(&store(), STREAMING, &endless_trailers).contains("by over 131072 bytes"));
}

#[test]
fn framing_that_just_fits_a_limit_passes() {
    let with_trailers = |trailers: &str| aws_chunked(PNG, 9999, false, trailers);
    let trailer = |length: usize| format!("x-amz-checksum-a:{}\r\n", "b".repeat(length - 19));
    assert_eq!(outcome(&store(), STREAMING, &with_trailers(&trailer(1024))), "image/png");
    assert_eq!(outcome(&store(), STREAMING, &with_trailers(&trailer(1025))), "400 malformed");

    let framing = with_trailers("").len() - PNG.len();
    let room = PNG.len() + 128 * 1024 - framing;
    assert_eq!(outcome(&store(), STREAMING, &with_trailers(&"\n".repeat(room))), "image/png");
    assert_eq!(outcome(&store(), STREAMING, &with_trailers(&"\n".repeat(room + 1))), "400 malformed");
}

#[test]
fn a_short_file_is_refused_at_its_last_chunk_before_the_trailers() {
    let mut check = store().check(&request(STREAMING), None).unwrap().unwrap();
    assert_eq!(check.feed(b"5\r\nwords\r\n"), Ok(()));
    assert_eq!(check.feed(b"0\r\n").unwrap_err().essence(), Some("text/plain"));
}
