//! `explain URL`, against live origins.

use std::{process::Command, thread};

use super::*;
use crate::support::{Authority, HTML, Origin, Program, Proxy, refusal};

fn fetch(origin: &Origin, target: &str) -> Command {
    let mut command = sniffgate();
    command.arg("explain").arg(format!("http://{}{target}", origin.address));
    command
}

/// `/N` leads to `/N-1`, and `/0` is a page.
fn countdown() -> Origin {
    Origin::serving(|request, wire| match request.target()[1..].parse::<u8>().unwrap() {
        0 => wire.reply(200, &["Content-Encoding: gzip"], GZIPPED_HTML),
        left => wire.reply(302, &[&format!("Location: {}", left - 1)], "Moved"),
    })
}

#[test]
fn ten_redirects_are_shown_and_followed() {
    let origin = countdown();
    let text = success(fetch(&origin, "/10").output().unwrap());
    assert_eq!(text.matches("302 Found -> ").count(), 10);
    assert!(
        text.contains(&format!("-> http://{}/0\n", origin.address)) && text.contains("Result  text/html"),
        "{text}"
    );
    assert!(refusal(&mut fetch(&origin, "/11")).contains("more than 10 redirects"));
}

#[test]
fn a_head_is_taken_as_it_came() {
    let origin = Origin::serving(|_, wire| {
        wire.send("HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type : text/html\r\n");
        wire.send("Transfer-Encoding: chunked\r\n\r\n3\r\nGIF\r\n3\r\n89a\r\n0\r\n\r\n");
    });
    for (profile, essence) in [("chromium", "text/html"), ("whatwg", "image/gif")] {
        let text = success(fetch(&origin, "/").args(["--profile", profile]).output().unwrap());
        assert!(text.contains(&format!("Result  {essence}")), "{text}");
    }
}

#[test]
fn an_endless_body_is_left_unread() {
    let origin = Origin::serving(|_, wire| {
        wire.send("HTTP/1.1 200 OK\r\n\r\n");
        while wire.send("and so on, ") {}
    });
    assert!(success(fetch(&origin, "/").arg("--compare").output().unwrap()).contains("text/plain"));
}

#[test]
fn failures_name_their_cause() {
    for (answer, cause) in [
        ("", "it is empty"),
        ("SSH-2.0\r\n", "status line"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nGI", "breaks off"),
        ("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nGIF", "size of a chunk"),
        ("HTTP/1.1 302 Found\r\nLocation: mailto:a\r\n\r\n", "must start with http://"),
    ] {
        let origin = Origin::manual();
        let mut program = Program::spawn(&mut fetch(&origin, "/"));
        origin.accept().0.send(answer);
        assert_eq!(program.wait().code(), Some(2));
        assert!(program.stderr().contains(cause), "{cause}");
    }
}

#[test]
fn silence_times_out_before_the_head_and_after_it() {
    let stalled = Origin::serving(|_, wire| _ = wire.send("HTTP/1.1 200 OK\r\n\r\nGI"));
    for origin in [Origin::manual(), stalled] {
        assert!(refusal(fetch(&origin, "/").args(["--timeout", "300ms"])).contains("timed out after 300ms"));
    }
}

#[test]
fn credentials_are_sent_but_never_printed_and_added_fields_never_sent() {
    let origin = Origin::serving(|request, wire| match request.target() {
        "/bad" => _ = wire.send("nonsense"),
        "/next?token=hunter2" => wire.reply(200, &["Set-Cookie: hunter2"], HTML),
        _ => wire.reply(302, &["Location: /next?token=hunter2"], ""),
    });
    let url = |target| format!("http://me:hunter2@{}{target}", origin.address);
    let text = success(sniffgate().args(["explain", &url("/"), "-H", "Content-Type: a/b"]).output().unwrap());
    let request = origin.last_request();
    assert_eq!([request.get("authorization"), request.get("content-type")], ["Basic bWU6aHVudGVyMg==", ""]);
    assert_eq!(request.get("accept-encoding"), "gzip, deflate, br");
    assert!(text.contains("Result  a/b") && !text.contains("hunter2"), "{text}");

    for url in [url("/bad"), url("/").replace("http", "ftp"), url("0000000/")] {
        assert!(!refusal(sniffgate().args(["explain", &url])).contains("hunter2"));
        assert!(!format!("{:?}", sniffgate().args(["scan", &url]).output().unwrap()).contains("hunter2"));
    }
}

#[test]
fn https_needs_a_trusted_certificate() {
    let (origin, authority) = (Origin::manual(), Authority::new());
    for (trusted, expected) in [(&authority, "Result  text/html"), (&Authority::new(), "certificate")] {
        let mut command = sniffgate();
        command.args(["explain", &format!("https://{}/", origin.address)]);
        command.env("SSL_CERT_FILE", trusted.file()).env_remove("SSL_CERT_DIR");
        let output = thread::scope(|scope| {
            let output = scope.spawn(|| command.output().unwrap());
            let mut wire = authority.serve("127.0.0.1", origin.accept_socket());
            if wire.head().is_ok() {
                wire.reply(200, &[], HTML);
            }
            output.join().unwrap()
        });
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_coded_body_in_one_byte_chunks_is_read_to_its_answer() {
    // A gzip header with a file name of 120 kB, which yields nothing until it ends.
    let padded =
        [&GZIPPED_HTML[..3], b"\x08", &GZIPPED_HTML[4..10], &[b'a'; 120_000], b"\0", &GZIPPED_HTML[10..]];
    let chunks: Vec<u8> =
        padded.concat().iter().flat_map(|&byte| [b'1', b'\r', b'\n', byte, b'\r', b'\n']).collect();
    let origin = Origin::serving(move |_, wire| {
        wire.send("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n");
        wire.send(&chunks);
        wire.send("0\r\n\r\n");
    });
    let text = success(fetch(&origin, "/").args(["--timeout", "30s"]).output().unwrap());
    assert!(text.contains("Result  text/html"), "{text}");
}

#[test]
fn the_guard_gets_the_name_that_the_proxy_would_give_it() {
    let origin = Origin::serving(|request, wire| match request.target() {
        "/moved.json" => wire.reply(302, &["Location: /a.css"], ""),
        "/named.json" => wire.reply(200, &["Content-Disposition: inline; filename=a.css"], "a {}"),
        _ => wire.reply(200, &[], "a {}"),
    });
    let proxy = Proxy::before(&origin, "");
    let explained = |target| {
        let answer = success(fetch(&origin, target).arg("--json").output().unwrap());
        serde_json::from_str::<Value>(&answer).unwrap()["guard"]["content_type"].clone()
    };
    for (target, essence) in [
        ("/a.css", "text/css"),
        ("/a%2ECSS?b.json", "text/css"),
        ("/a?b.css", "text/plain"),
        ("/a.css/b", "text/plain"),
        ("/named.json", "text/css"),
    ] {
        assert_eq!(explained(target), essence, "{target}");
        assert_eq!(proxy.get(target).get("content-type").split(';').next(), Some(essence), "{target}");
    }
    assert_eq!(explained("/moved.json"), "text/css");
    assert_eq!(json("a {}", &["--path", "a.css"])["guard"]["content_type"], "text/css");
}
