//! Times the engine beside other sniffers.
//!
//!     cargo run --release --manifest-path bench/engine/Cargo.toml [DIRECTORY]
//!
//! The files under `DIRECTORY` take the place of the engine's own samples.

mod go;
mod growth;
mod race;

use std::{
    env, fs,
    hint::black_box,
    io::{self, Read},
    path::{Path, PathBuf},
    process::ExitCode,
};

use mime_classifier::{ApacheBugFlag, LoadContext, MimeClassifier, NoSniffFlag};
use mime_sniffer::MimeTypeSniffer;
use sniffgate_engine::{Head, Label, Prefix, Profile, Sniffer, Window};

use crate::race::{Entrant, race};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../crates/sniffgate-engine/tests/samples");
const WINDOW: Window = Window::CLASSIC;

fn main() -> ExitCode {
    let directory = env::args_os().nth(1).map_or(SAMPLES.into(), PathBuf::from);
    let files = match read_all(&directory) {
        Ok(files) if !files.is_empty() => files,
        failure => {
            let cause = failure.map_or_else(|error| error.to_string(), |_| "it holds no files".into());
            eprintln!("cannot read {}: {cause}", directory.display());
            return ExitCode::from(2);
        }
    };
    compare_with_peers(&files);
    compare_labels();
    growth::report();
    ExitCode::SUCCESS
}

fn compare_with_peers(files: &[Vec<u8>]) {
    let sniffer = Sniffer::new(&Label::read(Profile::Whatwg, &Head::new())).with_window(WINDOW);
    let classifier = MimeClassifier::new();
    let classify = |body: &[u8]| {
        classifier.classify(LoadContext::Browsing, NoSniffFlag::Off, ApacheBugFlag::Off, &None, body)
    };
    let mut entrants = vec![
        mime_sniffer(),
        Entrant::new("sniffgate-engine, from head to verdict", |body| sniff(None, body)),
        Entrant::new("sniffgate-engine, `sniff` alone", |body| {
            black_box(&sniffer).sniff(Prefix::complete(body))
        }),
        Entrant::new("mime_classifier", classify),
        Entrant::new("infer", infer::get),
    ];
    match go::entrant() {
        Ok(go) => entrants.push(go),
        Err(error) => println!("Go's http.DetectContentType is left out: cannot run `go`: {error}\n"),
    }

    let (on_files, on_text) = (race(&mut entrants, files), race(&mut entrants, &[text()]));
    println!("No label, the first {WINDOW} bytes. Time as a ratio to mime-sniffer's, and per call.\n");
    println!("| Sniffer | {} files | Text |\n|---|---|---|", files.len());
    for ((entrant, on_files), on_text) in entrants.iter().zip(on_files).zip(on_text) {
        println!("| {} | {on_files} | {on_text} |", entrant.name);
    }
}

fn compare_labels() {
    let labels = ["application/json", "text/html; charset=utf-8", "image/png", "text/plain"];
    let mut entrants = vec![mime_sniffer()];
    entrants.extend(labels.map(|label| Entrant::new(label, move |body| sniff(Some(label), body))));

    let results = race(&mut entrants, &[text()]);
    println!("\nThe engine on the same text, label and all.\n\n| Label | Text |\n|---|---|");
    for (entrant, result) in entrants.iter().zip(results).skip(1) {
        println!("| {} | {result} |", entrant.name);
    }
}

fn mime_sniffer<'a>() -> Entrant<'a> {
    Entrant::new("mime-sniffer", |body| body.sniff_mime_type().map(str::len))
}

/// The whole way from a field line to a verdict.
fn sniff(content_type: Option<&str>, body: &[u8]) -> impl Sized + use<> {
    let mut head = Head::new();
    if let Some(value) = black_box(content_type) {
        head.push("content-type", value.as_bytes());
    }
    let label = Label::read(black_box(Profile::Whatwg), &head);
    Sniffer::new(&label).with_window(WINDOW).sniff(Prefix::complete(body))
}

fn text() -> Vec<u8> {
    "Plain words, in lines of about the usual length, and no markup.\n"
        .bytes()
        .cycle()
        .take(WINDOW.get())
        .collect()
}

/// The start of each file under `directory`, in the order of their paths.
fn read_all(directory: &Path) -> io::Result<Vec<Vec<u8>>> {
    let mut entries = fs::read_dir(directory)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::path);
    let mut files = Vec::new();
    for entry in entries {
        if entry.file_type()?.is_dir() {
            files.extend(read_all(&entry.path())?);
        } else if entry.path().is_file() {
            let mut start = Vec::new();
            fs::File::open(entry.path())?.take(WINDOW.get() as u64).read_to_end(&mut start)?;
            files.push(start);
        }
    }
    Ok(files)
}
