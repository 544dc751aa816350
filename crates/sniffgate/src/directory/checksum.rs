//! The checksums of parts that are lent. Taking one costs more than the loan, so it is kept for the next download.
//!
//! One that is out of date can only have a download cut: it is compared with the file, and never trusted in its place.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    sync::{Mutex, PoisonError},
};

use crc32fast::Hasher;

use super::{cached::Inode, version::Version};

/// Enough for 16 GiB of files, in about 2 MiB. Then all are forgotten.
const MAX_KEPT: usize = 16 << 10;
const READ_SIZE: usize = 64 << 10;

/// A file, and the start and end of a part of it.
type Key = (Inode, Version, u64, u64);

static KEPT: Mutex<BTreeMap<Key, Hasher>> = Mutex::new(BTreeMap::new());

/// The checksum of a part of the file, as it is now or was earlier in this version. It blocks.
pub fn of(file: &File, inode: Inode, version: Version, part: Range<u64>) -> io::Result<Hasher> {
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (inode, version, part.start, part.end);
    if let Some(checksum) = kept().get(&key) {
        return Ok(checksum.clone());
    }
    let checksum = take(file, part)?;
    let mut kept = kept();
    if kept.len() == MAX_KEPT {
        kept.clear();
    }
    kept.insert(key, checksum.clone());
    Ok(checksum)
}

fn take(mut file: &File, part: Range<u64>) -> io::Result<Hasher> {
    file.seek(SeekFrom::Start(part.start))?;
    let mut reader = BufReader::with_capacity(READ_SIZE, file.take(part.end - part.start));
    let mut checksum = Hasher::new();
    while let bytes @ [_, ..] = reader.fill_buf()? {
        checksum.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
    Ok(checksum)
}
