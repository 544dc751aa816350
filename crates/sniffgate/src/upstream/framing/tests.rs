//! The framing against hyper's client, on generated responses that are cut at every byte.

use http::{Method, Request};
use proptest::{collection::vec, prelude::*, sample::select};

use super::{
    readers::{CUT_SHORT, MAX_HEAD, Received, hypers, ours},
    request,
};

fn methods() -> impl Strategy<Value = Method> {
    select(vec![Method::GET, Method::GET, Method::GET, Method::HEAD])
}

/// Responses that every client must accept.
fn valid_responses() -> impl Strategy<Value = Vec<u8>> {
    let interim =
        select(vec!["", "", "HTTP/1.1 100 Continue\r\n\r\n", "HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n"]);
    let status =
        select(vec!["200 OK", "200", "206 Some", "404 Not Found", "204 No Content", "304 Not Modified"]);
    let fields = || vec(("X-[a-c]", "[ -~]{0,8}"), 0..3).prop_map(lines);
    let data = vec(select(b"0a\r\n\xFF".to_vec()), 1..20);
    let chunks = vec((data, select(vec!["", "", " ", ";a", "; a=\"b\""])), 0..4);
    (interim, status, fields(), chunks, fields(), 0..3).prop_map(
        |(interim, status, fields, chunks, trailers, framing)| {
            let whole: Vec<u8> = chunks.iter().flat_map(|(data, _)| data.clone()).collect();
            let (field, body) = match framing {
                0 => (format!("Content-Length: {}\r\n", whole.len()), whole),
                1 => ("Transfer-Encoding: chunked\r\n".to_owned(), chunked(&chunks, &trailers)),
                _ => (String::new(), whole),
            };
            [format!("{interim}HTTP/1.1 {status}\r\n{fields}{field}\r\n").into_bytes(), body].concat()
        },
    )
}

fn lines(fields: Vec<(String, String)>) -> String {
    fields.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect()
}

fn chunked(chunks: &[(Vec<u8>, &str)], trailers: &str) -> Vec<u8> {
    let mut body = Vec::new();
    for (data, extension) in chunks {
        body.extend([format!("{:02X}{extension}\r\n", data.len()).as_bytes(), data, b"\r\n"].concat());
    }
    [body, format!("0\r\n{trailers}\r\n").into_bytes()].concat()
}

/// Valid responses with one byte replaced, added or taken away, or with the end missing.
fn damaged_responses() -> impl Strategy<Value = Vec<u8>> {
    let byte = select(b"\r\n \t\0:;,+-019fx".to_vec());
    (valid_responses(), any::<prop::sample::Index>(), byte, 0..4).prop_map(
        |(mut response, at, byte, damage)| {
            let at = at.index(response.len());
            match damage {
                0 => response[at] = byte,
                1 => response.insert(at, byte),
                2 => drop(response.remove(at)),
                _ => response.truncate(at),
            }
            response
        },
    )
}

/// The fields that we drop or tidy on purpose are no part of the comparison.
fn without_framing(mut received: Received) -> Received {
    received.fields.remove("content-length");
    received.fields.remove("transfer-encoding");
    received
}

proptest! {
    #[test]
    fn a_valid_response_reads_as_in_hyper(method in methods(), response in valid_responses()) {
        let expected = without_framing(hypers(&method, &response).unwrap());
        prop_assert_eq!(ours(&method, &[&response]).map(without_framing), Ok(expected));
    }

    #[test]
    fn what_we_accept_of_a_damaged_response_hyper_reads_alike(method in methods(), response in damaged_responses()) {
        if let Ok(received) = ours(&method, &[&response]) && received.status != 101 {
            prop_assert_eq!(hypers(&method, &response).ok().map(without_framing), Some(without_framing(received)));
        }
    }

    #[test]
    fn it_does_not_matter_where_a_response_is_cut(response in prop_oneof![valid_responses(), damaged_responses()]) {
        let whole = ours(&Method::GET, &[&response]).ok();
        for cut in 0..response.len() {
            let (before, after) = response.split_at(cut);
            prop_assert_eq!(&ours(&Method::GET, &[before, after]).ok(), &whole, "at {}", cut);
        }
        prop_assert_eq!(ours(&Method::GET, &response.chunks(1).collect::<Vec<_>>()).ok(), whole);
    }
}

