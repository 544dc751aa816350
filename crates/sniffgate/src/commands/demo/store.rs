//! Keeps the demo's files in memory: the samples, and as many of the latest uploads as fit.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bytes::Bytes;
use http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{samples, server::HttpError};

/// The start of every file's path.
pub const FILES: &str = "/files/";
pub const MAX_FILE_MIB: u32 = 16;
pub const MAX_TOTAL_MIB: u32 = 64;
pub const MAX_UPLOADS: usize = 100;

pub struct Store {
    samples: Vec<StoredFile>,
    /// Oldest first.
    uploads: Mutex<VecDeque<StoredFile>>,
    /// One permit a byte, held from before an upload arrives until its last reader has gone.
    room: Arc<Semaphore>,
}

#[derive(Clone)]
pub struct StoredFile {
    /// Made of characters that need no escaping in a URL.
    pub path: String,
    /// The `Content-Type` that it is served with, or empty for none.
    pub label: &'static str,
    pub body: Bytes,
    pub digest: u64,
}

/// An upload's bytes, with the room that they take.
pub struct UploadBuffer {
    pub bytes: Vec<u8>,
    _room: OwnedSemaphorePermit,
}

impl Store {
    pub fn new() -> Self {
        let samples =
            samples::ALL.iter().map(|sample| StoredFile::new(sample.name, sample.label, sample.body.into()));
        let room = Arc::new(Semaphore::new((MAX_TOTAL_MIB << 20) as usize));
        Self { samples: samples.collect(), uploads: Mutex::default(), room }
    }

    pub fn get(&self, path: &str) -> Result<StoredFile, HttpError> {
        let uploads = self.uploads();
        let file = self.samples.iter().chain(&*uploads).find(|file| file.path == path).cloned();
        file.ok_or_else(|| {
            HttpError::new(StatusCode::NOT_FOUND, "No such file. Old uploads make way for new ones.")
        })
    }

    /// Makes room for `length` bytes, by forgetting the oldest uploads if need be.
    pub fn reserve(&self, length: u64) -> Result<UploadBuffer, HttpError> {
        let length =
            u32::try_from(length).ok().filter(|&length| length <= MAX_FILE_MIB << 20).ok_or_else(|| {
                HttpError::new(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    format!("A file may be {MAX_FILE_MIB} MiB at most."),
                )
            })?;
        loop {
            if let Ok(room) = Arc::clone(&self.room).try_acquire_many_owned(length) {
                return Ok(UploadBuffer { bytes: Vec::with_capacity(length as usize), _room: room });
            }
            self.uploads().pop_front().ok_or_else(|| {
                HttpError::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "Other transfers fill the memory. Try again soon.",
                )
            })?;
        }
    }

    /// Keeps an upload under a store's default label, and returns its path. The path cannot be guessed, so
    /// script in one upload cannot read another.
    pub fn add(&self, name: &str, buffer: UploadBuffer) -> Result<String, HttpError> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| {
            HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, format!("No random numbers: {error}."))
        })?;
        let key = format!("{:032x}/{}", u128::from_ne_bytes(secret), segment(name));
        let file = StoredFile::new(&key, "binary/octet-stream", Bytes::from_owner(buffer));
        let path = file.path.clone();
        let mut uploads = self.uploads();
        if uploads.len() == MAX_UPLOADS {
            uploads.pop_front();
        }
        uploads.push_back(file);
        Ok(path)
    }

    fn uploads(&self) -> MutexGuard<'_, VecDeque<StoredFile>> {
        self.uploads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl StoredFile {
    fn new(key: &str, label: &'static str, body: Bytes) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&body);
        Self { path: format!("{FILES}{key}"), label, body, digest: hasher.finish() }
    }
}

impl AsRef<[u8]> for UploadBuffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A file name as one plain segment of a path. Its end is kept, since the extension counts.
fn segment(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c), "_");
    let end = &plain[plain.len().saturating_sub(64)..];
    if end.trim_matches('.').is_empty() { "file" } else { end }.to_owned()
}
