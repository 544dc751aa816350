//! Files from real encoders, which `samples/make.py` makes.

use std::fs;
use std::path::PathBuf;

use sniffgate_engine::format::{Content, Format, describe, detect_proved, prove};
use sniffgate_engine::{Prefix, Window};

use crate::{bytes_needed, content, content_within, essence};

/// What the bytes prove or suggest, before a container is narrowed.
const ESSENCE_BY_NAME: &[(&[&str], &str)] = &[
    (&[".png"], "image/png"),
    (&[".jpg"], "image/jpeg"),
    (&[".gif"], "image/gif"),
    (&[".webp"], "image/webp"),
    (&[".avif"], "image/avif"),
    (&[".heic"], "image/heic"),
    (&[".jxl"], "image/jxl"),
    (&[".bmp"], "image/bmp"),
    (&[".ico", ".cur"], "image/x-icon"),
    (&[".tiff"], "image/tiff"),
    (&[".svg"], "image/svg+xml"),
    (&[".mp4"], "video/mp4"),
    (&[".m4a"], "audio/mp4"),
    (&[".mov"], "video/quicktime"),
    (&[".3gp"], "video/3gpp"),
    (&[".3g2"], "video/3gpp2"),
    (&[".webm"], "video/webm"),
    (&[".ts"], "video/mp2t"),
    (&[".mpg"], "video/mpeg"),
    (&[".flv"], "video/x-flv"),
    (&[".wmv"], "video/x-ms-asf"),
    (&[".jp2"], "image/jp2"),
    (&[".caf"], "audio/x-caf"),
    (&[".au"], "audio/basic"),
    (&[".wv"], "audio/x-wavpack"),
    (&[".mkv", ".mka"], "video/x-matroska"),
    (&[".ogg"], "audio/ogg"),
    (&[".ogv"], "video/ogg"),
    (&[".avi"], "video/x-msvideo"),
    (&[".mp3", ".mp2"], "audio/mpeg"),
    (&[".aac"], "audio/aac"),
    (&[".flac"], "audio/flac"),
    (&[".wav"], "audio/wav"),
    (&[".aiff"], "audio/x-aiff"),
    (&[".mid"], "audio/midi"),
    (&[".woff"], "font/woff"),
    (&[".woff2"], "font/woff2"),
    (&[".ttf"], "font/ttf"),
    (&[".otf"], "font/otf"),
    (&[".ttc"], "font/collection"),
    (&[".eot"], "application/vnd.ms-fontobject"),
    (&[".pdf"], "application/pdf"),
    (&[".ps"], "application/postscript"),
    (&[".zip"], "application/zip"),
    (&[".gz"], "application/gzip"),
    (&[".bz2"], "application/x-bzip2"),
    (&[".xz"], "application/x-xz"),
    (&[".zst"], "application/zstd"),
    (&[".7z"], "application/x-7z-compressed"),
    (&[".rar"], "application/x-rar-compressed"),
    (&[".tar"], "application/x-tar"),
];

/// The samples that 512 bytes only suggest.
const SUGGESTED: &[&str] = &["red.svg", "blank.ps", "wedge.eot", "320k.mp3", "spaced-name.tar"];

pub fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "samples"].iter().collect()
}

pub fn sample(name: &str) -> Vec<u8> {
    fs::read(folder().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// Every sample's name and bytes, in order.
pub fn all() -> Vec<(String, Vec<u8>)> {
    let names =
        fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut samples: Vec<_> =
        names.filter(|name| name != "make.py").map(|name| (name.clone(), sample(&name))).collect();
    samples.sort();
    samples
}

fn expected(name: &str) -> Option<&'static str> {
    let row = ESSENCE_BY_NAME.iter().find(|(endings, _)| endings.iter().any(|ending| name.ends_with(ending)));
    Some(row.unwrap_or_else(|| panic!("{name} has no row")).1)
}

#[test]
fn every_format_has_a_sample() {
    let samples = all();
    for ending in ESSENCE_BY_NAME.iter().flat_map(|(endings, _)| *endings) {
        assert!(samples.iter().any(|(name, _)| name.ends_with(ending)), "{ending}");
    }
}

#[test]
fn every_sample_gets_its_type_at_every_prefix_length() {
    for (name, bytes) in all() {
        let content = content(&bytes);
        assert_eq!(essence(content), expected(&name), "{name}");
        assert_eq!(matches!(content, Content::Suggested(_)), SUGGESTED.contains(&name.as_str()), "{name}");
    }
}

#[test]
fn a_larger_window_gives_the_same_type() {
    for (name, bytes) in all() {
        let content = describe(Prefix::complete(&bytes).within(Window::MAX)).unwrap();
        assert_eq!(essence(content), expected(&name), "{name}");
    }
}

#[test]
fn a_larger_window_proves_a_high_bit_rate() {
    let content = content_within(&sample("320k.mp3"), Window::new(1445).unwrap());
    assert!(matches!(content, Content::Proved(_)), "{content:?}");
}

#[test]
fn a_proof_waits_for_no_more_than_its_evidence() {
    for (name, needed) in [
        ("red.png", 8),
        ("red.jpg", 5),
        ("red.gif", 8),
        ("red.webp", 20),
        ("red.avif", 12),
        ("red.mp4", 12),
        ("red.webm", 28),
        ("red.ogv", 35),
        ("opus.ogg", 53),
        ("32k.mp3", 108),
        ("summary.mp3", 26),
        ("long-tag.mp3", 10),
        ("320k.mp3", 37),
        ("hello.zip", 4),
        ("red.pdf", 16),
        ("red.ts", 377),
        ("posix.tar", 263),
    ] {
        assert_eq!(bytes_needed(&sample(name), |prefix| prove(prefix).is_ok()), Some(needed), "{name}");
    }
}

#[test]
fn a_tag_that_hides_the_audio_overrules_no_label_that_could_be_right() {
    let fitting = |name| {
        let found =
            detect_proved(Prefix::complete(&sample(name)).within(Window::CLASSIC), None).unwrap().unwrap();
        ["audio/mpeg", "audio/aac", "audio/flac", "audio/wav"].map(|label| found.fits(label))
    };
    assert_eq!(fitting("long-tag.mp3"), [true, true, true, false]);
    assert_eq!(fitting("silence.mp3"), [true, false, false, false]);
}

#[test]
fn mp3_is_one_format_whatever_its_tag_hides() {
    let mp3 = Format::named("audio/mpeg").unwrap();
    let Content::Proved(tagged) = content(&sample("long-tag.mp3")) else { panic!("it is not proved") };
    assert_eq!(tagged, mp3);
}
