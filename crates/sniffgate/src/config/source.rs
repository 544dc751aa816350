//! The text of a configuration file, and errors that point into it.

use std::{
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::anyhow;
use serde::Deserialize;
use toml::{
    Value,
    de::{DeTable, Deserializer},
};

use super::{file::File, mistake};
use crate::text;

/// The default, for a run without a file, is an empty text.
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
        let document = DeTable::parse(&self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let (_, line) = self.line(span.start);
            self.error(span, mistake::in_syntax(error.message(), line))
        })?;
        File::deserialize(Deserializer::from(document.clone())).map_err(|error| {
            let span = error.span().unwrap_or_default();
            self.error(span.clone(), mistake::in_setting(error.message(), document.get_ref(), span.start))
        })
    }

    /// The routes' tables, as they are written.
    pub fn routes(&self) -> Vec<Value> {
        let mut document: toml::Table = self.text.parse().unwrap_or_default();
        match document.remove("route") {
            Some(Value::Array(routes)) => routes,
            _ => Vec::new(),
        }
    }

    /// The strings that the routes give for `key`, alone or in a list, as they are written.
    pub fn route_values(&self, key: &str) -> Vec<String> {
        let routes = self.routes();
        let values = routes.iter().filter_map(|route| route.get(key));
        let items =
            values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), |list| list));
        items.filter_map(Value::as_str).map(str::to_owned).collect()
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
