//! Opens one file, URL or object as the response that a browser would get, and audits it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::ensure;
use futures_util::{StreamExt, stream, stream::LocalBoxStream};
use tokio::{runtime::Handle, task};

use super::{
    audit::{Audit, ScanEntry},
    bucket::{self, Object, Store},
    walk::{Unreadable, Walk},
};
use crate::inspect::{self, Fetcher, Guards, ResponseReader, static_file, url};

type Targets = LocalBoxStream<'static, ScanTarget>;

/// One thing to audit.
pub enum ScanTarget {
    File(PathBuf),
    /// Not yet known to be valid.
    Url(String),
    Object(Object),
    /// A path or a bucket, and why it cannot be read or listed.
    Unreadable(String, anyhow::Error),
}

impl ScanTarget {
    pub async fn audit(self, fetcher: &Fetcher, guards: Arc<Guards>) -> ScanEntry {
        let (source, audit) = match self {
            Self::File(path) => (path.display().to_string(), audit_file(path, guards).await),
            Self::Url(url) => (inspect::redact(&url), audit_url(&url, fetcher, &guards).await),
            Self::Object(object) => (object.address(), audit_object(&object, &guards).await),
            Self::Unreadable(source, cause) => (source, Err(cause)),
        };
        ScanEntry { source, audit: audit.map_err(|error| format!("{error:#}")) }
    }
}

/// The targets that one argument stands for: those of a URL, a file, or every file under a directory.
pub fn expand(input: &Path, store: Option<&Arc<Store>>) -> Targets {
    if let Some(text) = input.to_str().filter(|text| url::looks_like_url(text)) {
        return expand_url(text, store);
    }
    let unreadable = |Unreadable { path, cause }| {
        ScanTarget::Unreadable(path.display().to_string(), url::path_error(&path, cause))
    };
    stream::iter(Walk::new(input).map(move |file| file.map_or_else(unreadable, ScanTarget::File)))
        .boxed_local()
}

/// The URL itself, or for `s3://` every object under it.
pub fn expand_url(text: &str, store: Option<&Arc<Store>>) -> Targets {
    let (Some(address), Some(store)) = (bucket::address(text), store) else {
        return stream::iter([ScanTarget::Url(text.to_owned())]).boxed_local();
    };
    let source = inspect::redact(text);
    let target = move |object| match object {
        Ok(object) => ScanTarget::Object(object),
        Err(cause) => ScanTarget::Unreadable(source.clone(), cause),
    };
    bucket::objects(Arc::clone(store), address.to_owned()).map(target).boxed_local()
}

async fn audit_url(text: &str, fetcher: &Fetcher, guards: &Guards) -> anyhow::Result<Audit> {
    let reader = fetcher.get(url::parse(text)?).await?;
    ensure!(reader.response.status < 400, "the server answered {}", reader.response.status);
    Audit::read(reader, guards).await
}

async fn audit_object(object: &Object, guards: &Guards) -> anyhow::Result<Audit> {
    let settings = guards.choose(None, "")?;
    object.read_until(|response| Audit::of(response, &settings)).await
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
