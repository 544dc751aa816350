//! The guard on other people's real files, under their real names.

use std::{fs, path::Path};

use sniffgate_engine::format::{self, Format};

use crate::support::*;

/// Each file's path in a URL, its true type and its bytes.
fn files() -> Vec<(String, String, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/cases/files");
    let list = fs::read_to_string(folder.join("expected.tsv")).expect("../shared beside the repository");
    let file = |row: &str| {
        let columns: Vec<_> = row.split('\t').collect();
        (format!("/{}", columns[0]), columns[1].to_owned(), fs::read(folder.join(columns[0])).unwrap())
    };
    list.lines().skip(1).map(file).collect()
}

fn served(path: &str, label: &str, bytes: &[u8]) -> String {
    labelled(label).at(path).sends(&guard(), bytes).decision.served_type().unwrap().to_owned()
}

#[test]
#[ignore = "needs outside data: real files, in ../shared"]
fn a_true_label_stands() {
    let mut changed = Vec::new();
    for (path, essence, bytes) in files() {
        if served(&path, &essence, &bytes) != format::respell(&essence).unwrap_or(&essence) {
            changed.push(essence);
        }
    }
    // Two are text for reading, and one is vague.
    assert_eq!(changed, ["application/x-subrip", "audio/x-unknown", "text/cache-manifest"]);
}

#[test]
#[ignore = "needs outside data: real files, in ../shared"]
fn a_passive_file_gets_its_type_under_any_careless_label() {
    let mut count = 0;
    for (path, essence, bytes) in files() {
        let Some(format) = Format::named(&essence).filter(|format| format.is_passive()) else { continue };
        count += 1;
        let vague = ["", "binary/octet-stream"];
        // Bytes cannot show that these are wrong for GeoJSON.
        let wrong = ["text/plain", "text/html", "application/json", "image/blob"];
        for label in vague.into_iter().chain(wrong.into_iter().filter(|_| format.can_be_ruled_out())) {
            let sent = labelled(label).at(&path).sends(&guard(), &bytes);
            assert!(format.fits(sent.decision.served_type().unwrap()), "{path} as {label:?}: {sent:?}");
            assert!(!sent.is_sandboxed() && !sent.decision.is_attachment(), "{path} as {label:?}");
        }
    }
    assert!(count > 60, "{count}");
}
