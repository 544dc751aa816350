//! The names of formats.

use sniffgate_engine::format::{Content, Format, respell};

use crate::content;
use crate::samples::{self, sample};

fn format_of(bytes: &[u8]) -> Format {
    match content(bytes) {
        Content::Proved(format) | Content::Suggested(format) => format,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_served_name_names_its_format_and_stays() {
    for (name, bytes) in samples::all() {
        let format = format_of(&bytes);
        assert_eq!(Format::named(format.essence()).map(Format::essence), Some(format.essence()), "{name}");
        assert_eq!(respell(format.essence()), Some(format.essence()), "{name}");
        assert!(format.fits(format.essence()), "{name}");
    }
}

#[test]
fn misspellings_get_the_served_name() {
    for (misspelt, served) in [
        ("image/jpg", "image/jpeg"),
        ("image/pjpeg", "image/jpeg"),
        ("image/x-png", "image/png"),
        ("image/x-ms-bmp", "image/bmp"),
        ("image/ico", "image/x-icon"),
        ("image/svg", "image/svg+xml"),
        ("audio/mp3", "audio/mpeg"),
        ("audio/x-wav", "audio/wav"),
        ("audio/wave", "audio/wav"),
        ("audio/x-m4a", "audio/mp4"),
        ("audio/x-flac", "audio/flac"),
        ("audio/opus", "audio/ogg"),
        ("video/x-m4v", "video/mp4"),
        ("video/avi", "video/x-msvideo"),
        ("application/x-pdf", "application/pdf"),
        ("application/font-woff", "font/woff"),
        ("application/x-font-ttf", "font/ttf"),
    ] {
        assert_eq!(respell(misspelt), Some(served));
        assert_eq!(Format::named(misspelt), Format::named(served));
    }
}

#[test]
fn other_labels_name_nothing() {
    for label in [
        "",
        "text/plain",
        "text/html",
        "application/octet-stream",
        "application/epub+zip",
        "image/x-canon-cr2",
    ] {
        assert_eq!((Format::named(label), respell(label)), (None, None), "{label}");
    }
}

#[test]
fn a_label_that_fits_the_container_is_spelt_well_and_stays() {
    for (name, label) in [
        ("animated.png", "image/apng"),
        ("red.heic", "image/heif"),
        ("red.ico", "image/vnd.microsoft.icon"),
        ("red.mp4", "audio/mp4"),
        ("silence.m4a", "video/mp4"),
        ("red.mov", "video/mp4"),
        ("red.3gp", "audio/3gpp"),
        ("sound.webm", "audio/webm"),
        ("red.mkv", "video/webm"),
        ("opus.ogg", "application/ogg"),
        ("red.ogv", "application/ogg"),
        ("wedge.ttf", "font/otf"),
        ("hello.zip", "application/x-zip-compressed"),
        ("hello.gz", "application/x-gzip"),
        ("hello.gz", "application/x-tar"),
        ("version-5.rar", "application/vnd.rar"),
    ] {
        assert_eq!(respell(label), Some(label));
        assert!(format_of(&sample(name)).fits(label), "{label} on {name}");
    }
}

#[test]
fn another_format_s_label_does_not_fit() {
    for (name, label) in [
        ("red.png", "image/jpeg"),
        ("red.png", "text/html"),
        ("red.heic", "image/jpeg"),
        ("red.avif", "image/heic"),
        ("red.mp4", "video/quicktime"),
        ("red.webm", "video/mp4"),
        ("silence.m4a", "audio/mpeg"),
        ("hello.gz", "application/zip"),
    ] {
        assert!(!format_of(&sample(name)).fits(label), "{label} on {name}");
    }
}

#[test]
fn only_what_cannot_run_script_and_can_be_shown_is_passive() {
    for (name, bytes) in samples::all() {
        let format = format_of(&bytes);
        let is_media =
            ["image/", "audio/", "video/", "font/"].iter().any(|kind| format.essence().starts_with(kind));
        let expected =
            (is_media && format != Format::SVG) || name.ends_with(".pdf") || name.ends_with(".eot");
        assert_eq!(format.is_passive(), expected, "{name}");
    }
}

#[test]
fn containers_are_the_formats_that_others_are_built_on() {
    for name in ["hello.zip", "hello.gz", "posix.tar", "red.tiff", "red.mp4", "opus.ogg", "red.mkv"] {
        assert!(format_of(&sample(name)).is_container(), "{name}");
    }
    for name in ["red.png", "red.jpg", "silence.mp3", "red.pdf", "red.svg"] {
        assert!(!format_of(&sample(name)).is_container(), "{name}");
    }
}

#[test]
fn a_format_is_shown_by_its_name() {
    assert_eq!(format!("{:?}", Format::SVG), r#"Format("image/svg+xml")"#);
}
