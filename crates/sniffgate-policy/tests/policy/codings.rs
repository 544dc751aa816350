//! Seeing through a content coding, in bounded memory.

use std::io::Write;

use sniffgate_policy::{Decoder, DecoderBudget, Skipped, Window};

use crate::support::*;

fn coded(coding: &str) -> Origin {
    labelled("").with("content-encoding", coding)
}

fn decoded(coding: &str, pieces: std::slice::Chunks<'_, u8>) -> (Vec<u8>, bool) {
    let mut decoder = Decoder::new(coding.as_bytes(), Window::MAX).unwrap();
    pieces.for_each(|piece| decoder.feed(piece));
    decoder.end();
    (decoder.prefix().bytes().to_vec(), decoder.is_broken())
}

#[test]
fn the_verdict_is_about_the_decoded_bytes() {
    let names = CODINGS.map(|name| (name, name));
    for (name, coding) in
        names.into_iter().chain([("X-GZip", "gzip"), ("deflate", "bare deflate"), ("aws-chunked, br,", "br")])
    {
        for (body, served) in
            [(PNG, "image/png"), (SVG, "image/svg+xml"), (b"", "text/plain"), (&noise(300_000), "text/plain")]
        {
            let sent = coded(name).sends(&guard(), &encode(coding, body));
            assert_eq!(
                (sent.decision.served_type(), sent.decision.skipped()),
                (Some(served), None),
                "{name}"
            );
            assert_eq!(sent.get("content-encoding"), name);
        }
    }
}

#[test]
fn tokens_that_change_no_byte_are_ignored() {
    for name in ["", "Identity", "aws-chunked", " , identity"] {
        assert_eq!(coded(name).sends(&observe(), PNG).get("sniffed-type"), "image/png");
    }
}

#[test]
fn a_coding_that_cannot_be_undone_is_no_evidence() {
    let gzip = encode("gzip", PNG);
    let mut long_name = flate2::GzBuilder::new().filename(noise(140_000)).write(Vec::new(), <_>::default());
    long_name.write_all(PNG).unwrap();
    let mut rows = vec![
        (coded("mystery"), PNG.to_vec()),
        (coded("gzip, br"), encode("br", &gzip)),
        (coded("gzip").with("content-encoding", "gzip"), encode("gzip", &gzip)),
        (coded("gzip"), long_name.finish().unwrap()),
        (coded("gzip"), [&gzip[..3], &[0x20], &gzip[4..]].concat()),
    ];
    for coding in CODINGS {
        rows.extend(
            [Vec::new(), vec![0xFF; 99], encode(coding, TEXT)[..5].to_vec()]
                .map(|body| (coded(coding), body)),
        );
    }
    for (origin, body) in rows {
        let decision = origin.sends(&guard(), &body).decision;
        assert_eq!(
            (decision.sniffed_type(), decision.skipped()),
            (None, Some(Skipped::Encoding)),
            "{origin:?}"
        );
        assert!(decision.is_attachment());
    }
}

#[test]
fn every_optional_field_of_a_gzip_header_is_skipped() {
    let plain = encode("gzip", TEXT);
    let extra = [&[0, 1][..], &[7; 256]].concat();
    for (flags, fields) in
        [(4, &b"\0\0"[..]), (4, &extra), (8, b"name\0"), (16, b"\0"), (2, b"\0\0"), (31, b"\x01\0\0a\0b\0cc")]
    {
        let body = [&plain[..3], &[flags], &plain[4..10], fields, &plain[10..]].concat();
        assert_eq!(decoded("gzip", body.chunks(1)), (TEXT.to_vec(), false), "flags {flags}");
    }
}

#[test]
fn a_large_history_is_not_needed_for_the_window() {
    // Words from brotli's dictionary and far-off repeats both depend on the size of the history.
    let start = [b"The information of the international government. ", &*noise(4000)].concat().repeat(3);
    for length in [100, 60_000, 1_000_000, 3_000_000] {
        let plain: Vec<_> = start.iter().copied().cycle().take(length).collect();
        for coding in CODINGS {
            let expected = plain[..length.min(8192)].to_vec();
            assert!(
                decoded(coding, encode(coding, &plain).chunks(5)) == (expected, false),
                "{coding} {length}"
            );
        }
    }
}

