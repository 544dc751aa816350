//! The files in `tools/browsers/cases`, whose notation `tools/browsers/recordings.py` describes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

/// Every case, after its file's name and its line.
pub fn read_all() -> Vec<(String, Value)> {
    let folder = fs::read_dir(project("tools/browsers/cases")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        let name = file.file_name().unwrap().display();
        for (line, number) in fs::read_to_string(&file).unwrap().lines().zip(1..) {
            cases.push((format!("{name}:{number}"), serde_json::from_str(line).unwrap()));
        }
    }
    cases
}

/// The bytes that a case's `body` stands for.
pub fn expand(notation: &str) -> Vec<u8> {
    let byte = |hex| u8::from_str_radix(hex, 16).unwrap();
    let Some(at) = notation.find(['%', '{']) else { return notation.into() };
    let (literal, rest) = notation.split_at(at);
    let (bytes, rest) = match rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        None => (vec![byte(&rest[1..3])], &rest[3..]),
        Some((inside, rest)) => match inside.split_once('*') {
            Some((count, hex)) => (vec![byte(hex); count.parse().unwrap()], rest),
            None => (sample(inside), rest),
        },
    };
    [literal.as_bytes(), &bytes, &expand(rest)].concat()
}

fn sample(name: &str) -> Vec<u8> {
    let folders = ["tools/browsers/samples", "crates/sniffgate-engine/tests/samples"];
    folders.iter().find_map(|folder| fs::read(project(folder).join(name)).ok()).expect(name)
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
