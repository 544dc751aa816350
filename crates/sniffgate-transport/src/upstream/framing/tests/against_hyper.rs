//! The framing against hyper's client, on generated responses that are cut at every byte.

use http::Method;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::super::readers::{Received, hypers, ours};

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
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0x5EED),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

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
