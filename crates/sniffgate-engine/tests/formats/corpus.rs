//! Other people's files, which are not part of this repository.

use std::fs;
use std::path::Path;

use sniffgate_engine::format::{Detection, Extension, Format, choose_by_name, identify, respell, text};
use sniffgate_engine::{MimeType, Window};

use crate::{detection, streamed};

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/cases/files");

/// Files that get a narrower type than the one that they are listed under, which must still fit.
const DEPARTURES: &[(&str, &str)] = &[
    // Its major brand is `heic`.
    ("small/heif.heif", "image/heic"),
];

/// Each file's path, bytes and listed type.
fn files() -> Vec<(String, Vec<u8>, String)> {
    let listing = fs::read_to_string(Path::new(FILES).join("expected.tsv")).unwrap();
    let rows: Vec<Vec<_>> = listing.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.len(), 180);
    let read = |name| fs::read(Path::new(FILES).join(name)).unwrap();
    // The list has no type for Creative's voice files.
    let listed = |row: &[&str]| if row[0] == "mimetype/voc.voc" { "audio/x-voc" } else { row[1] }.to_owned();
    rows.into_iter().map(|row| (row[0].to_owned(), read(row[0]), listed(&row))).collect()
}

#[test]
#[ignore = "needs outside data: real files, in ../shared"]
fn real_files_under_their_names_get_their_format_and_no_other_is_taken_for_one() {
    let mut faults = Vec::new();
    for (name, bytes, listed) in files() {
        let departure = DEPARTURES.iter().find(|(file, _)| *file == name).map(|(_, essence)| *essence);
        let expected = Format::named(departure.unwrap_or(&listed));
        if expected.is_some_and(|format| !format.can_be_ruled_out()) {
            // The bytes show no other format, and with the name they give this one.
            let chosen = Extension::of(name.as_bytes())
                .and_then(|name| streamed(&bytes, Window::CLASSIC, |prefix| choose_by_name(prefix, name)));
            let identified = identify(&bytes, Some(&name));
            let found = chosen.or(detection(&bytes, &name).map(Detection::format));
            if found != expected || identified.is_some_and(|format| Some(format) != expected) {
                faults.push(format!("{name}, listed as {listed}: {found:?}, {identified:?}"));
            }
            continue;
        }
        // This one's list of tracks, which are all sound, lies past byte 512.
        let in_larger_window =
            if name == "small/mp4-with-audio.mp4" { Format::named("audio/mp4") } else { expected };
        let found = detection(&bytes, &name);
        let label_stays = found.is_none_or(|found| respell(&listed).is_some_and(|label| found.fits(label)));
        if found.map(Detection::format) != expected
            || identify(&bytes, Some(&name)) != in_larger_window
            || !label_stays
        {
            faults.push(format!("{name}, listed as {listed}: {found:?}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs outside data: real files, in ../shared"]
fn real_files_without_names_get_no_format_that_their_own_label_does_not_fit() {
    for (name, bytes, listed) in files() {
        if let Some(found) = detection(&bytes, "") {
            assert!(respell(&listed).is_some_and(|label| found.fits(label)), "{name}: {found:?}");
        }
    }
}

#[test]
#[ignore = "needs outside data: real files, in ../shared"]
fn real_text_is_text_and_real_binary_data_of_unknown_formats_is_not() {
    const OTHER_TEXT: &[&str] = &[
        "application/x-ndjson",
        "application/x-subrip",
        "application/x-amf",
        "application/vnd.fdf",
        "application/vnd.adobe.xfdf",
    ];
    for (name, bytes, listed) in files() {
        let mime_type = MimeType::parse(listed.as_bytes()).unwrap();
        let is_text = listed.starts_with("text/")
            || mime_type.is_xml()
            || mime_type.is_json()
            || OTHER_TEXT.contains(&&*listed);
        if !Format::named(&listed).is_some_and(Format::can_be_ruled_out) {
            assert_eq!(streamed(&bytes, Window::CLASSIC, text).is_some(), is_text, "{name}");
        }
    }
}
