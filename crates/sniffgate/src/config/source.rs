//! The text of a configuration file, and errors that point into it.

use std::{
    fmt::Display,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::anyhow;
use serde::de::DeserializeOwned;
use toml::{
    Spanned, Value,
    de::{DeTable, DeValue, Deserializer},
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
        let mut rest = document.clone();
        let policies = take_policies(rest.get_mut());
        let mut file: File = self.deserialize(rest, document.get_ref())?;
        for (route, keys) in file.route.iter_mut().zip(policies) {
            route.get_mut().policy = Some(self.deserialize(keys, document.get_ref())?);
        }
        Ok(file)
    }

    /// Reads `table`, which is a part of `document`.
    fn deserialize<T: DeserializeOwned>(
        &self,
        table: Spanned<DeTable<'_>>,
        document: &DeTable<'_>,
    ) -> anyhow::Result<T> {
        T::deserialize(Deserializer::from(table.clone())).map_err(|error| match error.span() {
            Some(span) => {
                self.error(span.clone(), mistake::in_setting(error.message(), document, span.start))
            }
            // A check of several keys together starts with the one that it blames.
            None => {
                let blamed = table.get_ref().keys().find(|key| error.message().starts_with(&**key.get_ref()));
                self.error(blamed.map_or(table.span(), Spanned::span), error.message())
            }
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

/// Takes the policy's keys out of each route, into a table of their own.
fn take_policies<'a>(document: &mut DeTable<'a>) -> Vec<Spanned<DeTable<'a>>> {
    let Some(DeValue::Array(routes)) = document.get_mut("route").map(Spanned::get_mut) else {
        return Vec::new();
    };
    let take = |route: &mut Spanned<DeValue<'a>>| {
        let span = route.span();
        let DeValue::Table(route) = route.get_mut() else { return Spanned::new(span, DeTable::new()) };
        Spanned::new(span, mistake::policy_keys().iter().filter_map(|&key| route.remove_entry(key)).collect())
    };
    routes.iter_mut().map(take).collect()
}
