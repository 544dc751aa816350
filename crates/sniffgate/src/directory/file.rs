//! An open file whose reads never block the worker.

use std::{
    fs::{File, Metadata},
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    sync::Arc,
};

use bytes::Bytes;
use crc32fast::Hasher;
use sniffgate_transport::net::{Buffer, Pipe};

use super::{
    cached::{self, Inode},
    checksum,
    pool::Pool,
    version::Version,
};

pub struct OpenFile {
    /// Always there, but for the drop.
    file: Option<Arc<File>>,
    inode: Inode,
    version: Version,
    /// Whether the worker may call its file system.
    is_local: bool,
    is_removed: bool,
    pool: Pool,
}

/// What a loan comes to. Its pipe is empty if the file cannot be spliced.
pub struct Lent {
    pub pipe: Pipe,
    /// Of the whole part that was asked for, from before it was lent.
    pub checksum: Hasher,
    pub version: Version,
}

impl OpenFile {
    /// All but a regular file is `NotFound`. It blocks unless the file is local.
    pub fn new(file: File, is_local: bool, pool: Pool) -> io::Result<Self> {
        let metadata = Some(file.metadata()?).filter(Metadata::is_file).ok_or(io::ErrorKind::NotFound)?;
        Ok(Self {
            file: Some(Arc::new(file)),
            inode: cached::inode(&metadata),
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
    pub async fn read(&mut self, offset: u64, limit: usize) -> io::Result<(Bytes, Version)> {
        let (file, mut buffer) = (self.file()?, Buffer::take()?);
        if self.is_local
            && let Some(count) = cached::read(file, &mut buffer[..limit], offset)
        {
            let metadata = file.metadata()?;
            return Ok((buffer.freeze(0..count), self.note(&metadata)));
        }
        let file = Arc::clone(file);
        let read = move || {
            read_exact_at(&file, &mut buffer[..limit], offset)?;
            Ok((buffer, file.metadata()?))
        };
        let (buffer, metadata) = Box::pin(self.pool.run(read)).await?;
        Ok((buffer.freeze(0..limit), self.note(&metadata)))
    }

    /// Whether a [loan](Self::lend) would start at once. Otherwise a cached file would wait behind cold ones.
    pub fn has_free_thread(&self) -> bool {
        self.pool.has_free_thread()
    }

    /// Puts pages from the start of `part` into the pipe.
    ///
    /// That is always the pool's job, since splice(2) cannot be told not to wait for the disk.
    pub async fn lend(&mut self, mut pipe: Pipe, part: Range<u64>) -> io::Result<Lent> {
        let (file, inode, version) = (Arc::clone(self.file()?), self.inode, self.version);
        let lend = move || {
            let checksum = checksum::of(&file, inode, version, part.clone())?;
            // Some file systems cannot splice. Any other fault shows again when the part is copied.
            let _ = pipe.fill_from_file(&file, part);
            Ok((pipe, checksum, file.metadata()?))
        };
        let (pipe, checksum, metadata) = self.pool.run(lend).await?;
        Ok(Lent { pipe, checksum, version: self.note(&metadata) })
    }

    fn file(&self) -> io::Result<&Arc<File>> {
        self.file.as_ref().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn note(&mut self, metadata: &Metadata) -> Version {
        self.is_removed = cached::is_removed(metadata);
        metadata.into()
    }
}

/// It blocks. A file has one job at a time, so nothing else moves its position.
fn read_exact_at(mut file: &File, into: &mut [u8], offset: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(into).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("it was shortened while it was being sent"),
        _ => error,
    })
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        let closing_may_block = !self.is_local || self.is_removed;
        if closing_may_block {
            self.pool.discard(self.file.take());
        }
    }
}
