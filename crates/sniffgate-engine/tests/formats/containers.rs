//! Containers, narrowed by what the window shows and by the name.

use sniffgate_engine::format::{Extension, detect_proved};

use crate::samples::sample;
use crate::{bytes_needed, detection};

const OLE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0\0";
const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

/// The entries of a ZIP, uncompressed. A writer that streams does not state their sizes.
fn zip(entries: &[(&str, &[u8])], is_streamed: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (name, data) in entries {
        let size = if is_streamed { 0 } else { data.len() as u32 };
        bytes.extend(b"PK\x03\x04\x14\0");
        bytes.extend([if is_streamed { 8 } else { 0 }, 0]);
        bytes.extend([0; 10]);
        bytes.extend(size.to_le_bytes().repeat(2));
        bytes.extend([name.len() as u8, 0, 0, 0]);
        bytes.extend([name.as_bytes(), data].concat());
    }
    bytes
}

fn book() -> Vec<u8> {
    zip(&[("mimetype", b"application/epub+zip"), ("META-INF/container.xml", b"")], false)
}

fn office(main_part: &str, is_streamed: bool) -> Vec<u8> {
    zip(&[("[Content_Types].xml", &[1; 90]), ("_rels/.rels", &[2; 40]), (main_part, b"")], is_streamed)
}

/// As Microsoft Office writes them: the first entry fills the window.
fn large_office() -> Vec<u8> {
    zip(&[("[Content_Types].xml", &[1; 900]), ("word/document.xml", b"")], false)
}

pub fn packages() -> Vec<Vec<u8>> {
    vec![book(), office("word/document.xml", false), office("xl/workbook.xml", true), large_office()]
}

fn dng() -> Vec<u8> {
    [&b"MM\0*\0\0\0\x08\0\x02\x01\0"[..], &[0; 10], b"\xc6\x12", &[0; 10]].concat()
}

#[test]
fn the_window_narrows_a_container() {
    for (bytes, extension) in [
        (book(), "epub"),
        (zip(&[("mimetype", b"application/vnd.oasis.opendocument.text"), ("a", b"")], true), "odt"),
        (zip(&[("mimetype", b"application/vnd.oasis.opendocument.text-template"), ("a", b"")], false), "ott"),
        (office("word/document.xml", false), "docx"),
        (office("xl/_rels/workbook.xml.rels", true), "xlsx"),
        (zip(&[("ppt/", b""), ("ppt/presentation.xml", b"")], false), "pptx"),
        (zip(&[("AndroidManifest.xml", b"")], false), "apk"),
        (dng(), "dng"),
        (sample("sound.webm"), "weba"),
        (sample("sound.mka"), "mka"),
        (sample("sound.mp4"), "m4a"),
    ] {
        let found = detection(&bytes, "").unwrap();
        assert_eq!(found.format().extension(), extension);
        assert!(found.is_proved() && !found.used_name() && !found.is_unknown_package(), "{found:?}");
    }
}