#[test]
fn zstd_goes_on_after_the_end_of_a_frame() {
    let body =
        [b"\x50\x2A\x4D\x18\x02\0\0\0xx".to_vec(), encode("zstd", b"<ht"), encode("zstd", b"ml>")].concat();
    assert_eq!(decoded("zstd", body.chunks(99)), (b"<html>".to_vec(), false));
}

#[test]
fn a_decoder_that_has_to_wait_needs_room_in_the_budget() {
    for coding in CODINGS {
        let body = encode(coding, &[b"<html>", &[b' '; 4_000_000][..]].concat());
        let pieces = || [&body[..3], &body[3..]];
        let no_room = guard().decoder_memory(1000);
        assert_eq!(coded(coding).sends(&no_room, &body).decision.skipped(), None, "{coding}");
        let sent = coded(coding).sends_pieces(&no_room, pieces());
        assert_eq!(
            (sent.decision.skipped(), &*sent.get("cache-control")),
            (Some(Skipped::Encoding), "no-store")
        );
        // Shares are given back: together these would exceed the default many times over.
        let settings = guard();
        for _ in 0..if coding == "zstd" { 1000 } else { 1 } {
            assert_eq!(coded(coding).sends_pieces(&settings, pieces()).decision.skipped(), None);
        }
    }
}

#[test]
fn a_waiting_decoder_holds_under_a_mebibyte_whatever_history_the_stream_asks_for() {
    for (coding, length) in [("br", 9_000_000), ("zstd", 1_500_000), ("zstd", 9_000_000)] {
        let body = encode(coding, &noise(900).repeat(length / 900));
        let policy = guard().decoder_memory(32 << 20).build();
        let origin = coded(coding);
        let mut peekers: Vec<_> = (0..32).map(|_| origin.peek(&policy)).collect();
        peekers.iter_mut().for_each(|peeker| peeker.feed(&body[..200]));
        assert!(peekers.iter().all(|peeker| peeker.wants_bytes()), "{coding} {length}");
    }
}

#[test]
fn a_coded_body_is_decided_as_soon_as_enough_of_it_is_decoded() {
    let origin = coded("gzip");
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), <_>::default());
    let mut peeker = origin.peek(&observe().build());
    for (piece, wants_more) in [("<ht", true), ("ml>", false)] {
        encoder.write_all(piece.as_bytes()).and_then(|()| encoder.flush()).unwrap();
        peeker.feed(&std::mem::take(encoder.get_mut()));
        assert_eq!(peeker.wants_bytes(), wants_more);
    }

    // The end of the coded stream is the end of the file, whatever may follow it.
    let mut peeker = origin.peek(&observe().build());
    peeker.feed(&encode("gzip", b""));
    assert!(!peeker.wants_bytes());
}

#[test]
fn policies_count_their_decoders_together_only_if_they_share_a_budget() {
    let origin = coded("gzip");
    let start = &encode("gzip", PNG)[..3];
    let small = || guard().decoder_memory(15_000);
    let shared = DecoderBudget::new();
    for (first, second, is_shared) in [
        (small().decoder_budget(shared.clone()), small().decoder_budget(shared), true),
        (small(), small(), false),
    ] {
        let mut peekers = [first, second].map(|settings| origin.peek(&settings.build()));
        peekers.iter_mut().for_each(|peeker| peeker.feed(start));
        assert_eq!(peekers.map(|peeker| peeker.wants_bytes()), [true, !is_shared]);
    }
}

#[test]
fn thousands_of_empty_blocks_are_not_worked_through() {
    for (count, expected) in [(4000, PNG), (4400, b"")] {
        let mut decoder = Decoder::new(b"gzip", Window::CLASSIC).unwrap();
        decoder.feed(&gzip_after_empty_blocks(count, PNG));
        assert_eq!((decoder.prefix().bytes(), decoder.is_broken()), (expected, expected.is_empty()));
    }
}
