//! What a common decision allocates.

use std::hint::black_box;

use http::{HeaderMap, HeaderName, HeaderValue, Request, StatusCode, header};
use sniffgate_policy::{Exchange, Step};

use crate::support::*;

fn allocations(path: &str, label: Option<&'static str>, body: &[u8]) -> u64 {
    allocations_with(path, label.map(|label| (header::CONTENT_TYPE, label)).as_slice(), body)
}

/// The allocations of a whole exchange, if the response's map has room.
fn allocations_with(path: &str, fields: &[(HeaderName, &'static str)], body: &[u8]) -> u64 {
    let policy = guard().build();
    let mut request = Request::get(path).header("sec-fetch-dest", "image").body(()).unwrap();
    let mut headers = HeaderMap::with_capacity(12);
    headers.insert(header::ETAG, HeaderValue::from_static("\"1\""));
    headers.extend(fields.iter().map(|(name, value)| (name.clone(), HeaderValue::from_static(value))));
    // A first piece that fills the window is not copied.
    let body = [body, &[b' '; 512]].concat();

    let counted = allocation_counter::measure(|| {
        let (mut exchange, _) = Exchange::begin(&policy, &mut request);
        black_box(exchange.prepare_probe(&request));
        exchange.response(StatusCode::OK, &headers);
        exchange.feed(&body);
        assert_eq!(exchange.step(), Step::Send);
        exchange.decide().apply(&mut headers);
    });
    counted.count_total
}

#[test]
fn the_commonest_decisions_allocate_only_their_state() {
    for (path, label, body) in [
        ("/a.png", Some("image/png"), PNG),
        ("/a.jpg", Some("image/jpeg"), JPEG),
        ("/a.pdf", Some("application/pdf"), PDF),
        ("/a.png", Some(OCTETS), PNG),
        ("/a.jpg", Some(OCTETS), JPEG),
        ("/a.pdf", Some(OCTETS), PDF),
        ("/a.txt", Some("text/plain"), TEXT),
        ("/a.txt", Some(UTF8), TEXT),
        ("/a.json", Some("application/json"), b"{}"),
        ("/a.json", Some("application/json; charset=utf-8"), b"{}"),
        ("/a", None, TEXT),
    ] {
        assert_eq!(allocations(path, label, body), 1, "{path} under {label:?}");
    }
}

#[test]
fn other_usual_decisions_add_one_for_their_status() {
    for (path, label, body) in [
        ("/a.html", Some("text/html; charset=utf-8"), HTML),
        ("/a.mp4", Some("video/mp4"), MP4),
        ("/a.zip", Some(OCTETS), ZIP),
    ] {
        assert_eq!(allocations(path, label, body), 2, "{path} under {label:?}");
    }
}

#[test]
fn each_name_of_a_file_adds_one_and_the_field_that_sends_them_two() {
    for (disposition, names) in [
        (r#"inline; filename="Quarterly report, final version.pdf""#, 1),
        (r#"attachment; filename="Resume 2026.pdf"; filename*=UTF-8''R%C3%A9sum%C3%A9%202026.pdf"#, 2),
    ] {
        let fields = [(header::CONTENT_TYPE, "application/pdf"), (header::CONTENT_DISPOSITION, disposition)];
        assert_eq!(allocations_with("/3f2a9c", &fields, PDF), 1 + names + 2, "{disposition}");
    }
}
