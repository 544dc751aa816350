//! The list of URLs that `--urls` names.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::Context;

use crate::{inspect::url::looks_like_url, text};

/// How much of a file is read to tell whether it is a list.
const SAMPLE_LENGTH: u64 = 8192;

/// Reads the list from a file, or from standard input if `path` is `-`.
pub fn read(path: &Path) -> anyhow::Result<String> {
    if path.as_os_str() == "-" {
        return text::read_from(io::stdin()).context("cannot read standard input");
    }
    text::read(path)
}

/// The URLs in a list. A comment starts with `#`, at the start of a line or after a space.
pub fn urls(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter_map(|line| {
        // Lists that were joined keep their BOMs, and spreadsheets add quotes.
        let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '"');
        let mut comments = line.match_indices('#').map(|(at, _)| &line[..at]);
        let url = comments.find(|before| before.is_empty() || before.ends_with(is_padding)).unwrap_or(line);
        let url = url.trim_matches(is_padding);
        (!url.is_empty()).then_some(url)
    })
}

/// Whether `path` is a regular file that starts like a list of URLs, and so may lack its `--urls`.
pub fn is_list(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file()
        && File::open(path).and_then(|file| file.take(SAMPLE_LENGTH).read_to_end(&mut start)).is_ok();
    let (text, _, _) = encoding_rs::UTF_8.decode(&start);
    let text = text.replace('\r', "\n");
    let (found, others): (Vec<_>, Vec<_>) = urls(&text).partition(|line| looks_like_url(line));
    // A playlist is a file in its own right. A list may have a heading, or a mistake.
    is_read && !text.starts_with("#EXTM3U") && !found.is_empty() && found.len() >= others.len()
}
