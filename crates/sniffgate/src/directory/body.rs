//! A part of a file as a body. It has the length that its head stated and mixes no two versions, or it fails.
//!
//! It is copied, never spliced. A spliced page changes with the file until the client has it, which is after the last
//! moment at which the response could be cut.

use std::{
    io,
    ops::Range,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use crc32fast::Hasher;
use futures_util::{
    StreamExt,
    stream::{LocalBoxStream, try_unfold},
};
use http_body::{Body, Frame, SizeHint};
use tokio::task::coop::consume_budget;

use super::file::OpenFile;

/// What is read at a time, and so what a stalled download holds.
const PIECE: u64 = 48 << 10;
/// A body of up to this length goes in one piece, which saves a read and a write.
const ONLY_PIECE: u64 = 64 << 10;

pub struct FileBody {
    pieces: LocalBoxStream<'static, io::Result<Bytes>>,
    remaining: u64,
}

struct Reader {
    file: OpenFile,
    part: Range<u64>,
    offset: u64,
    /// Of all that has been read.
    checksum: Hasher,
    has_grown: bool,
}

impl FileBody {
    pub(super) fn new(file: OpenFile, part: Range<u64>) -> Self {
        let remaining = part.end - part.start;
        let reader = Reader { file, offset: part.start, part, checksum: Hasher::new(), has_grown: false };
        let pieces = try_unfold(reader, async |mut reader| Ok(Some((reader.next_piece().await?, reader))));
        Self { pieces: pieces.boxed_local(), remaining }
    }
}

impl Body for FileBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        if self.is_end_stream() {
            return Poll::Ready(None);
        }
        let piece = ready!(self.pieces.poll_next_unpin(cx));
        let piece =
            piece.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into())).inspect_err(|error| {
                tracing::warn!(cause = %error, "a file could not be read to its end");
            })?;
        self.remaining -= piece.len() as u64;
        Poll::Ready(Some(Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.remaining == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.remaining)
    }
}

impl Reader {
    async fn next_piece(&mut self) -> io::Result<Bytes> {
        let piece = self.read(self.offset).await?;
        self.offset += piece.len() as u64;
        let is_last = self.offset == self.part.end;
        // Most bodies are one piece of a file that stays as it is, and need no checksum.
        if !is_last || self.has_grown {
            self.checksum.update(&piece);
        }
        if is_last && self.has_grown {
            self.check_again().await?;
        }
        Ok(piece.into())
    }

    /// Fails if the file has changed in any way but by growing.
    async fn read(&mut self, offset: u64) -> io::Result<Vec<u8>> {
        // A cached read never waits, so a fast client would keep the worker to itself.
        consume_budget().await;
        let most = if self.part.end - self.part.start <= ONLY_PIECE { ONLY_PIECE } else { PIECE };
        let (piece, now) = self.file.read(offset, most.min(self.part.end - offset) as usize).await?;
        let opened = self.file.version();
        // An append sets the time before the length. So a new time alone shows a rewrite only at the last piece.
        let is_last = offset + piece.len() as u64 == self.part.end;
        if now.length > opened.length {
            self.has_grown = true;
        } else if now.length < opened.length || (is_last && now != opened) {
            return Err(rewritten());
        }
        Ok(piece)
    }

    /// A file that has grown was appended to, like a log, or rewritten at greater length. Only its bytes tell which.
    async fn check_again(&mut self) -> io::Result<()> {
        let (mut offset, mut checksum) = (self.part.start, Hasher::new());
        while offset < self.part.end {
            let piece = self.read(offset).await?;
            checksum.update(&piece);
            offset += piece.len() as u64;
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

    use http_body_util::BodyExt;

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
        let mut body = FileBody::new(OpenFile::new(file, is_local, pool).unwrap(), 1..content.len() as u64);
        let first = body.frame().await.unwrap().unwrap().into_data().unwrap();
        change(&path);
        Some([first, body.collect().await.ok()?.to_bytes()].concat())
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
