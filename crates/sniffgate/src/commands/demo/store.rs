//! Keeps the demo's files in memory: the samples, and as many of the latest uploads as fit.
//!
//! A file is at `/files/KEY`, and also at `/files/KEY/NAME` for any name, so that its name can be played with.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hasher},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bytes::Bytes;
use http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{samples, server::HttpError};
use crate::inspect::static_file;

/// The start of every file's path.
pub const FILES: &str = "/files/";
pub const MAX_FILE_MIB: u32 = 16;
pub const MAX_TOTAL_MIB: u32 = 64;
pub const MAX_UPLOADS: usize = 100;
/// What a store labels a file that came with no label.
pub const UPLOAD_LABEL: &str = "binary/octet-stream";

/// In bytes, as for a key in S3. Any name from a file system fits.
const MAX_NAME: usize = 1024;

pub struct Store {
    samples: Vec<StoredFile>,
    /// Oldest first.
    uploads: Mutex<VecDeque<StoredFile>>,
    /// One permit a byte, held from before an upload arrives until its last reader has gone.
    room: Arc<Semaphore>,
}

#[derive(Clone)]
pub struct StoredFile {
    /// A sample's name, or an upload's secret. It needs no escaping in a URL.
    key: String,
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
        let key = path.strip_prefix(FILES).and_then(|rest| rest.split('/').next());
        let uploads = self.uploads();
        let file = self.samples.iter().chain(&*uploads).find(|file| Some(&*file.key) == key).cloned();
        file.ok_or_else(|| {
            HttpError::new(
                StatusCode::NOT_FOUND,
                "No such file. Old uploads make way for new ones, and none outlives the demo.",
            )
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

    /// Keeps an upload under a store's default label, and returns it. Its key cannot be guessed, so
    /// script in one upload cannot read another.
    pub fn add(&self, buffer: UploadBuffer) -> Result<StoredFile, HttpError> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| {
            HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, format!("No random numbers: {error}."))
        })?;
        let key = format!("{:032x}", u128::from_ne_bytes(secret));
        let file = StoredFile::new(&key, UPLOAD_LABEL, Bytes::from_owner(buffer));
        let mut uploads = self.uploads();
        if uploads.len() == MAX_UPLOADS {
            uploads.pop_front();
        }
        uploads.push_back(file.clone());
        Ok(file)
    }

    fn uploads(&self) -> MutexGuard<'_, VecDeque<StoredFile>> {
        self.uploads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl StoredFile {
    fn new(key: &str, label: &'static str, body: Bytes) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&body);
        Self { key: key.to_owned(), label, body, digest: hasher.finish() }
    }

    /// Its path with no name of its own.
    pub fn path(&self) -> String {
        format!("{FILES}{}", self.key)
    }

    pub fn path_with_name(&self, name: &str) -> Result<String, HttpError> {
        if name.len() > MAX_NAME {
            return Err(HttpError::new(
                StatusCode::BAD_REQUEST,
                format!("A name has at most {MAX_NAME} bytes."),
            ));
        }
        Ok(if name == self.key { self.path() } else { format!("{}/{}", self.path(), segment(name)) })
    }
}

impl AsRef<[u8]> for UploadBuffer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A file name as one segment of a path.
fn segment(name: &str) -> String {
    let plain = name.replace(|c: char| c.is_control() || matches!(c, '/' | '\\'), "_");
    // A browser would resolve `.` and `..` before it asks.
    if plain.trim_matches('.').is_empty() {
        "file".to_owned()
    } else {
        static_file::segment(plain.as_bytes())
    }
}
