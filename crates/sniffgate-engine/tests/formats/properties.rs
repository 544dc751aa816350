//! What holds for all input. `content` itself checks that an early answer is the final one.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use sniffgate_engine::format::{Content, Extension, describe, detect, text};
use sniffgate_engine::{Prefix, Window};

use crate::text::DECEPTIVE;
use crate::{content_within, essence, samples, streamed, unicode_forms};

fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

fn whole(bytes: &[u8]) -> Content {
    describe(Prefix::complete(bytes).within(Window::CLASSIC)).unwrap()
}

#[test]
fn an_early_answer_about_a_damaged_file_is_final_under_any_window() {
    let damage = vec((0..64_usize, any::<u8>()), 0..4);
    let strategy = (select(samples::all()), damage, any::<Index>(), 1..600_usize);
    check(2000, strategy, |((_, mut bytes), damage, length, window)| {
        for (at, byte) in damage {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        bytes.truncate(length.index(2 * bytes.len()));
        content_within(&bytes, Window::new(window).unwrap());
    });
}

#[test]
fn an_early_answer_about_a_damaged_container_is_final_under_any_name() {
    let mut files = samples::all();
    files.retain(|(name, _)| {
        [".webm", ".mka", ".mp4", ".tiff", ".ts"].iter().any(|ending| name.ends_with(ending))
    });
    let files: Vec<_> =
        files.into_iter().map(|(_, bytes)| bytes).chain(crate::containers::packages()).collect();
    let names = select(&["", "a.pdf", "a.svg", "a.mp3", "a.ts", "a.docx", "a.zip", "a.m4a", "a.dcm"][..]);
    let strategy = (select(files), names, vec((0..400_usize, any::<u8>()), 0..6), 1..600_usize);
    check(1000, strategy, |(mut bytes, name, damage, window)| {
        for (at, byte) in damage {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        streamed(&bytes, Window::new(window).unwrap(), |prefix| {
            detect(prefix, Extension::of(name.as_bytes()))
        });
    });
}

#[test]
fn an_early_answer_about_text_is_final() {
    const PIECES: &[&[u8]] =
        &[b"plain words ", b"\0", b"\x08", b"\xc3", b"\xa9", b"\xc3\xa9", b"\x1b$B", b"\xfe\xff"];
    check(2000, (vec(select(PIECES), 0..30), 1..200_usize), |(pieces, window)| {
        streamed(&pieces.concat(), Window::new(window).unwrap(), text);
    });
}

#[test]
fn an_early_answer_about_any_mix_of_markup_is_final() {
    const PIECES: &[&str] = &[
        "<",
        ">",
        "<svg",
        "svg",
        ":",
        "<!--",
        "-->",
        "<?xml",
        "?>",
        "<!DOCTYPE ",
        "html",
        "[",
        "]",
        "'",
        " ",
        "\n",
        "/",
        "a=",
        "%PDF-1.4",
        "%",
        "1 0 obj",
        "\u{FEFF}",
        "\0",
    ];
    check(1000, (vec(select(PIECES), 0..10), 0..10_usize, 1..60_usize), |(pieces, form, window)| {
        content_within(&unicode_forms(&pieces.concat())[form], Window::new(window).unwrap());
    });
}

#[test]
fn text_in_any_8_bit_encoding_proves_nothing_but_pdf_whatever_it_starts_with() {
    let is_text = |byte: &u8| *byte >= 0x20 || b"\t\n\x0c\r\x1b".contains(byte);
    let typable = |bytes: &[u8]| bytes.iter().map(|byte| if is_text(byte) { *byte } else { b'\t' }).collect();
    let samples = samples::all();
    let starts: Vec<Vec<u8>> =
        samples.iter().map(|(_, bytes)| &bytes[..]).chain(DECEPTIVE.iter().copied()).map(typable).collect();
    check(3000, (select(starts), any::<Index>(), vec(any::<u8>(), 0..100)), |(start, length, rest)| {
        let text = [&start[..=length.index(start.len())], &typable(&rest)].concat();
        let content = whole(&text);
        let is_written_as_text = ["image/svg+xml", "application/pdf", "application/postscript", "text/vtt"];
        let is_proved = matches!(content, Content::Proved(format) if format.essence() != "application/pdf");
        assert!(!is_proved && content != Content::Binary, "{content:?}");
        assert!(essence(content).is_none_or(|essence| is_written_as_text.contains(&essence)), "{content:?}");
    });
}

#[test]
fn text_in_any_script_and_unicode_form_is_no_format() {
    let letter = prop_oneof![
        proptest::char::range('a', 'z'),
        proptest::char::range('\u{A0}', '\u{7FF}'),
        proptest::char::range('\u{3000}', '\u{D7A3}'),
        proptest::char::range('\u{FF01}', '\u{FF9F}'),
        proptest::char::range('\u{FFE0}', '\u{FFEE}'),
        proptest::char::range('\u{1F300}', '\u{1F64F}'),
        select(&[' ', '\n', '＊', '￢', '￣', '\u{FFFD}'][..]),
    ];
    check(2000, vec(letter, 1..40), |letters| {
        for bytes in unicode_forms(&String::from_iter(letters)) {
            assert_eq!(essence(whole(&bytes)), None, "{}", bytes.escape_ascii());
        }
    });
}

#[test]
fn random_data_is_seldom_taken_for_anything() {
    const TRIES: usize = 100_000;
    let mut noise = vec![0; TRIES + 512];
    TestRng::deterministic_rng(RngAlgorithm::ChaCha).fill_bytes(&mut noise);
    let found: Vec<_> = noise.windows(512).map(whole).filter(|&content| essence(content).is_some()).collect();
    let proved = found.iter().filter(|content| matches!(content, Content::Proved(_))).count();
    assert!(noise.chunks_exact(128).all(|chunk| text(Prefix::complete(chunk)) == Ok(None)));
    assert!(found.len() <= TRIES / 4000 && proved <= TRIES / 20_000, "{found:?}");
}
