//! `explain --http`: responses as people save them.

use serde_json::{Value, json};

use super::*;
use crate::support::{HTML, sample};

const PLAIN: &str = "HTTP/1.1 200 OK\r\nContent-Type: image/png; a=b\r\n\r\nGIF89a";

fn indent(text: &str, blanks: &str) -> String {
    text.split_inclusive('\n').map(|line| format!("{blanks}{line}")).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_answer() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{PLAIN}").encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    let after = |earlier: &str| format!("{earlier}{PLAIN}");
    let with = |line: &str| PLAIN.replace("OK\r\n", &format!("OK\r\n{line}\r\n"));
    let texts = [
        PLAIN.replace("\r\n", "\n"),
        PLAIN.replace("\r\n", "\r\r\n"),
        PLAIN.replace("\r\n", " \r\n"),
        PLAIN.replace("HTTP/1.1 200 OK", "HTTP/2 200 "),
        PLAIN.replace("HTTP/1.1 200 OK", "http/3  200"),
        PLAIN.replace("Content-Type: ", "CONTENT-TYPE:"),
        PLAIN.replace("; a", ";\r\n\ta"),
        after("\u{FEFF}\r\n"),
        after("HTTP/1.1 100 Continue\r\n\r\nHTTP/2 103\r\nlink: </a>\r\n\r\n"),
        after("HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n"),
        after("HTTP/1.1 407 No\r\nContent-Length: 9\r\n\r\nHTTP/1.1 200 Connection established\r\n\r\n"),
        after("HTTP/1.1 401 No\r\nWWW-Authenticate: Digest\r\n\r\n"),
        after("HTTP/1.1 301 Moved\r\nLocation: /a\r\nContent-Type: text/html\r\nContent-Length: 162\r\n\r\n"),
        after("HTTP/1.1 301 Moved\r\nLocation: /a\r\nContent-Length: 5\r\n\r\nMoved"),
        after("HTTP/1.1 200 OK\r\n\r\n"),
        after("HTTP/1.0 200 OK\r\nDate: today\r\nTransfer-Encoding: chunked\r\n\r\n"),
        after("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 0\r\n\r\n"),
        after("HTTP/1.1 503 Busy\r\nContent-Type: text/plain\r\nContent-Length: 4\r\n\r\nbusy"),
        after("HTTP/1.1 404 No\r\nContent-Length: 4\r\n\r\ngone"),
        with("a line without a colon"),
        with("Transfer-Encoding: chunked"),
        with("Transfer-Encoding: chunked").replace("GIF89a", "2;x=y\r\nGI\r\n4\r\nF89a\r\n0\r\n\r\n"),
    ];
    let latin1 = with("Server: #").bytes().map(|byte| if byte == b'#' { 0xE9 } else { byte }).collect();
    let expected = json(PLAIN, &["--http"]);
    assert_eq!([&expected["supplied"], &expected["type"]], ["image/png;a=b", "image/gif"]);
    for saved in texts.map(String::into_bytes).into_iter().chain([
        latin1,
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]) {
        let mut answer = json(&saved, &["--http"]);
        answer["notes"] = json!([]);
        assert_eq!(answer, expected, "{}", saved.escape_ascii());
    }
}

#[test]
fn a_body_that_only_looks_like_framing_is_the_body() {
    let nested = response(200, &["Content-Type: text/html"], HTML);
    for saved in [
        response(200, &["ETag: \"a\""], &nested),
        response(200, &[&format!("Content-Length: {}", nested.len())], &nested),
        response(503, &[&format!("Content-Length: {}", nested.len() + 5)], [b"Got: ", &*nested].concat()),
        response(503, &[], "The origin said HTTP/1.1 200 OK\nand then hung up"),
        response(404, &[], &nested),
        response(200, &["Transfer-Encoding: chunked"], "3\r\n<p> is a tag\r\n"),
    ] {
        assert_eq!(json(saved, &["--http"])["type"], "text/plain");
    }
}

#[test]
fn added_fields_follow_the_saved_ones() {
    let answer =
        json(PLAIN, &["--http", "-H", "Content-Type: image/jpeg", "-H", "X-Content-Type-Options: nosniff"]);
    assert_eq!([&answer["type"], &answer["rule"]], ["image/jpeg", "nosniff"]);
}

#[test]
fn no_evidence_is_not_an_empty_file() {
    for (status, field, body) in [
        (204, "Server: a", &b""[..]),
        (304, "Server: a", b""),
        (200, "Content-Length: 7", b""),
        (200, "Transfer-Encoding: chunked", b""),
        (200, "Server: a", b""),
        (206, "Content-Range: bytes 9-14/20", b"GIF89a"),
        (206, "Content-Range: bytes 0-1/20", b"GI"),
        (200, "Content-Encoding: compress", b"GIF89a"),
        (200, "Content-Encoding: gzip, gzip", GZIPPED_HTML),
        (200, "Content-Encoding: gzip", b"GIF89a"),
        (200, "Content-Encoding: gzip", &GZIPPED_HTML[..12]),
    ] {
        assert_eq!(
            json(response(status, &[field], body), &["--http"])["type"],
            Value::Null,
            "{status} {field}"
        );
        let labelled = response(status, &[field, "Content-Type: text/html"], body);
        assert_eq!(json(labelled, &["--http"])["type"], "text/html", "{status} {field}");
    }
    assert_eq!(json(response(200, &["Content-Length: 0"], ""), &["--http"])["type"], "text/plain");
    let start = response(206, &["Content-Range: bytes 0-5/20"], "GIF89a");
    assert_eq!(json(start, &["--http"])["type"], "image/gif");
}