#[test]
fn a_container_that_only_resembles_a_narrower_format_stays_as_it_is() {
    for (bytes, extension) in [
        (zip(&[("mimetype", b"image/svg+xml"), ("a", b"")], false), "zip"),
        (zip(&[("mimetype", b"image/png"), ("a", b"")], false), "zip"),
        (zip(&[("a", b""), ("mimetype", b"application/epub+zip"), ("b", b"")], false), "zip"),
        (zip(&[("word/", b""), ("word/list.txt", b"")], false), "zip"),
        (zip(&[("report.docx", &office("word/document.xml", false))], true), "zip"),
        (sample("red.tiff"), "tif"),
        (sample("red.webm"), "webm"),
        (sample("sound-first.webm"), "webm"),
        (sample("sound-first.mp4"), "mp4"),
        (sample("fragmented.mp4"), "mp4"),
    ] {
        assert_eq!(
            detection(&bytes, "").unwrap().format().extension(),
            extension,
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn the_name_narrows_a_container_and_nothing_else() {
    for (bytes, name, extension, used_name) in [
        (large_office(), "minutes.docx", "docx", true),
        (office("word/document.xml", false), "minutes.docm", "docm", true),
        (office("word/document.xml", false), "minutes.zip", "zip", false),
        (office("word/document.xml", false), "minutes.doc", "docx", false),
        (book(), "voyage.docx", "epub", false),
        (sample("hello.zip"), "tool.jar", "jar", true),
        (sample("hello.zip"), "chair.usdz", "usdz", true),
        (sample("hello.zip"), "photo.png", "zip", false),
        (OLE.to_vec(), "budget.xls", "xls", true),
        (OLE.to_vec(), "mail.msg", "msg", true),
        (OLE.to_vec(), "with-password.xlsx", "xlsx", true),
        (OLE.to_vec(), "app.apk", "ole", false),
        (sample("red.tiff"), "DSC_0007.NEF", "nef", true),
        (sample("red.png"), "DSC_0007.NEF", "png", false),
        (sample("red.3gp"), "memo.m4a", "m4a", true),
        (sample("red.wmv"), "song.wma", "wma", true),
        (sample("red.pdf"), "logo.ai", "ai", true),
        (sample("long-tag.mp3"), "song.flac", "flac", true),
        (sample("silence.mp3"), "song.flac", "mp3", false),
    ] {
        let found = detection(&bytes, name).unwrap();
        assert_eq!((found.format().extension(), found.used_name()), (extension, used_name), "{name}");
    }
}

#[test]
fn a_label_stays_unless_the_bytes_or_the_name_know_better() {
    for (bytes, name, label, stays) in [
        (sample("hello.zip"), "", DOCX, true),
        (sample("hello.zip"), "a.zip", "application/x-zip-compressed", true),
        (sample("hello.zip"), "a.docx", "application/zip", false),
        (sample("hello.zip"), "a.apk", "application/java-archive", false),
        (sample("hello.zip"), "", "application/msword", false),
        (book(), "", "application/zip", false),
        (large_office(), "a.doc", "application/msword", true),
        (office("word/document.xml", false), "", "application/vnd.ms-word.document.macroenabled.12", true),
        (OLE.to_vec(), "", "application/vnd.ms-excel", true),
        (dng(), "", "image/tiff", false),
        (sample("sound.webm"), "", "video/webm", true),
        (sample("sound.mp4"), "", "video/mp4", true),
        (sample("red.pdf"), "a.ai", "application/pdf", true),
    ] {
        assert_eq!(detection(&bytes, name).unwrap().fits(label), stays, "{label} on {name:?}");
    }
}

#[test]
fn an_unknown_label_may_be_right_on_a_container_whose_name_does_not_side_with_the_bytes() {
    for (file, name, admits) in [
        ("hello.zip", "design.sketch", true),
        ("hello.zip", "a.zip", false),
        ("hello.zip", "a.docx", false),
        ("red.pdf", "", true),
        ("red.pdf", "a.pdf", false),
        ("sound.webm", "voice.webm", false),
        ("red.png", "", false),
    ] {
        assert_eq!(
            detection(&sample(file), name).unwrap().admits_unknown_labels(),
            admits,
            "{file} as {name:?}"
        );
    }
}

#[test]
fn an_office_file_of_unknown_kind_is_told_from_a_plain_zip() {
    let is_unknown_package = |bytes: &[u8], name| detection(bytes, name).unwrap().is_unknown_package();
    assert!(is_unknown_package(&large_office(), ""));
    assert!(!is_unknown_package(&large_office(), "a.docx") && !is_unknown_package(&large_office(), "a.zip"));
    assert!(!is_unknown_package(&sample("hello.zip"), ""));
}

#[test]
fn narrowing_waits_for_no_more_than_its_evidence() {
    for (bytes, name, needed) in [
        (sample("hello.zip"), "", 31),
        (sample("hello.zip"), "a.docx", 27),
        (book(), "", 59),
        (large_office(), "", 49),
        (b"\0\0\0\x10ftypisom\0\0\0\0\0\x10\0\0mdatdata".to_vec(), "", 22),
    ] {
        let extension = Extension::of(name.as_bytes());
        assert_eq!(
            bytes_needed(&bytes, |prefix| detect_proved(prefix, extension).is_ok()),
            Some(needed),
            "{name}"
        );
    }
}
