//! Reads a part of a file piece by piece, and withholds the last piece unless all were of one version.
//!
//! ```text
//! | copied | lent, a pipe at a time          | copied |    | last piece, copied |
//!   the window                                         ^ the client has every lent page
//! ```
//!
//! Only a large part has a middle that is lent, and only on a connection that asks for loans. A lent page changes
//! with the file until the client has it, so the last look at the file's version comes after that.

use std::{io, ops::Range};

use bytes::Bytes;
use crc32fast::Hasher;
use sniffgate_transport::{message::Loan, net::Pipe};
use tokio::task::coop::consume_budget;

use super::{file::OpenFile, version::Version};

/// What is copied at a time, and so what a stalled download holds.
const PIECE: u64 = 48 << 10;
/// A part of up to this length goes in one piece, which saves a read and a write.
const ONLY_PIECE: u64 = 64 << 10;
/// Below this length, what lending saves is not worth the wait for the client before the last piece.
const MIN_LENT: u64 = 1 << 20;
/// The end that is always copied. All of it but the last byte is more than a TCP segment, so the client
/// acknowledges the lent pages without delay.
const TAIL: u64 = 2 * PIECE + 1;
/// Loans end at multiples of this, so that downloads of different ranges share their checksums.
const LOAN: u64 = Pipe::CAPACITY as u64;

pub struct Reader {
    file: OpenFile,
    part: Range<u64>,
    offset: u64,
    /// Where the last loan ended.
    lent_to: Option<u64>,
    has_failed_to_lend: bool,
    has_grown: bool,
    /// What the checksum is of, in order.
    checked: Vec<Range<u64>>,
    checksum: Hasher,
}

impl Reader {
    pub fn new(file: OpenFile, part: Range<u64>) -> Self {
        Self {
            file,
            offset: part.start,
            part,
            lent_to: None,
            has_failed_to_lend: false,
            has_grown: false,
            checked: Vec::new(),
            checksum: Hasher::new(),
        }
    }

    pub fn remaining(&self) -> u64 {
        self.part.end - self.offset
    }

    pub fn can_lend(&self) -> bool {
        self.part.end - self.part.start >= MIN_LENT
    }

    pub async fn next_piece(&mut self) -> io::Result<Bytes> {
        let at = self.offset;
        let (piece, now) = self.read(at..self.part.end).await?;
        self.offset += piece.len() as u64;
        self.check_version(now)?;
        let is_last = self.remaining() == 0;
        // Most bodies are one piece of a file that stays as it is, and need no checksum.
        if !is_last || self.has_grown {
            self.checksum.update(&piece);
            self.note_checked(at..self.offset);
        }
        if is_last && self.has_grown {
            Box::pin(self.check_again()).await?;
        }
        Ok(piece)
    }

    pub async fn next_loan(&mut self) -> io::Result<Loan> {
        if self.remaining() <= PIECE
            && let Some(lent_to) = self.lent_to
        {
            return Ok(Loan::Recall { copied_since: self.offset - lent_to });
        }
        let end = self.part.end.saturating_sub(TAIL).min((self.offset + 1).next_multiple_of(LOAN));
        // A file that is being written is copied, since no later download could use its checksums.
        let may_lend = end >= self.offset + PIECE && !self.has_grown && !self.has_failed_to_lend;
        let Some(pipe) = (may_lend && self.file.has_free_thread()).then(Pipe::take).flatten() else {
            return Ok(Loan::None);
        };
        let lent = self.file.lend(pipe, self.offset..end).await?;
        self.check_version(lent.version)?;
        if lent.pipe.held() == 0 {
            self.has_failed_to_lend = true;
            return Ok(Loan::None);
        }
        self.checksum.combine(&lent.checksum);
        self.note_checked(self.offset..end);
        self.offset += lent.pipe.held() as u64;
        self.lent_to = Some(self.offset);
        Ok(Loan::Pages(lent.pipe))
    }

