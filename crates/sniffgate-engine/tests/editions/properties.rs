//! The invariants, on seeded random input that is made of the pieces that the rules look for.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use sniffgate_engine::Window;

use crate::{
    invariants::{parsing::*, streaming::*},
    *,
};

#[rustfmt::skip]
const BODY_PIECES: &[&[u8]] = &[
    b" ", b"\n", b"\x0C", b"\x0B", b"\0", b"\0\0", b"text", b"<", b">", b"<!", b"<!--", b"-->", b"<?", b"?>",
    b"<html", b"<B", b"<!doctype html", b"<?xml", b"<rss", b"<feed", b"<rdf:RDF", b" xmlns", b"='", b"'",
    RDF_URI.as_bytes(), RSS_URI.as_bytes(), b"\xEF\xBB\xBF", b"\xFE\xFF", b"\xFF\xFE", b"%PDF-", PNG, b"GIF89a",
    b"BM", b"\0\0\x01\0", b"RIFF....", b"WEBPVP", b"WAVE", b"ID3", b"\0\0\0\x14ftyp", b"isom", b"mp42",
    b"\x1A\x45\xDF\xA3", b"\x42\x82\x84", b"webm", b"\xFF\xF3\x14\0....................", b"wOFF", b"PK\x03\x04",
];

#[rustfmt::skip]
const LABEL_PIECES: &[&[u8]] = &[
    b"text/html", b"Text/Plain", b"*/*", b"a/b", b"/", b";", b";", b",", b"=", b"=", b"\"", b"\\", b"'", b" ", b"\t",
    b"\x0C", b"charset", b";charset=", b"x", b"Y", b"\xE9", b"\0",
];

#[rustfmt::skip]
const LABELS: &[&[&str]] = &[
    &[], &["X-Content-Type-Options: nosniff"], &[TEXT], &[HTML], &["unknown/unknown"], &["image/png"],
    &["image/x-icon"], &["video/mp4"], &["audio/mpeg"], &["font/woff"], &["text/xml"], &[BINARY],
];

fn made_of(pieces: &'static [&[u8]], most: usize) -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![9 => select(pieces).prop_map(<[u8]>::to_vec), 1 => vec(any::<u8>(), 1..3)];
    vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1445), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_early_verdict_is_final_and_bytes_past_the_window_never_count(
        lines in select(LABELS),
        body in made_of(BODY_PIECES, 8),
        context in select(Context::ALL),
        window in prop_oneof![1..40_usize, Just(512)],
    ) {
        for &profile in Profile::ALL {
            for context in [Context::Browsing, context] {
                assert_sniffs(profile, context, Window::new(window).unwrap(), &head(lines), &body);
            }
        }
    }

    #[test]
    fn serializing_and_parsing_again_changes_nothing(rest in made_of(LABEL_PIECES, 14)) {
        assert_round_trips(&rest);
        assert_round_trips(&[b"a/b;", &rest[..]].concat());
    }

    #[test]
    fn every_profile_reads_any_lines(lines in vec(made_of(LABEL_PIECES, 6), 0..4)) {
        assert_reads(&lines.iter().map(Vec::as_slice).collect::<Vec<_>>());
    }
}
