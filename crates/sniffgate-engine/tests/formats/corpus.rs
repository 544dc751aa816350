//! Other people's files, which are not part of this repository.

use std::fs;
use std::path::Path;

use sniffgate_engine::format::{Format, respell};

use crate::{content, essence};

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/cases/files");

/// Files whose listed type is not the one to expect.
const DEPARTURES: &[(&str, &str)] = &[
    // Its major brand is `heic`. The listed label, image/heif, fits.
    ("small/heif.heif", "image/heic"),
    // WebKit plays it under this name only. The listed label, audio/aiff, fits.
    ("file-type/fixture.aif", "audio/x-aiff"),
];

/// Formats that are ZIP archives inside.
const ZIPPED: &[&str] = &["docx", "pptx", "epub", "odc", "odf", "sxc"];

#[test]
#[ignore = "needs ../shared"]
fn real_files_get_their_type_and_no_other_is_taken_for_a_format() {
    let listing = fs::read_to_string(Path::new(FILES).join("expected.tsv")).unwrap();
    let rows: Vec<Vec<_>> = listing.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.len(), 180);
    let mut known = 0;
    for row in rows {
        let (name, listed) = (row[0], row[1]);
        let departure = DEPARTURES.iter().find(|(file, _)| *file == name).map(|(_, essence)| *essence);
        let container = ZIPPED.iter().any(|ending| name.ends_with(ending)).then_some("application/zip");
        let expected = departure.or(container).or(respell(listed));
        let found = essence(content(&fs::read(Path::new(FILES).join(name)).unwrap()));
        assert_eq!(found, expected, "{name}");
        known += usize::from(Format::named(listed).is_some());
    }
    println!("{known} files are in a format of the table");
}
