//! An open file whose reads never block the worker.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    sync::Arc,
    time::SystemTime,
};

use super::{cached, pool::Pool};

pub struct OpenFile {
    /// Always there, but for the drop.
    file: Option<Arc<File>>,
    version: Version,
    /// Whether the worker may call its file system.
    is_local: bool,
    is_removed: bool,
    pool: Pool,
}

/// What tells one content of a file from the next.
#[derive(Clone, Copy, PartialEq)]
pub struct Version {
    pub length: u64,
    pub modified: Option<SystemTime>,
}

impl From<&Metadata> for Version {
    fn from(metadata: &Metadata) -> Self {
        Self { length: metadata.len(), modified: metadata.modified().ok() }
    }
}

impl OpenFile {
    /// All but a regular file is `NotFound`. It blocks unless the file is local.
    pub fn new(file: File, is_local: bool, pool: Pool) -> io::Result<Self> {
        let metadata = Some(file.metadata()?).filter(Metadata::is_file).ok_or(io::ErrorKind::NotFound)?;
        Ok(Self {
            file: Some(Arc::new(file)),
            version: (&metadata).into(),
            is_local,
            is_removed: false,
            pool,
        })
    }

    /// The version that was opened.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Reads at least one byte and at most `limit`, and then the file's version.
    ///
    /// A write sets the time before it changes a byte. So if the version is still the same, the bytes are of it.
    pub async fn read(&mut self, offset: u64, limit: usize) -> io::Result<(Vec<u8>, Version)> {
        let file = self.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let mut bytes = vec![0; limit];
        let metadata = if self.is_local
            && let Some(count) = cached::read(file, &mut bytes, offset)
        {
            bytes.truncate(count);
            bytes.shrink_to_fit();
            file.metadata()?
        } else {
            let file = Arc::clone(file);
            let read = move || {
                (&*file).seek(SeekFrom::Start(offset))?;
                (&*file).read_exact(&mut bytes)?;
                Ok((bytes, file.metadata()?))
            };
            let metadata;
            (bytes, metadata) = Box::pin(self.pool.run(read)).await?;
            metadata
        };
        self.is_removed = cached::is_removed(&metadata);
        Ok((bytes, (&metadata).into()))
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        let closing_may_block = !self.is_local || self.is_removed;
        if closing_may_block {
            self.pool.discard(self.file.take());
        }
    }
}
