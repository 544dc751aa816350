//! The list of URLs that `--urls` names.

use std::{io, path::Path};

use anyhow::Context;

use crate::text;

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
