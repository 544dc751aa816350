//! The judgement: which files an entry of `allow` admits, by their bytes, names and labels.

use sniffgate_policy::{Format, Window};

use super::{allowing, bodies::*, outcome, request, store};
use crate::support::*;

const ELF: &[u8] = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0";
const OLE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0\0\0";
const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
const GPX: &str = "application/gpx+xml";
const TRACK: &[u8] = b"<?xml version=\"1.0\"?>\n<gpx version=\"1.1\"></gpx>";
const REFUSED: &str = "415 type";

/// Each row has an entry, a file's name, label and bytes, and what comes of it.
#[track_caller]
fn assert_rows(rows: &[(&str, &str, &str, &[u8], &str)]) {
    for &(allowed, name, label, bytes, expected) in rows {
        let head = format!("POST /\ncontent-type: {FORM_LABEL}");
        let found = outcome(&allowing(&[allowed]), &head, &form(&[file("a", name, label, bytes)]));
        assert_eq!(found, expected, "{allowed} {name} {label} {}", bytes.escape_ascii());
    }
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../sniffgate-engine/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn bytes_that_prove_a_format_decide() {
    assert_rows(&[
        ("image/*", "a", OCTETS, PNG, "image/png"),
        ("image/*", "a.exe", "image/png", JPEG, "image/jpeg"),
        ("IMAGE/JPG", "a", OCTETS, JPEG, "image/jpeg"),
        ("image/png", "a.png", "image/png", JPEG, REFUSED),
        ("image/*", "a.png", "image/png", HTML, REFUSED),
        ("image/*", "a.png", "image/png", ELF, REFUSED),
        ("image/*", "a.png", "image/png", BINARY, REFUSED),
        ("image/*", "a.bmp", "image/bmp", b"BMW sold more cars this year", REFUSED),
        ("image/*", "a.png", "image/png", b"", REFUSED),
        ("text/csv", "a.csv", "text/csv", ELF, REFUSED),
        ("model/stl", "a.stl", "model/stl", ELF, REFUSED),
        ("model/stl", "a.stl", "model/stl", ZIP, REFUSED),
        ("application/vnd.ms-project", "a.mpp", OCTETS, PDF, REFUSED),
        (GPX, "a.gpx", GPX, ZIP, REFUSED),
        (OCTETS, "a", OCTETS, BINARY, OCTETS),
        ("binary/octet-stream", "a", OCTETS, BINARY, OCTETS),
        (OCTETS, "a", OCTETS, PNG, REFUSED),
        (OCTETS, "a", OCTETS, ELF, REFUSED),
        ("application/pdf", "a.whl", "application/pdf", b"junk\n%PDF-1.4\n", REFUSED),
        ("application/pdf", "a.pdf", OCTETS, b"junk\n%PDF-1.4\n", "application/pdf"),
        ("application/pdf", "a.pdf", OCTETS, b"<html><script>alert(1)</script>%PDF-1.4\n", REFUSED),
    ]);
}

#[test]
fn within_a_family_the_name_chooses_or_else_the_label() {
    assert_rows(&[
        (DOCX, "a%2EDocx", "image/png", ZIP, DOCX),
        (DOCX, "blob", DOCX, ZIP, DOCX),
        (DOCX, "a.zip", DOCX, ZIP, REFUSED),
        (DOCX, "a.ipa", OCTETS, ZIP, REFUSED),
        (DOCX, "a.docx", DOCX, HTML, REFUSED),
        (DOCX, "a.doc", DOCX, OLE, REFUSED),
        ("application/msword", "a.tmp", "application/msword", OLE, "application/msword"),
        ("application/zip", "a.apk", "application/zip", ZIP, REFUSED),
        ("text/csv", "a.csv", "application/vnd.ms-excel", TEXT, "text/csv"),
        ("text/csv", "blob", "text/csv", TEXT, "text/csv"),
        ("text/csv", "a.json", "text/csv", TEXT, REFUSED),
        ("text/csv", "blob", OCTETS, TEXT, REFUSED),
        ("application/json", "blob", "application/ld+json", TEXT, "application/json"),
        ("text/plain", "a.md", OCTETS, TEXT, "text/markdown"),
        ("text/plain", "a.eml", "message/rfc822", TEXT, "text/plain"),
        ("text/plain", "a.txt", "text/plain", b"", "text/plain"),
        ("text/plain", "a.css", "text/plain", TEXT, REFUSED),
        ("text/html", "a.html", "text/html", TEXT, "text/html"),
        ("image/*", "a.md", "image/png", TEXT, REFUSED),
    ]);
}

#[test]
fn a_recording_passes_under_each_type_that_recorders_give_it() {
    let (voice, matroska, heic) = (sample("sound.webm"), sample("red.mkv"), sample("red.heic"));
    assert_rows(&[
        ("audio/webm", "blob", "video/webm", &voice, "audio/webm"),
        ("video/webm", "blob", "audio/webm", &voice, "audio/webm"),
        ("video/webm", "blob", "video/webm;codecs=h264", &matroska, "video/x-matroska"),
        ("video/webm", "a.mkv", OCTETS, &matroska, REFUSED),
        ("image/heif", "a.heif", OCTETS, &heic, "image/heic"),
    ]);
}

#[test]
fn a_type_that_the_tables_lack_goes_by_its_extension_or_its_label() {
    let visio = "application/vnd.ms-visio.drawing.main+xml";
    assert_rows(&[
        ("message/rfc822", "a.eml", OCTETS, TEXT, "message/rfc822"),
        ("message/rfc822", "blob", "message/rfc822", TEXT, "message/rfc822"),
        ("message/rfc822", "a.eml", "message/rfc822", BINARY, REFUSED),
        ("message/rfc822", "a.eml", "message/rfc822", HTML, REFUSED),
        ("message/rfc822", "a.txt", "text/plain", TEXT, REFUSED),
        ("model/stl", "a.STL", OCTETS, BINARY, "model/stl"),
        ("model/stl", "a.stl", OCTETS, TEXT, "model/stl"),
        ("model/stl", "a.osm", "model/stl", TRACK, REFUSED),
        ("application/vnd.adobe.xfdf", "a.xfdf", OCTETS, TRACK, "application/vnd.adobe.xfdf"),
        ("application/geo+json", "a.json", "application/geo+json", TEXT, "application/geo+json"),
        ("application/geo+json", "a.geojson", OCTETS, BINARY, REFUSED),
        ("application/vnd.ms-project", "a.mpp", OCTETS, OLE, "application/vnd.ms-project"),
        ("image/x-gimp-gbr", "a.gbr", OCTETS, BINARY, "image/x-gimp-gbr"),
        (visio, "a.vsdx", OCTETS, ZIP, "application/vnd.ms-visio.drawing"),
        ("application/x-director", "a.cxt", OCTETS, BINARY, "application/x-director"),
        ("application/mbox", "a.mbx", OCTETS, BINARY, "application/mbox"),
        ("application/xhtml+xml", "a.xhtml", OCTETS, TRACK, "application/xhtml+xml"),
        (GPX, "a.gpx", "text/xml", TRACK, GPX),
        (GPX, "a.gpx", GPX, TEXT, REFUSED),
        (GPX, "a.gpx", GPX, SVG, REFUSED),
        (GPX, "a.gpx", GPX, b"<?xml version='1.0'?><x:html xmlns:x='http://www.w3.org/1999/xhtml'>", REFUSED),
        (GPX, "a.gpx", "image/svg+xml", TRACK, "415 label"),
    ]);
}

#[test]
fn a_label_that_the_tables_lack_needs_bytes_of_its_family() {
    let (video, ape) = (sample("red.mkv"), b"MAC \x96\x0f\0\0");
    type Files<'a> = &'a [&'a [u8]];
    let families: [(&str, Files<'_>, Files<'_>); 6] = [
        ("application/vnd.example+zip", &[ZIP], &[BINARY, TRACK]),
        ("application/vnd.ms-visio.template.main+xml", &[ZIP, TRACK], &[BINARY]),
        ("application/vnd.ms-package.3dmanufacturing-3dmodel+xml", &[ZIP], &[BINARY]),
        ("application/x-sh", &[TEXT], &[BINARY]),
        ("application/x-example", &[ZIP, OLE, ape], &[ELF, SVG, PDF, &video]),
        ("audio/x-example", &[&video], &[ZIP]),
    ];
    for (essence, fitting, others) in families {
        fitting.iter().for_each(|bytes| assert_rows(&[(essence, "blob", essence, bytes, essence)]));
        others.iter().for_each(|bytes| assert_rows(&[(essence, "blob", essence, bytes, REFUSED)]));
    }
}

#[test]
fn no_format_hides_that_a_server_takes_its_extension_for_a_page() {
    for extension in Format::ALL.iter().flat_map(|format| format.extensions()) {
        let guessed = mime_guess::from_ext(extension).first_raw().unwrap_or_default();
        if ["/xml", "+xml", "/html", "/javascript"].iter().any(|end| guessed.ends_with(end)) {
            assert_eq!(outcome(&store(), &format!("PUT /b/a.{extension}"), PNG), "415 label", "{extension}");
        }
    }
}

#[test]
fn a_wildcard_admits_all_under_it_that_does_not_run() {
    assert_rows(&[
        ("*/*", "a.docx", DOCX, ZIP, DOCX),
        (
            "*/*",
            "a.vsdx",
            "application/vnd.ms-visio.drawing.main+xml",
            ZIP,
            "application/vnd.ms-visio.drawing",
        ),
        ("*/*", "a", OCTETS, BINARY, OCTETS),
        ("*/*", "a.py", OCTETS, TEXT, "text/plain"),
        ("*/*", "a.xfdf", "application/vnd.adobe.xfdf", TRACK, REFUSED),
        ("*/*", "a.png", OCTETS, SVG, REFUSED),
        ("*/*", "a.gpx", OCTETS, TRACK, REFUSED),
        ("*/*", "a", OCTETS, HTML, REFUSED),
        ("*/*", "a", OCTETS, ELF, REFUSED),
        ("*/*", "a.js", OCTETS, TEXT, "415 label"),
        ("application/*", "a.zip", OCTETS, ZIP, "application/zip"),
        ("application/*", "a.txt", "text/plain", TEXT, REFUSED),
        ("application/*", "blob", "application/x-sh", TEXT, "text/plain"),
        ("text/*", "a.ics", OCTETS, TEXT, "text/calendar"),
        ("text/*", "a.txt", "text/plain", BINARY, REFUSED),
        ("model/*", "a.stl", OCTETS, BINARY, "model/stl"),
        ("model/*", "a", "model/junk", BINARY, REFUSED),
        ("message/*", "a.eml", OCTETS, TEXT, "message/rfc822"),
        ("image/*", "a.tga", "image/x-tga", BINARY, REFUSED),
        ("image/*", "a.dxf", "image/vnd.dxf", TEXT, REFUSED),
    ]);
}

#[test]
fn a_rare_format_passes_as_itself_and_as_its_family_but_a_name_makes_no_picture() {
    let (ape, tiff) = (b"MAC \x96\x0f\0\0", sample("red.tiff"));
    let shortcut = b"L\0\0\0\x01\x14\x02\0\0\0\0\0";
    assert_rows(&[
        ("audio/ape", "a", OCTETS, ape, "audio/x-ape"),
        ("audio/*", "a", OCTETS, ape, "audio/x-ape"),
        (OCTETS, "a.ape", OCTETS, ape, "audio/x-ape"),
        ("audio/*", "a.ape", "audio/x-ape", BINARY, REFUSED),
        ("application/sla", "a.stl", OCTETS, BINARY, "model/stl"),
        (OCTETS, "a.stl", OCTETS, BINARY, OCTETS),
        ("application/zip", "a.xmind", OCTETS, ZIP, "application/zip"),
        ("application/x-xmind", "a.xmind", OCTETS, ZIP, "application/vnd.xmind.workbook"),
        ("image/vnd.dgn", "a.dgn", OCTETS, OLE, "image/vnd.dgn"),
        ("image/*", "a.dgn", "image/vnd.dgn", OLE, REFUSED),
        ("image/*", "a.xpm", OCTETS, b"/* XPM */", REFUSED),
        ("image/*", "a.svs", OCTETS, &tiff, "image/tiff"),
        ("image/x-dcraw", "a.srw", OCTETS, &tiff, "image/x-samsung-srw"),
        ("image/x-dcraw", "a.tif", OCTETS, &tiff, REFUSED),
        ("*/*", "a.dxf", OCTETS, TEXT, "image/vnd.dxf"),
        ("*/*", "a.dxf", OCTETS, HTML, REFUSED),
        ("*/*", "a.dbf", OCTETS, ELF, REFUSED),
        ("*/*", "a.fodt", OCTETS, TRACK, REFUSED),
        ("application/*", "a.plist", OCTETS, TRACK, REFUSED),
        ("*/*", "a.lnk", OCTETS, shortcut, REFUSED),
    ]);
}

#[test]
fn knowing_a_rare_format_shuts_no_file_out_of_the_list_of_its_family() {
    let stata = &[&b"<stata_dta><header><release>118</release><K>"[..], BINARY].concat();
    let (voice, word_2) = (b"Creative Voice File\x1a\x1a\0", &[b"\xdb\xa5\x2d\0", BINARY].concat());
    assert_rows(&[
        ("application/zip", "a.asice", OCTETS, ZIP, "application/zip"),
        ("application/zip", "a.idml", OCTETS, ZIP, "application/zip"),
        ("application/zip", "a.hwpx", OCTETS, ZIP, "application/zip"),
        ("application/zip", "a.sldx", OCTETS, ZIP, "application/zip"),
        ("application/x-bdoc", "a.bdoc", OCTETS, ZIP, "application/vnd.etsi.asic-e+zip"),
        ("audio/x-unknown", "a", "audio/x-unknown", voice, "audio/x-unknown"),
        (OCTETS, "a.doc", OCTETS, word_2, OCTETS),
        (OCTETS, "a.wmf", OCTETS, b"\x01\0\x09\0\0\x03\0\0\0\0", OCTETS),
        (OCTETS, "a.dta", OCTETS, stata, "application/x-stata-dta"),
        ("*/*", "a.dta", OCTETS, stata, "application/x-stata-dta"),
        ("*/*", "a.xml", "application/x-stata-dta", stata, REFUSED),
    ]);
}

#[test]
fn markup_is_text_only_where_nothing_would_serve_it_as_a_page() {
    let utf16: Vec<u8> = "\u{FEFF}<html><p>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let hidden = [[b' '; 600].as_slice(), HTML].concat();
    let behind_long_comment = [b"<!--", [b'x'; 600].as_slice(), b"-->", HTML].concat();
    let pages =
        [HTML, b"\xEF\xBB\xBF<p>a", b"<!--x--><b>", b"<script\nsrc=a>", b"<svg/onload=a>", b"<img src=a>"];
    for page in pages.into_iter().chain([SVG, TRACK, &utf16, &hidden, &behind_long_comment]) {
        assert_rows(&[
            ("text/plain", "a.txt", "text/plain", page, "text/plain"),
            ("text/csv", "a.csv", "application/vnd.ms-excel", page, "text/csv"),
            ("text/plain", "a.txt", OCTETS, page, REFUSED),
            ("text/plain", "a.txt", "text/plain, */*", page, REFUSED),
            ("text/plain", "a.txt", "\"text/plain\"", page, REFUSED),
            ("text/plain", "a.txt", "text/plain x", page, REFUSED),
            ("text/plain", "a.rs", "text/plain", page, REFUSED),
            ("text/plain", "blob", "text/plain", page, REFUSED),
            ("text/plain", "a.svg", "text/plain", page, REFUSED),
        ]);
    }
    assert_rows(&[
        ("text/plain", "App.vue", OCTETS, b"<template>\n", "text/plain"),
        ("text/plain", "blob", OCTETS, b"<template>\n", REFUSED),
        ("text/plain", "a.whl", "text/plain", HTML, REFUSED),
        ("text/plain", "blob", OCTETS, b"<3 you", "text/plain"),
        ("text/plain", "blob", OCTETS, b"<ann@example.com> wrote:", "text/plain"),
    ]);
}

#[test]
fn xml_is_xml_however_it_opens() {
    let behind_long_comment = [b"<!--", [b'x'; 600].as_slice(), b"--><project/>"].concat();
    for xml in [
        TRACK,
        b"\xEF\xBB\xBF<?xml version='1.0'?><table>",
        b"<presets>",
        b"<!-- a --><project>",
        b"<a/>",
        &behind_long_comment,
    ] {
        assert_rows(&[
            ("application/xml", "a.xml", OCTETS, xml, "text/xml"),
            ("text/xml", "blob", "text/xml", xml, "text/xml"),
        ]);
    }
    assert_rows(&[
        ("text/xml", "a.xml", "text/xml", HTML, REFUSED),
        ("text/xml", "a.xml", "text/xml", TEXT, REFUSED),
    ]);
}

#[test]
fn a_found_file_tells_its_name_and_the_extension_of_its_type() {
    let policy = allowing(&["*/*", "model/stl"]);
    for (name, bytes, expected) in [
        (r"C:\Users\me\photo.png", JPEG, ("photo.png", "jpg")),
        ("../cube.stl", BINARY, ("cube.stl", "stl")),
        ("gear.SLDASM", OLE, ("gear.SLDASM", "sldasm")),
        ("photo.jpeg", JPEG, ("photo.jpeg", "jpg")),
        ("list.csv", TEXT, ("list.csv", "csv")),
        ("shell.php", TEXT, ("shell.php", "txt")),
        ("tool.exe", BINARY, ("tool.exe", "bin")),
    ] {
        let mut check =
            policy.check(&request(&format!("POST /\ncontent-type: {FORM_LABEL}")), None).unwrap().unwrap();
        check.feed(&form(&[file("a", name, OCTETS, bytes)])).unwrap();
        let found = &check.found()[0];
        assert_eq!((found.name().unwrap(), found.extension()), expected);
    }
}

#[test]
fn an_office_file_that_does_not_show_its_kind_passes_as_any_of_them() {
    let entry =
        b"PK\x03\x04\x14\0\x06\0\x08\0\0\0!\0\0\0\0\0\0\x04\0\0\0\x08\0\0\x13\0\x08\x02[Content_Types].xml";
    let package = [&entry[..], &[0; 600]].concat();
    assert_eq!(outcome(&allowing(&[DOCX]), "PUT /0f3a", &package), "application/zip");
    assert_eq!(outcome(&allowing(&[DOCX]), "PUT /a.xlsx", &package), "415 type");
}

#[test]
fn an_svg_with_a_long_prolog_needs_its_name_or_a_wider_window() {
    let drawing = [b"<!--", &[b' '; 600][..], b"-->", SVG].concat();
    let drawings = allowing(&["image/svg+xml"]);
    assert_eq!(outcome(&drawings, "PUT /a", &drawing), "415 type");
    assert_eq!(outcome(&drawings, "PUT /a.svg", &drawing), "image/svg+xml");
    assert_eq!(outcome(&drawings.window(Window::MAX), "PUT /a", &drawing), "image/svg+xml");
}
