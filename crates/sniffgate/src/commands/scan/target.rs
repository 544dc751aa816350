//! Opens one file or URL as the response that a browser would get, and audits it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::ensure;
use tokio::{runtime::Handle, task};

use super::{
    audit::{Audit, ScanEntry},
    walk::{Unreadable, Walk},
};
use crate::inspect::{self, Fetcher, Guards, ResponseReader, static_file, url};

/// One thing to audit.
pub enum ScanTarget {
    File(PathBuf),
    /// Not yet known to be valid.
    Url(String),
    Unreadable(Unreadable),
}

impl ScanTarget {
    pub async fn audit(self, fetcher: &Fetcher, guards: Arc<Guards>) -> ScanEntry {
        let (source, audit) = match self {
            Self::File(path) => (path.display().to_string(), audit_file(path, guards).await),
            Self::Url(url) => (inspect::redact(&url), audit_url(&url, fetcher, &guards).await),
            Self::Unreadable(Unreadable { path, cause }) => {
                (path.display().to_string(), Err(url::path_error(&path, cause)))
            }
        };
        ScanEntry { source, audit: audit.map_err(|error| format!("{error:#}")) }
    }
}

/// The targets that one argument stands for: a URL, a file, or every file under a directory.
pub fn expand(input: &Path) -> Box<dyn Iterator<Item = ScanTarget>> {
    match input.to_str().filter(|text| url::looks_like_url(text)) {
        Some(url) => Box::new([ScanTarget::Url(url.to_owned())].into_iter()),
        None => {
            Box::new(Walk::new(input).map(|file| file.map_or_else(ScanTarget::Unreadable, ScanTarget::File)))
        }
    }
}

async fn audit_url(text: &str, fetcher: &Fetcher, guards: &Guards) -> anyhow::Result<Audit> {
    let reader = fetcher.get(url::parse(text)?).await?;
    ensure!(reader.response.status < 400, "the server answered {}", reader.response.status);
    Audit::read(reader, guards).await
}

/// Audits a file as a static server sends it. Opening and reading block, so it all goes to a thread that may.
async fn audit_file(path: PathBuf, guards: Arc<Guards>) -> anyhow::Result<Audit> {
    let audit = move || {
        let mut reader = ResponseReader::file(&path)?;
        reader.response.path = static_file::url_path(&path);
        reader.response.fields = static_file::fields(&path);
        Handle::current().block_on(Audit::read(reader, &guards))
    };
    task::spawn_blocking(audit).await?
}
