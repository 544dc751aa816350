//! What tells one content of a file from the next.

use std::{fs::Metadata, time::SystemTime};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub length: u64,
    pub modified: Option<SystemTime>,
}

impl From<&Metadata> for Version {
    fn from(metadata: &Metadata) -> Self {
        Self { length: metadata.len(), modified: metadata.modified().ok() }
    }
}
