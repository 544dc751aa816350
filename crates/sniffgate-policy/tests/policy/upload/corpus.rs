//! Other people's files, which are not part of this repository.

use std::fs;

use super::{allowing, bodies::*, run_pieces};

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/cases/files");

/// Each file's name, true type and bytes.
fn files() -> Vec<(String, String, Vec<u8>)> {
    let listing = fs::read_to_string(format!("{FILES}/expected.tsv")).unwrap();
    let rows: Vec<Vec<_>> = listing.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows.len(), 180);
    let read = |path| fs::read(format!("{FILES}/{path}")).unwrap();
    rows.into_iter().map(|row| (row[0].to_owned(), row[1].to_owned(), read(row[0]))).collect()
}

fn passes(allowed: &str, name: &str, label: &str, bytes: &[u8]) -> bool {
    let body = form(&[file("a", name, label, bytes)]);
    run_pieces(&allowing(&[allowed]), &format!("POST /\ncontent-type: {FORM_LABEL}"), None, &[&body])
        .verdict
        .is_ok()
}

#[test]
#[ignore = "needs outside data: real files, in ../shared"]
fn real_files_pass_a_list_of_their_own_type_by_their_name_or_their_label() {
    /// No registry that the check knows gives these files' types for their names.
    const UNREGISTERED: [&str; 3] = ["mimetype/3mf.3mf", "mimetype/tzfile", "mimetype/voc.voc"];
    let mut refused = Vec::new();
    for (name, essence, bytes) in files() {
        let by_name = (!UNREGISTERED.contains(&&*name)).then_some((&*name, "application/octet-stream"));
        for (sent_as, label) in [(&*name, &*essence), ("blob", &essence)].into_iter().chain(by_name) {
            refused.extend(
                (!passes(&essence, sent_as, label, &bytes))
                    .then(|| format!("{name} as {sent_as} under {label}")),
            );
        }
    }
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
#[ignore = "needs outside data: real files, in ../shared"]
fn real_files_pass_the_widest_wildcard_unless_they_run() {
    const OTHER_XML: [&str; 2] = ["application/x-amf", "application/vnd.adobe.xfdf"];
    let mut faults = Vec::new();
    for (name, essence, bytes) in files() {
        let is_markup = essence.ends_with("xml") || essence == "text/html" || OTHER_XML.contains(&&*essence);
        let runs = is_markup || essence == "application/wasm";
        let carelessly =
            [("blob", &*essence), (&*name, "application/octet-stream"), ("blob", "application/octet-stream")];
        for (sent_as, label) in carelessly.into_iter().chain([(&*name, &*essence)]) {
            faults.extend(
                (passes("*/*", sent_as, label, &bytes) == runs)
                    .then(|| format!("{name} as {sent_as} under {label}")),
            );
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
