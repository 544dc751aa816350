//! The samples, and the uploads that fit in memory.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bytes::Bytes;
use http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{samples, server::Refusal};

/// The start of every file's path.
pub const FILES: &str = "/files/";
pub const MAX_FILE_MIB: u32 = 16;
pub const MAX_TOTAL_MIB: u32 = 64;
pub const MAX_UPLOADS: usize = 100;

pub struct Store {
    samples: Vec<File>,
    /// Oldest first.
    uploads: Mutex<VecDeque<File>>,
    /// One permit a byte, held from before an upload arrives until its last reader has gone.
    room: Arc<Semaphore>,
}

#[derive(Clone)]
pub struct File {
    /// Made of characters that need no escaping in a URL.
    pub path: String,
    /// The `Content-Type` that it is served with, or empty for none.
    pub label: &'static str,
    pub body: Bytes,
    pub digest: u64,
}

/// An upload's bytes, with the room that they take.
pub struct Buffer {
    pub bytes: Vec<u8>,
    _room: OwnedSemaphorePermit,
}

impl Store {
    pub fn new() -> Self {
        let samples =
            samples::ALL.iter().map(|sample| File::new(sample.name, sample.label, sample.body.into()));
        let room = Arc::new(Semaphore::new((MAX_TOTAL_MIB << 20) as usize));
        Self { samples: samples.collect(), uploads: Mutex::default(), room }
    }

    pub fn get(&self, path: &str) -> Result<File, Refusal> {
        let uploads = self.uploads();
        let file = self.samples.iter().chain(&*uploads).find(|file| file.path == path).cloned();
        file.ok_or_else(|| {
            Refusal::new(StatusCode::NOT_FOUND, "No such file. Old uploads make way for new ones.")
        })
    }

    /// Makes room for `length` bytes, by forgetting the oldest uploads if need be.
    pub fn reserve(&self, length: u64) -> Result<Buffer, Refusal> {
        let length =
            u32::try_from(length).ok().filter(|&length| length <= MAX_FILE_MIB << 20).ok_or_else(|| {
                Refusal::new(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    format!("A file may be {MAX_FILE_MIB} MiB at most."),
                )
            })?;
        loop {
            if let Ok(room) = Arc::clone(&self.room).try_acquire_many_owned(length) {
                return Ok(Buffer { bytes: Vec::with_capacity(length as usize), _room: room });
            }
            self.uploads().pop_front().ok_or_else(|| {
                Refusal::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "Other transfers fill the memory. Try again soon.",
                )
            })?;
        }
    }

    /// Keeps an upload, untyped, and gives its path. That is a secret, so one upload cannot read another.
    pub fn add(&self, name: &str, buffer: Buffer) -> Result<String, Refusal> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| {
            Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, format!("No random numbers: {error}."))
        })?;
        let key = format!("{:032x}/{}", u128::from_ne_bytes(secret), segment(name));
        let file = File::new(&key, "binary/octet-stream", Bytes::from_owner(buffer));
        let (path, mut uploads) = (file.path.clone(), self.uploads());
        if uploads.len() == MAX_UPLOADS {
            uploads.pop_front();
        }
        uploads.push_back(file);
        Ok(path)
    }

    fn uploads(&self) -> MutexGuard<'_, VecDeque<File>> {
        self.uploads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl File {
    fn new(key: &str, label: &'static str, body: Bytes) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&body);
        Self { path: format!("{FILES}{key}"), label, body, digest: hasher.finish() }
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A file name as one plain segment of a path. Its end is kept, since browsers heed extensions.
fn segment(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c), "_");
    let end = &plain[plain.len().saturating_sub(64)..];
    if end.trim_matches('.').is_empty() { "file" } else { end }.to_owned()
}
