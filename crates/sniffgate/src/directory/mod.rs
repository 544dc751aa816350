//! A route with `root`: the directory's own visible files, each served from one open descriptor.
//!
//! What the kernel has in memory is served on the worker ([`cached`]). All else goes to the root's [`pool`].

mod body;
mod cached;
mod checksum;
mod conditions;
mod confined;
mod file;
mod head;
mod label;
mod pool;
mod range;
mod reader;
mod version;

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use http::{Request, Response, StatusCode};
use percent_encoding::percent_decode_str;
use sniffgate_transport::net::descriptors::with_room;

pub use self::{body::FileBody, label::label_for};
use self::{cached::LocalRoot, file::OpenFile, pool::Pool, reader::Reader};
use crate::text::Printable;

/// One worker's view of a root.
pub struct Directory {
    root: Arc<Path>,
    closed: Arc<[PathBuf]>,
    pool: Pool,
    local: LocalRoot,
}

impl Directory {
    /// No link may lead to the files and folders in `closed`.
    ///
    /// The `timeout` is for each wait for the disk. A network file system can hang.
    pub fn new(root: &Path, closed: Arc<[PathBuf]>, timeout: Duration) -> Self {
        Self { root: root.into(), closed, pool: Pool::of(root, timeout), local: LocalRoot::default() }
    }

    /// The request is a GET or a HEAD, and its path is from the directory.
    ///
    /// Only a GET's 200 or 206 has a body. An error is the status that the client is to get.
    pub async fn read(&self, request: Request<()>) -> Result<Response<Option<FileBody>>, StatusCode> {
        let name = percent_decode_str(request.uri().path().trim_start_matches('/')).decode_utf8();
        let name = name.map_err(|_| StatusCode::NOT_FOUND)?;
        let path = Path::new(&*name);
        let file = self.open(path).await.map_err(|error| self.status_for(&error))?;
        Ok(head::answer(&request, path, file.version())
            .map(|part| Some(FileBody::new(Reader::new(file, part?)))))
    }

    async fn open(&self, path: &Path) -> io::Result<OpenFile> {
        if !confined::is_visible(path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        if let Some(found) = self.local.open(&self.root, path) {
            return OpenFile::new(found?, true, self.pool.clone());
        }
        // Boxed, so that a cached file does not pay for the size of this future.
        Box::pin(with_room(|| self.open_on_pool(path))).await
    }

    async fn open_on_pool(&self, path: &Path) -> io::Result<OpenFile> {
        let (root, path, pool) = (Arc::clone(&self.root), path.to_owned(), self.pool.clone());
        let closed = Arc::clone(&self.closed);
        let open = move || {
            let file = confined::open(&root, &path, &closed)?;
            let is_local = cached::is_local(&file);
            Ok((OpenFile::new(file, is_local, pool)?, cached::local_device(&root)))
        };
        let (file, device) = self.pool.run(open).await?;
        self.local.expect_on(device);
        Ok(file)
    }

    fn status_for(&self, error: &io::Error) -> StatusCode {
        let status = match error.kind() {
            io::ErrorKind::NotFound => return StatusCode::NOT_FOUND,
            // A 403 would tell which names exist.
            io::ErrorKind::PermissionDenied => StatusCode::NOT_FOUND,
            io::ErrorKind::TimedOut => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let root = Printable(self.root.to_string_lossy());
        tracing::warn!(%root, cause = %error, "a file could not be opened");
        status
    }
}