#[test]
fn doubtful_framing_is_an_error() {
    let chunked = |body: &str| format!("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{body}");
    let fields = |fields: &str| format!("HTTP/1.1 200 OK\r\n{fields}\r\n\r\n0\r\n\r\n");
    for response in [
        fields("Content-Length: 5, 4"),
        fields("Content-Length: 5\r\nContent-Length: 4"),
        fields("Content-Length: +5"),
        fields("Content-Length: 5,"),
        fields("Content-Length:"),
        fields("Content-Length: 9223372036854775808"),
        fields("Content-Length : 5"),
        fields("Content-Length: 5\r\nTransfer-Encoding: chunked"),
        fields("Transfer-Encoding: gzip, chunked"),
        fields("Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked"),
        fields("A: b\r\n folded"),
        fields(&format!("A: {}", "b".repeat(MAX_HEAD))),
        "HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n".to_owned(),
        "HTTP/1.1 100 Continue\r\n\r\n".repeat(65) + &fields("Content-Length: 5"),
        chunked("1\na\r\n0\r\n\r\n"),
        chunked("1;a\nb\r\na\r\n0\r\n\r\n"),
        chunked("1\r\na\n0\r\n\r\n"),
        chunked("1\r\nab\r\n0\r\n\r\n"),
        chunked("0x1\r\na\r\n0\r\n\r\n"),
        chunked("1 1\r\na\r\n0\r\n\r\n"),
        chunked("\r\n0\r\n\r\n"),
        chunked("10000000000000000\r\n\r\n"),
        chunked(&format!("0;{}\r\n\r\n", "a".repeat(4096))),
        chunked(&format!("0\r\nA: {}\r\n\r\n", "b".repeat(MAX_HEAD))),
        chunked("0\r\nA: b\n\r\n"),
    ] {
        let error = ours(&Method::GET, &[response.as_bytes()]).err();
        assert!(error.is_some_and(|error| error != CUT_SHORT), "{response:.120?}: {error:?}");
    }
}

#[test]
fn a_length_is_passed_on_once_and_only_where_one_may_stand() {
    for (head, expected) in [
        ("200 OK\r\nContent-Length: 5, 5", &["5"][..]),
        ("200 OK\r\nContent-Length: 5\r\nContent-Length: 05", &["5"]),
        ("304 Not Modified\r\nContent-Length: 5", &["5"]),
        ("204 No Content\r\nContent-Length: 5", &[]),
    ] {
        let received = ours(&Method::GET, &[format!("HTTP/1.1 {head}\r\n\r\nhello").as_bytes()]).unwrap();
        assert_eq!(received.fields.get_all("content-length").iter().collect::<Vec<_>>(), expected, "{head}");
    }
}

#[test]
fn a_requests_framing_comes_from_its_body_alone() {
    for (method, claimed, length, expected) in [
        ("GET", None, Some(0), ""),
        ("GET", Some("0"), Some(0), "content-length: 0\r\n"),
        ("PUT", None, Some(0), "content-length: 0\r\n"),
        ("PUT", Some("1"), Some(7), "content-length: 7\r\n"),
        ("GET", Some("1"), None, "transfer-encoding: chunked\r\n"),
    ] {
        let mut head = Request::builder().method(method).uri("/a?b").body(()).unwrap().into_parts().0;
        head.headers.extend(claimed.map(|claimed| (http::header::CONTENT_LENGTH, claimed.parse().unwrap())));
        let written = String::from_utf8(request::head(&head, length)).unwrap();
        assert_eq!(written, format!("{method} /a?b HTTP/1.1\r\n{expected}\r\n"));
    }
}
