//! What holds for any head and any body.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use sniffgate_engine::{Head, Outcome, Page, Prefix, Profile};

const NAMES: &[&str] = &[
    "Content-Type",
    "Content-Type",
    "Content-Type ",
    "X-Content-Type-Options",
    "Content-Disposition",
    "Content-Encoding",
    "Content-Security-Policy",
    "Location",
];
const VALUE_PIECES: &[&[u8]] = &[
    b"text/html",
    b"text/plain",
    b"text/xml",
    b"application/msword",
    b"application/octet-stream",
    b"image/",
    b"*/*",
    b"multipart/x-mixed-replace; boundary=b",
    b"nosniff",
    b"attachment",
    b"; filename=a.pdf",
    b"gzip",
    b"default-src 'self'",
    b",",
    b";",
    b"\"",
    b"\\",
    b" ",
    b"\x0B",
    b"\xE9",
    b"/",
    b"+json",
    b"=",
];
const BODY_PIECES: &[&[u8]] = &[
    b"<",
    b"<p",
    b"<!--",
    b"-->",
    b"<!doctype",
    b"html",
    b"<?xml",
    b"?>",
    b"<rss",
    b"<feed",
    b"<script",
    b"xmlns",
    b">",
    b" ",
    b"\n",
    b"\r\n",
    b"\0",
    b"\xFF",
    b"\xFE",
    b"--b",
    b"--",
    b"Content-Type: text/html",
    b"%!",
    b"From",
    b"RMF",
    b"PK\x03\x04",
    b"\0\0\0\x14ftyp",
    b"\0\0\0\0",
    b"mp42",
    b"avif",
    b"3gp",
    b"RIFF\0\0\0\0WAVE",
    b"U\0",
    b"\x1A\x45\xDF\xA3",
    b"\x42\x82",
    b"\x84",
    b"webm",
    b"\xFF\xF1\x6C\x40\x01\x1F\xFC",
    b"\xFF\xF3\x14",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_whole_body_has_an_answer_and_no_early_answer_differs(
        status in select(&[200, 200, 200, 302, 304, 404][..]),
        path in select(&["/a", "/a.doc", "/a.pdf?b", "."][..]),
        fields in vec((select(NAMES), made_of(VALUE_PIECES, 3)), 0..3),
        body in made_of(BODY_PIECES, 8),
    ) {
        let mut head = Head::new().with_status(status).with_path(path);
        for (name, value) in &fields {
            head.push(name, value);
        }
        for profile in crate::BROWSERS.into_iter().chain([Profile::Whatwg]) {
            let last = Page::open(profile, &head, Prefix::complete(&body)).unwrap();
            prop_assert!(last.outcome() == Outcome::Shown || !last.runs_script());
            for length in 0..=body.len() {
                if let Ok(early) = Page::open(profile, &head, Prefix::partial(&body[..length])) {
                    prop_assert_eq!(&early, &last, "{} after {} bytes", profile, length);
                }
            }
        }
    }
}

#[test]
fn the_largest_window_always_has_an_answer() {
    for (value, piece) in
        VALUE_PIECES.iter().flat_map(|value| BODY_PIECES.iter().map(move |piece| (value, piece)))
    {
        let mut head = Head::new();
        head.push("Content-Type", value);
        let body: Vec<u8> = piece.iter().copied().cycle().take(8192).collect();
        for profile in crate::BROWSERS {
            assert!(
                Page::open(profile, &head, Prefix::partial(&body)).is_ok(),
                "{profile}: {value:?}, {piece:?}"
            );
        }
    }
}

fn made_of(pieces: &'static [&[u8]], most: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(select(pieces), 0..=most).prop_map(|pieces| pieces.concat())
}