#[test]
fn doubt_about_unseen_bytes_counts_as_script() {
    let head =
        |label| json(response(200, &["Content-Length: 7", label], ""), &["--http", "--profile", "chromium"]);
    assert_eq!(
        [&head("Server: a")["runs_script"], &head("Content-Type: image/png")["runs_script"]],
        [true, false]
    );

    // A gzip header whose file name goes on for longer than anything is decoded.
    let padded =
        [&GZIPPED_HTML[..3], b"\x08", &GZIPPED_HTML[4..10], &[b'a'; 200_000], b"\0", &GZIPPED_HTML[10..]]
            .concat();
    let answer = json(padded, &["--profile", "chromium", "-H", "Content-Encoding: gzip"]);
    assert_eq!([&answer["type"], &answer["runs_script"]], [&Value::Null, &json!(true)]);
}

#[test]
fn a_browser_undoes_stacked_codings() {
    let length = GZIPPED_HTML.len() as u8;
    let stored_block = [&[1, length, 0, !length, 0xFF], GZIPPED_HTML].concat();
    let answer = json(stored_block, &["--profile", "firefox", "-H", "Content-Encoding: gzip, deflate"]);
    assert_eq!(
        [&answer["type"], &answer["guard"]["content_type"]],
        ["text/html", "application/octet-stream"]
    );
}

#[test]
fn a_coding_that_the_body_no_longer_has_is_pointed_out() {
    for coding in ["gzip", "deflate", "br", "zstd"] {
        let saved = response(200, &[&format!("Content-Encoding: {coding}")], sample("red.png"));
        assert!(
            told(&saved, &["--http"])
                .contains(&format!("Content-Encoding names {coding}, but the body is not"))
        );
        let answer = json(&saved, &["--http", "--decoded"]);
        assert_eq!([&answer["type"], &answer["guard"]["content_type"]], ["image/png"; 2]);
    }
    let answer = json(response(200, &["Content-Encoding: gzip"], GZIPPED_HTML), &["--http"]);
    assert_eq!([&answer["type"], &answer["notes"]], [&json!("text/html"), &json!([])]);
}

#[test]
fn likely_slips_get_a_note() {
    assert!(told(PLAIN, &[]).contains("add --http"));
    assert!(told(indent(PLAIN, "  "), &[]).contains("add --http"));
    let retried = format!("HTTP/2 502\r\ncontent-type: text/html\r\n\r\n<p>Oops</p>\n{PLAIN}");
    assert!(told(retried, &["--http"]).contains("like another response"));
    assert!(told(response(200, &["ETag: a"], PLAIN), &["--http"]).contains("like another response"));
    let uneven = response(200, &["Server: a", "  Content-Type: text/html"], HTML);
    assert!(told(uneven, &["--http"]).contains("Content-Type does not start its line"));
    let page = "HTTP/1.1 200 OK\nServer: a\nContent-Type: text/html\n\n<p>a: b";
    for (pasted, note) in [
        (page.replace('\n', "\n\n"), "Content-Type comes after an empty line"),
        (page.replace("a\n", "a\n\n"), "Content-Type comes after an empty line"),
        (page.replace(": text", ":\u{A0}text"), "Content-Type has a no-break space"),
        (page.replace("Content", "\u{A0}Content"), "Content-Type has a no-break space"),
    ] {
        assert!(told(&pasted, &["--http"]).contains(note), "{pasted}");
    }
    assert_eq!(json(format!("{page}\nContent-Type: a/b"), &["--http"])["notes"], serde_json::json!([]));
    assert!(told(response(302, &["Location: /a"], HTML), &["--http"]).contains("curl -iL"));
    assert!(told(response(200, &["Content-Length: 7"], ""), &["--http"]).contains("curl -I"));
}

#[test]
fn what_is_no_response_is_refused_with_the_cause() {
    let start = "HTTP/1.1 200 OK\r\n";
    for (saved, cause) in [
        ("<html>".to_owned(), "status line"),
        (format!("*   Trying 127.0.0.1:80...\n< {start}"), "curl -i saves"),
        (indent(PLAIN, "< "), "as by curl -v"),
        (indent(PLAIN, "> "), "in a quoted mail"),
        (indent(PLAIN, "    "), "take the indent off"),
        (indent(PLAIN, "\t").trim_start().to_owned(), "take the indent off"),
        (PLAIN.replace("\nC", "\n\u{A0} C"), "take the indent off"),
        ("HTTP/1.1 20 OK\r\n\r\n".to_owned(), "status line"),
        (format!("{start}Content-Type: text/ht"), "ends before the empty line"),
        (PLAIN.replace("\r\n", "\r"), "CR alone"),
        ("HTTP/1.1 100 Continue\r\n\r\n".to_owned(), "no final response"),
        ("HTTP/1.1 100 Continue\r\n\r\n".repeat(200), "more than 100 responses"),
        (format!("{start}{}", "a".repeat(300_000)), "longer than 256 KiB"),
        (format!("{start}{}", "a:\n".repeat(20_000)), "more than 10000 lines"),
    ] {
        let output = explain(&saved, &["--http"]);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains(cause), "{cause}: {message}");
    }
}
