//! The file system as `ServeDir` sees it: regular files that [`confined`] lets it open, and no directories.

use std::{
    future::{Ready, ready},
    io::{self, SeekFrom},
    path::{Path, PathBuf},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::{SystemTime, UNIX_EPOCH},
};

use futures_util::future::BoxFuture;
use tokio::{
    io::{AsyncRead, AsyncSeek, ReadBuf},
    task::spawn_blocking,
};
use tower_http::services::fs::{Backend, File, Metadata};

use super::confined;

/// The first second of the year 10000, which an HTTP date cannot show.
const END_OF_DATES: u64 = 253_402_300_800;

#[derive(Clone)]
pub struct Files {
    root: Arc<Path>,
}

pub struct OpenFile {
    file: tokio::fs::File,
    facts: Facts,
}

#[derive(Clone, Copy)]
pub struct Facts {
    length: u64,
    modified: Option<SystemTime>,
}

impl Files {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into() }
    }
}

impl Backend for Files {
    type File = OpenFile;
    type Metadata = Facts;
    type OpenFuture = BoxFuture<'static, io::Result<OpenFile>>;
    type MetadataFuture = Ready<io::Result<Facts>>;

    fn open(&self, path: PathBuf) -> Self::OpenFuture {
        let root = Arc::clone(&self.root);
        let open = move || {
            let file = confined::open(&root, &path)?;
            let metadata = file.metadata()?;
            // An archive can give a file any time, and `ServeDir` panics on one that it cannot write.
            let modified = metadata.modified().ok().filter(|time| {
                time.duration_since(UNIX_EPOCH).is_ok_and(|since| since.as_secs() < END_OF_DATES)
            });
            Ok(OpenFile { file: file.into(), facts: Facts { length: metadata.len(), modified } })
        };
        Box::pin(async move { spawn_blocking(open).await? })
    }

    /// For a GET, `ServeDir` asks only to find directories. Looking would resolve every path twice.
    fn metadata(&self, _: PathBuf) -> Self::MetadataFuture {
        ready(Err(io::ErrorKind::NotFound.into()))
    }
}

impl Metadata for Facts {
    fn is_dir(&self) -> bool {
        false
    }

    fn modified(&self) -> io::Result<SystemTime> {
        self.modified.ok_or(io::ErrorKind::Unsupported.into())
    }

    fn len(&self) -> u64 {
        self.length
    }
}

impl File for OpenFile {
    type Metadata = Facts;
    type MetadataFuture<'a> = Ready<io::Result<Facts>>;

    fn metadata(&self) -> Self::MetadataFuture<'_> {
        ready(Ok(self.facts))
    }
}

impl AsyncRead for OpenFile {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        into: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.file).poll_read(cx, into)
    }
}

impl AsyncSeek for OpenFile {
    fn start_seek(mut self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        Pin::new(&mut self.file).start_seek(position)
    }

    fn poll_complete(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<u64>> {
        Pin::new(&mut self.file).poll_complete(cx)
    }
}