    /// A piece from the start of `range`, and the file's version after it.
    async fn read(&mut self, range: Range<u64>) -> io::Result<(Bytes, Version)> {
        // A cached read never waits, so a fast client would keep the worker to itself.
        consume_budget().await;
        let most = if self.part.end - self.part.start <= ONLY_PIECE { ONLY_PIECE } else { PIECE };
        self.file.read(range.start, most.min(range.end - range.start) as usize).await
    }

    /// Fails if the file has changed in any way but by growing.
    fn check_version(&mut self, now: Version) -> io::Result<()> {
        let opened = self.file.version();
        // An append sets the time before the length. So a new time alone shows a rewrite only at the last piece.
        if now.length > opened.length {
            self.has_grown = true;
        } else if now.length < opened.length || (self.remaining() == 0 && now != opened) {
            return Err(rewritten());
        }
        Ok(())
    }

    fn note_checked(&mut self, range: Range<u64>) {
        match self.checked.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.checked.push(range),
        }
    }

    /// A file that has grown was appended to, like a log, or rewritten at greater length. Only its bytes tell which.
    async fn check_again(&mut self) -> io::Result<()> {
        let mut checksum = Hasher::new();
        for mut range in self.checked.clone() {
            while !range.is_empty() {
                let (piece, _) = self.read(range.clone()).await?;
                checksum.update(&piece);
                range.start += piece.len() as u64;
            }
        }
        if checksum.finalize() == self.checksum.clone().finalize() { Ok(()) } else { Err(rewritten()) }
    }
}

fn rewritten() -> io::Error {
    io::Error::other("it was rewritten while it was being sent")
}

#[cfg(test)]
mod tests {
    use std::{
        fs::{self, File},
        io::Write,
        path::Path,
        time::{Duration, UNIX_EPOCH},
    };

    use super::*;
    use crate::directory::{cached, pool::Pool};

    const LENGTH: usize = 200_000;

    /// The body from the second byte on, if it comes whole. The file is changed after the first piece.
    async fn download(content: &[u8], tries_the_cache: bool, change: fn(&Path)) -> Option<Vec<u8>> {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("file");
        fs::write(&path, content).unwrap();
        File::options().write(true).open(&path).unwrap().set_modified(UNIX_EPOCH).unwrap();
        let (file, pool) = (File::open(&path).unwrap(), Pool::of(home.path(), Duration::from_secs(30)));
        let is_local = tries_the_cache && cached::is_local(&file);
        let mut reader = Reader::new(OpenFile::new(file, is_local, pool).unwrap(), 1..content.len() as u64);
        let mut body = reader.next_piece().await.unwrap().to_vec();
        change(&path);
        while reader.remaining() > 0 {
            body.extend(reader.next_piece().await.ok()?);
        }
        Some(body)
    }

    #[tokio::test]
    async fn a_body_is_one_version_or_fails_from_the_cache_and_from_the_pool() {
        fn replace(path: &Path) {
            fs::write(path.with_extension("new"), "new").unwrap();
            fs::rename(path.with_extension("new"), path).unwrap();
        }
        fn append(path: &Path) {
            File::options().append(true).open(path).unwrap().write_all(b"more").unwrap();
        }
        let content: Vec<u8> = (0..LENGTH).map(|index| (index % 251) as u8).collect();
        for (name, change, is_whole) in [
            ("left alone", (|_| ()) as fn(&Path), true),
            ("removed", |path| fs::remove_file(path).unwrap(), true),
            ("replaced", replace, true),
            ("appended to", append, true),
            ("emptied", |path| fs::write(path, "").unwrap(), false),
            ("rewritten shorter", |path| fs::write(path, vec![0; LENGTH - 1]).unwrap(), false),
            ("rewritten", |path| fs::write(path, vec![0; LENGTH]).unwrap(), false),
            ("rewritten longer", |path| fs::write(path, vec![0; LENGTH + 1]).unwrap(), false),
        ] {
            for tries_the_cache in [true, false] {
                let body = download(&content, tries_the_cache, change).await;
                assert!(body.as_deref() == is_whole.then(|| &content[1..]), "{name}, {tries_the_cache}");
            }
        }
    }
}
