use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use walkdir::WalkDir;

use super::audit::{Audit, Entry};
use crate::{
    inspect::{Client, Field, Source, Url},
    text,
};

/// One thing to audit.
pub enum Target {
    File(PathBuf),
    /// Not yet known to be valid.
    Url(String),
    Unreadable(PathBuf, anyhow::Error),
}

impl Target {
    pub fn audit(self, client: &Client) -> Entry {
        let (name, source) = match self {
            Self::File(path) => (path.display().to_string(), serve(&path)),
            Self::Url(url) => (Url::redact(&url), fetch(&url, client)),
            Self::Unreadable(path, error) => (path.display().to_string(), Err(error)),
        };
        let audit = source.and_then(|mut source| source.read_until(Audit::of));
        Entry { source: name, audit: audit.map_err(|error| format!("{error:#}")) }
    }
}

/// What an argument names. Links are followed, as a static server follows them.
pub fn named(input: &Path) -> impl Iterator<Item = Target> + use<> {
    let url = input.to_str().filter(|text| Url::is_meant(text)).map(|url| Target::Url(url.to_owned()));
    let walk = url.is_none().then(|| WalkDir::new(input).follow_links(true));
    let root = input.to_owned();
    let files = walk.into_iter().flatten().filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) if entry.file_type().is_file() => Some(Target::File(entry.into_path())),
        // To open a FIFO or to read a device could wait for ever.
        Ok(entry) => Some(Target::Unreadable(entry.into_path(), anyhow!("not a regular file"))),
        Err(error) => {
            let path = error.path().unwrap_or(&root).to_owned();
            let cause = error.into_io_error().map_or_else(|| anyhow!("a symbolic link loop"), Into::into);
            Some(Target::Unreadable(path, cause))
        }
    });
    url.into_iter().chain(files)
}

pub fn read_list(path: &Path) -> anyhow::Result<String> {
    if path.as_os_str() == "-" {
        return text::read_from(io::stdin()).context("cannot read standard input");
    }
    text::read(path)
}

/// The URLs in a list. A comment starts with `#`, at the start of a line or after a space.
pub fn listed(list: &str) -> impl Iterator<Item = Target> {
    list.lines().filter_map(|line| {
        // Lists that were joined keep their BOMs, and spreadsheets add quotes.
        let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '"');
        let mut comments = line.match_indices('#').map(|(at, _)| &line[..at]);
        let url = comments.find(|before| before.is_empty() || before.ends_with(is_padding)).unwrap_or(line);
        let url = url.trim_matches(is_padding);
        (!url.is_empty()).then(|| Target::Url(url.to_owned()))
    })
}

/// A file as a static server sends it. For an extension that it does not know, Apache sends no label,
/// which is the riskiest choice and so the one to audit.
fn serve(path: &Path) -> anyhow::Result<Source> {
    let mut source = Source::file(path)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let label = match &*extension {
        // For these `mime_guess` has a type that names no format in particular.
        "cur" => Some("image/x-icon"),
        "otf" => Some("font/otf"),
        extension => mime_guess::from_ext(extension).first_raw(),
    };
    let response = &mut source.response;
    response.path = format!("/file.{extension}");
    response.fields.extend(label.map(|label| Field::new("Content-Type", label)));
    response.fields.extend((extension == "svgz").then(|| Field::new("Content-Encoding", "gzip")));
    Ok(source)
}

fn fetch(url: &str, client: &Client) -> anyhow::Result<Source> {
    let source = client.get(Url::parse(url)?)?;
    ensure!(source.response.status < 400, "the server answered {}", source.response.status);
    Ok(source)
}
