//! The names of formats.

use sniffgate_engine::MimeType;
use sniffgate_engine::format::{Content, Extension, Family, Format, TextFormat, is_for_reading, respell};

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
        ("audio/matroska", "audio/x-matroska"),
        ("video/matroska", "video/x-matroska"),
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
        "image/blob",
        "application/x-unheard-of+zip",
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
        ("hello.zip", "application/epub+zip"),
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
    for name in
        ["hello.zip", "hello.gz", "posix.tar", "red.tiff", "red.mp4", "opus.ogg", "red.mkv", "red.pdf"]
    {
        assert!(format_of(&sample(name)).is_container(), "{name}");
    }
    for name in ["red.png", "red.jpg", "silence.mp3", "red.svg"] {
        assert!(!format_of(&sample(name)).is_container(), "{name}");
    }
}

#[test]
fn a_format_is_shown_by_its_name() {
    assert_eq!(format!("{:?}", Format::SVG), r#"Format("image/svg+xml")"#);
    assert_eq!(format!("{:>14}", Format::SVG), " image/svg+xml");
}

#[test]
fn every_format_that_bytes_must_show_is_found_by_its_label_and_by_its_extension() {
    for &format in Format::ALL.iter().filter(|format| format.can_be_ruled_out()) {
        assert_eq!(Format::named(format.essence()), Some(format));
        assert_eq!(MimeType::parse(format.essence().as_bytes()).unwrap().essence(), format.essence());
        let name = format!("a.b/c.{}", format.extension().to_uppercase());
        assert_eq!(Extension::of(name.as_bytes()).and_then(Extension::format), Some(format));
    }
}

#[test]
fn no_format_is_a_page_or_script_and_neither_xml_nor_a_program_is_passive() {
    for &format in Format::ALL {
        let mime_type = MimeType::parse(format.essence().as_bytes()).unwrap();
        assert!(!mime_type.is_html() && !mime_type.is_javascript(), "{format}");
        assert!(!["application/xhtml+xml", "application/xslt+xml"].contains(&format.essence()));
        assert!(!format.essence().starts_with("multipart/"), "{format}");
        assert_eq!(mime_type.is_xml() && format.can_be_ruled_out(), format == Format::SVG, "{format}");
        assert!(
            !format.is_passive() || !(mime_type.is_xml() || format.family() == Family::Program),
            "{format}"
        );
    }
}

#[test]
fn only_the_last_extension_of_the_last_segment_counts() {
    let essence = |name: &[u8]| Extension::of(name)?.format().map(Format::essence);
    assert_eq!(essence(b"backup.png.tar.GZ"), Some("application/gzip"));
    assert_eq!(essence(b"\xff\xfe.jpeg"), Some("image/jpeg"));
    for name in [&b""[..], b"png", b"a.", b"a.png/b", b"a.png.html", b"a.p\xffg", b"a.pngpngpngpngpngpng"] {
        assert_eq!(Extension::of(name), None, "{}", name.escape_ascii());
    }
}

#[test]
fn a_name_chooses_among_kinds_of_text_but_never_markup_or_script() {
    for (name, expected) in [
        ("site.css", Some(("text/css", false))),
        ("site.webmanifest", Some(("application/json", false))),
        ("orders.CSV", Some(("text/csv", false))),
        ("party.ics", Some(("text/calendar", false))),
        ("zoe.vcf", Some(("text/vcard", false))),
        ("README.md", Some(("text/markdown", true))),
        ("build.log", Some(("text/plain", true))),
        ("app.js", Some(("text/plain", true))),
        ("page.html", None),
        ("feed.xml", None),
        ("logo.svg", None),
        ("download.php", None),
    ] {
        let text = Extension::of(name.as_bytes()).and_then(Extension::text);
        assert_eq!(text.map(|text| (text.essence(), text.is_for_reading())), expected, "{name}");
        assert_eq!(text.and_then(|text| TextFormat::named(text.essence())), text, "{name}");
    }
}

#[test]
fn a_system_s_mistake_is_known_for_its_own_extension_only() {
    let is_mistake = |name: &str, label| Extension::of(name.as_bytes()).unwrap().is_mislabelled_as(label);
    assert!(is_mistake("a.csv", "application/vnd.ms-excel") && is_mistake("a.ts", "video/vnd.dlna.mpeg-tts"));
    assert!(!is_mistake("a.xls", "application/vnd.ms-excel") && !is_mistake("a.csv", "video/mp2t"));
}

#[test]
fn text_is_for_reading_unless_a_browser_has_another_use_for_its_type() {
    for label in [
        "text/markdown",
        "text/x-patch",
        "text/x-log",
        "text/x-rust",
        "application/x-yaml",
        "application/sql",
    ] {
        assert!(is_for_reading(label), "{label}");
    }
    for label in [
        "text/html",
        "text/xml",
        "text/xsl",
        "text/a+xml",
        "text/javascript",
        "text/jscript",
        "text/css",
        "text/json",
        "text/x-vcard",
        "text/tab-separated-values",
        "text/vtt",
        "text/rtf",
        "text/pdf",
        "text/event-stream",
        "text/*",
        "application/x-ndjson",
        "application/x-javascript",
        "application/octet-stream",
        "image/x-sh",
    ] {
        assert!(!is_for_reading(label), "{label}");
    }
}
