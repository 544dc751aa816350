//! Opens one file or URL as the response that a browser would get, and audits it.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use tokio::{runtime::Handle, task};

use super::{
    audit::{Audit, ScanEntry},
    walk::{Unreadable, Walk},
};
use crate::inspect::{self, Fetcher, RawField, ResponseReader, url};

/// What a link to a file would escape in its name, such as `?`, `#` and `%`.
const ESCAPED_IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// One thing to audit.
pub enum ScanTarget {
    File(PathBuf),
    /// Not yet known to be valid.
    Url(String),
    Unreadable(Unreadable),
}

impl ScanTarget {
    pub async fn audit(self, fetcher: &Fetcher) -> ScanEntry {
        let (source, audit) = match self {
            Self::File(path) => (path.display().to_string(), audit_file(path).await),
            Self::Url(url) => (inspect::redact(&url), audit_url(&url, fetcher).await),
            Self::Unreadable(Unreadable { path, cause }) => (path.display().to_string(), Err(cause.into())),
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

async fn audit_url(text: &str, fetcher: &Fetcher) -> anyhow::Result<Audit> {
    let mut reader = fetcher.get(url::parse(text)?).await?;
    ensure!(reader.response.status < 400, "the server answered {}", reader.response.status);
    reader.read_until(Audit::of).await
}

/// Opening and reading a file block, so the whole audit goes to a thread that may.
async fn audit_file(path: PathBuf) -> anyhow::Result<Audit> {
    task::spawn_blocking(move || Handle::current().block_on(open_as_served(&path)?.read_until(Audit::of)))
        .await?
}

/// A file as a static server sends it. For an extension that it does not know, Apache sends no label,
/// which is the riskiest choice and so the one to audit.
fn open_as_served(path: &Path) -> anyhow::Result<ResponseReader> {
    let mut reader = ResponseReader::file(path)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let label = match &*extension {
        // For these `mime_guess` has a type that names no format in particular.
        "cur" => Some("image/x-icon"),
        "otf" => Some("font/otf"),
        extension => mime_guess::from_ext(extension).first_raw(),
    };
    let response = &mut reader.response;
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    response.path = format!("/{}", percent_encode(name, ESCAPED_IN_NAME));
    response.fields.extend(label.map(|label| RawField::new("Content-Type", label)));
    response.fields.extend((extension == "svgz").then(|| RawField::new("Content-Encoding", "gzip")));
    Ok(reader)
}
