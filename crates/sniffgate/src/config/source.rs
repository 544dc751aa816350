//! The text of a configuration file, and errors that point into it.

use std::{
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::anyhow;

use super::{file::File, value};
use crate::text;

/// With no file, an empty one.
#[derive(Default)]
pub struct Source {
    path: Option<PathBuf>,
    text: String,
}

impl Source {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        Ok(Self { path: Some(path.to_owned()), text: text::read(path)? })
    }

    pub fn parse(&self) -> anyhow::Result<File> {
        toml::from_str(&self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            self.error(span.clone(), reword(error.message(), self.line(span.start).1))
        })
    }

    /// A path in the file is relative to the file.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(path)
    }

    /// `FILE:LINE: cause`.
    pub fn error(&self, span: Range<usize>, cause: impl Display) -> anyhow::Error {
        match &self.path {
            Some(path) => anyhow!("{}:{}: {cause:#}", path.display(), self.line(span.start).0),
            None => anyhow!("{cause:#}"),
        }
    }

    /// The number and text of the line at `offset`.
    fn line(&self, offset: usize) -> (usize, &str) {
        let index = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        (index + 1, self.text.lines().nth(index).unwrap_or_default())
    }
}

/// Puts the parser's message in the operator's terms.
fn reword(message: &str, line: &str) -> String {
    let key = line.split_once('=').map(|(key, _)| key.trim()).filter(|key| !key.contains([' ', '"', '\'']));
    let mut quoted = message.split('`').skip(1).step_by(2);
    if let Some(given) = quoted.next().filter(|_| message.starts_with("unknown field")) {
        value::unknown("key", given, quoted)
    } else if message.contains("expected a sequence") && line.trim_start().starts_with('[') {
        format!("this table can repeat, so it needs double brackets: [{}]", line.trim())
    } else if line.contains('\\') && (message.contains("escape") || message.contains("unicode")) {
        format!("{message}; put a Windows path in 'single quotes'")
    } else if line.contains(['“', '”', '‘', '’']) {
        format!("{message}; the line has typographic quotes, where TOML needs straight ones")
    } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        format!("{message}; the line has a no-break or wide space, where TOML needs a plain one")
    } else if let Some(key) = key {
        format!("{key}: {message}")
    } else {
        message.to_owned()
    }
}
