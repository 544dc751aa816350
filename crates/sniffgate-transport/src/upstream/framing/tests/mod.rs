//! The framing's refusals and limits, and what it tells the connection.

mod against_hyper;

use http::{HeaderMap, HeaderName, Method, Request};

use super::{
    BodyDecoder, Framing, Head, HeadReader, Parsed,
    readers::{CUT_SHORT, MAX_HEAD, ours},
    request,
};

const CHUNKED_HEAD: &str = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

/// The head that starts with `lines`.
fn head(method: &Method, lines: &str) -> Head {
    let bytes = format!("{lines}\r\n\r\n");
    match HeadReader::new(method, MAX_HEAD).read(bytes.as_bytes(), &mut HeaderMap::new()) {
        Ok(Parsed::Final { head, .. }) => head,
        other => panic!("{lines:?}: {other:?}"),
    }
}

fn fields(lines: &[(&'static str, &str)]) -> HeaderMap {
    lines.iter().map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap())).collect()
}

#[test]
fn doubtful_framing_is_an_error() {
    let chunked = |body: &str| format!("{CHUNKED_HEAD}{body}");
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
        chunked("\r\n\r\n"),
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

#[test]
fn an_error_names_its_cause() {
    for (response, cause) in [
        ("HTTP/1.1 200 OK\r\nContent-Length: x\r\n\r\n", "its Content-Length is not a number"),
        ("HTTP/1.1 2x0 OK\r\n\r\n", "invalid response status"),
    ] {
        assert_eq!(ours(&Method::GET, &[response.as_bytes()]).unwrap_err().to_string(), cause);
    }
}

#[test]
fn each_limit_admits_what_just_fits() {
    let long_head = |size: usize| format!("HTTP/1.1 200 OK\r\nA: {}\r\n\r\n", "b".repeat(size - 24));
    let interims = |count: usize| "HTTP/1.1 100 Continue\r\n\r\n".repeat(count) + "HTTP/1.1 200 OK\r\n\r\n";
    let size_line = |size: usize| format!("{CHUNKED_HEAD}0;{}\r\n\r\n", "a".repeat(size - 3));
    let trailers = |size: usize| format!("{CHUNKED_HEAD}0\r\nA: {}\r\n\r\n", "b".repeat(size - 5));
    let limits: [(&dyn Fn(usize) -> String, usize); 4] =
        [(&long_head, MAX_HEAD), (&interims, 64), (&size_line, 4096), (&trailers, MAX_HEAD)];
    for (response, limit) in limits {
        for piece in [1, 1000, usize::MAX] {
            let is_read = |size| {
                ours(&Method::GET, &response(size).as_bytes().chunks(piece).collect::<Vec<_>>()).is_ok()
            };
            assert!(is_read(limit) && !is_read(limit + 1), "{:.60?} in pieces of {piece}", response(limit));
        }
    }
}

#[test]
fn a_head_without_end_is_refused_at_the_limit() {
    let start = format!("HTTP/1.1 200 OK\r\nA: {}", "b".repeat(MAX_HEAD));
    let error = ours(&Method::GET, &[&start.as_bytes()[..MAX_HEAD]]).unwrap_err();
    assert_eq!(error.to_string(), "its head is larger than limits.head_size");
}

#[test]
fn any_part_of_an_answer_shows_that_the_origin_got_the_request() {
    for bytes in ["H", "HTTP/1.1 100 Continue\r\n\r\n"] {
        let mut reader = HeadReader::new(&Method::GET, MAX_HEAD);
        assert!(reader.is_untouched());
        reader.read(bytes.as_bytes(), &mut HeaderMap::new()).unwrap();
        assert!(!reader.is_untouched(), "{bytes}");
    }
}

#[test]
fn a_connection_is_reusable_only_if_the_origin_keeps_it_and_the_bodys_end_is_sure() {
    for (method, lines, is_reusable) in [
        (Method::GET, "HTTP/1.1 200 OK\r\nContent-Length: 1", true),
        (Method::GET, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked", true),
        (Method::GET, "HTTP/1.1 200 OK", false),
        (Method::HEAD, "HTTP/1.1 200 OK", true),
        (Method::GET, "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nConnection: close", false),
        (Method::GET, "HTTP/1.0 200 OK\r\nContent-Length: 1", false),
        (Method::GET, "HTTP/1.0 200 OK\r\nContent-Length: 1\r\nConnection: keep-alive", true),
        (Method::GET, "HTTP/1.1 204 No Content", true),
        (Method::GET, "HTTP/1.1 204 No Content\r\nContent-Length: 1", false),
        (Method::GET, "HTTP/1.1 204 No Content\r\nConnection: close", false),
    ] {
        assert_eq!(head(&method, lines).is_reusable, is_reusable, "{method} {lines:?}");
    }
}

#[test]
fn only_an_unusual_reason_phrase_is_kept() {
    assert_eq!(head(&Method::GET, "HTTP/1.1 200 OK").reason, None);
    assert_eq!(head(&Method::GET, "HTTP/1.1 200 Fine").reason.unwrap(), "Fine");
}

#[test]
fn bytes_behind_a_body_are_noticed() {
    for (framing, body) in [(Framing::Length(2), "ab"), (Framing::Chunked, "2\r\nab\r\n0\r\n\r\n")] {
        for surplus in ["", "H"] {
            let decoded =
                BodyDecoder::new(framing, MAX_HEAD).decode(&mut format!("{body}{surplus}").into_bytes());
            assert_eq!((decoded.data, decoded.has_surplus), (2, !surplus.is_empty()), "{body:?}");
        }
    }
}

#[test]
fn the_data_before_a_broken_chunk_still_counts() {
    let decoded = BodyDecoder::new(Framing::Chunked, MAX_HEAD).decode(&mut b"2\r\nab\r\nx".to_owned());
    assert_eq!((decoded.data, decoded.error.is_some()), (2, true));
}

#[test]
fn bytes_that_go_by_unseen_count_towards_the_length() {
    let mut decoder = BodyDecoder::new(Framing::Length(10), MAX_HEAD);
    decoder.skip(3);
    assert_eq!(decoder.remaining(), Some(7));
    assert_eq!(BodyDecoder::new(Framing::Chunked, MAX_HEAD).remaining(), None);
}

#[test]
fn a_responses_trailers_lose_the_fields_of_the_framing() {
    let response = format!("{CHUNKED_HEAD}0\r\nContent-Length: 1\r\nConnection: close\r\nA: b\r\n\r\n");
    assert_eq!(ours(&Method::GET, &[response.as_bytes()]).unwrap().trailers, Some(fields(&[("a", "b")])));
}

#[test]
fn a_request_sends_only_the_trailers_that_it_announced_and_that_may_be_trailers() {
    let announced = request::announced_trailers(&fields(&[("trailer", "A, Host, Connection")]));
    let trailers = fields(&[("a", "1"), ("b", "2"), ("host", "other"), ("connection", "close")]);
    assert_eq!(request::last_chunk(&trailers, &announced), b"0\r\na: 1\r\n\r\n");
    assert_eq!(request::chunk_size(26), b"1a\r\n");
}

#[test]
fn a_requests_fields_go_on_but_for_those_of_the_framing() {
    let mut head = Request::put("/a").body(()).unwrap().into_parts().0;
    head.headers = fields(&[("host", "b"), ("transfer-encoding", "chunked")]);
    assert_eq!(request::head(&head, Some(1)), b"PUT /a HTTP/1.1\r\nhost: b\r\ncontent-length: 1\r\n\r\n");
}
