//! Reads a response from a file, a pipe or a connection, only as far as an answer needs.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use anyhow::ensure;
use sniffgate_engine::{Answer, Window};
use tokio::{
    io::{AsyncRead, ReadBuf},
    time::timeout,
};

use super::{
    message::{BodyReader, Lookahead, RawHead, SavedResponse},
    redact::redact,
    sample::{BodyEnd, ResponseSample},
    time_limit::TimeLimit,
    url::path_error,
};

/// How long bytes that have arrived wait for more, before they are examined anyway.
const BATCH_TIME: Duration = Duration::from_millis(50);

/// A response whose body is read on demand.
pub struct ResponseReader {
    pub response: ResponseSample,
    pub earlier: Vec<EarlierResponse>,
    /// The host of the final URL, if one was fetched.
    pub host: Option<String>,
    /// What the user should know about how it was read.
    pub notes: Vec<&'static str>,
    body: BodyReader,
    pace: Pace,
}

/// A response that came before the final one: an interim response, a redirect, a challenge or a proxy's answer.
pub struct EarlierResponse {
    pub status: u16,
    /// Where it leads, without credentials.
    pub location: Option<String>,
}

/// How a body's bytes arrive.
#[derive(Clone, Copy)]
enum Pace {
    /// They are all there, so reading a whole window costs no wait.
    RegularFile,
    /// They may take for ever.
    Pipe,
    /// They may take this long.
    Connection(TimeLimit),
}

impl ResponseReader {
    /// A body with no head.
    pub fn body(stream: impl AsyncRead + Send + Unpin + 'static) -> Self {
        Self {
            response: ResponseSample { end: BodyEnd::Open, ..ResponseSample::default() },
            earlier: Vec::new(),
            host: None,
            notes: Vec::new(),
            body: BodyReader::unframed(Lookahead::new(stream)),
            pace: Pace::Pipe,
        }
    }

    /// The contents of a file, as a body with no head. Opening it blocks, and so does reading a regular file.
    pub fn file(path: &Path) -> anyhow::Result<Self> {
        let file = File::open(path).map_err(|error| path_error(path, error))?;
        let metadata = file.metadata()?;
        ensure!(!metadata.is_dir(), "it is a directory; `sniffgate scan` reads those");
        Ok(if metadata.is_file() {
            Self { pace: Pace::RegularFile, ..Self::body(BlockingFile(file)) }
        } else {
            Self::body(tokio::fs::File::from_std(file))
        })
    }

    /// A response whose `head` has just been read from the connection `input`.
    pub(super) fn fetched(head: RawHead, input: Lookahead, limit: TimeLimit) -> Self {
        let body = BodyReader::framed(&head, input);
        Self::with_head(head, body, Pace::Connection(limit))
    }

    fn with_head(head: RawHead, body: BodyReader, pace: Pace) -> Self {
        let RawHead { status, fields, .. } = head;
        let response = ResponseSample { status, fields, end: BodyEnd::Open, ..ResponseSample::default() };
        Self { response, earlier: Vec::new(), host: None, notes: Vec::new(), body, pace }
    }

    /// Reads the input as a response that `curl -i` saved, instead of as a body.
    pub async fn into_saved(self) -> io::Result<Self> {
        let saved = SavedResponse::read(self.body.into_input()).await?;
        let is_redirect = saved.head.location().is_some();
        let mut reader = Self::with_head(saved.head, saved.body, self.pace);
        for head in saved.earlier {
            reader
                .earlier
                .push(EarlierResponse { status: head.status, location: head.location().map(redact) });
        }
        if is_redirect {
            reader
                .notes
                .push("This is a redirect, and what it leads to was not saved: curl -iL saves that too.");
        }
        if saved.lacks_body {
            reader.response.end = BodyEnd::Omitted;
            reader.notes.push("Only the head was saved, as by curl -I: curl -i saves the body too.");
        }
        if saved.was_utf16 {
            reader.notes.push(
                "The response was saved as UTF-16, which damages any body but text: use curl -i -o FILE.",
            );
        }
        Ok(reader)
    }

    /// Reads until `examine` has an answer.
    pub async fn read_until<T>(
        &mut self,
        examine: impl Fn(&ResponseSample) -> Answer<T>,
    ) -> anyhow::Result<T> {
        if matches!(self.pace, Pace::RegularFile) {
            // The report shows the bytes too, so it should not depend on how few were enough.
            self.read_to(Window::MAX.get()).await?;
        }
        loop {
            if let Ok(answer) = examine(&self.response) {
                return Ok(answer);
            }
            ensure!(self.response.end == BodyEnd::Open, "the whole body gave no answer, which is a bug");
            if let Err(error) = self.read_batch().await {
                // The bytes that came before the error may be enough.
                return examine(&self.response).map_err(|_| error.into());
            }
        }
    }

    /// Waits for more of the body, then reads on until it has doubled or [`BATCH_TIME`] has passed.
    ///
    /// Examining starts from the first byte each time, so doing it for every small piece would be quadratic.
    async fn read_batch(&mut self) -> io::Result<()> {
        let length = self.response.body.len();
        self.read_to(length + 1).await?;
        timeout(BATCH_TIME, self.read_to(length * 2)).await.unwrap_or(Ok(()))
    }

    /// Reads until the body has `length` bytes or more, or has ended.
    async fn read_to(&mut self, length: usize) -> io::Result<()> {
        while self.response.end == BodyEnd::Open && self.response.body.len() < length {
            let piece = match self.pace {
                Pace::Connection(limit) => limit.enforce(self.body.next_piece()).await?,
                Pace::RegularFile | Pace::Pipe => self.body.next_piece().await?,
            };
            self.response.body.extend_from_slice(&piece);
            if piece.is_empty() {
                self.response.end = BodyEnd::Whole;
            }
        }
        Ok(())
    }
}

/// Reads on the calling thread. Tokio's own `File` would hand each read to another thread and back.
struct BlockingFile(File);

impl AsyncRead for BlockingFile {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let count = self.0.read(buffer.initialize_unfilled())?;
        buffer.advance(count);
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use sniffgate_engine::NeedMore;
    use tokio::{
        io::{AsyncWriteExt, duplex},
        time::{Instant, sleep},
    };

    use super::*;

    /// A response in chunks of one byte, which stays open after `count` of them and then sends `tail`.
    async fn trickle(count: usize, pause: Duration, tail: &'static [u8]) -> ResponseReader {
        let (mut origin, connection) = duplex(64);
        tokio::spawn(async move {
            origin.write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n").await.unwrap();
            for _ in 0..count {
                // The pause falls inside the framing, where a batch that ends must lose nothing.
                origin.write_all(b"1\r").await.unwrap();
                if !pause.is_zero() {
                    sleep(pause).await;
                }
                origin.write_all(b"\na\r\n").await.unwrap();
            }
            origin.write_all(tail).await.unwrap();
            std::future::pending::<()>().await;
        });
        let mut input = Lookahead::new(connection);
        let head = RawHead::read(&mut input, <[u8]>::is_empty).await.unwrap();
        ResponseReader::fetched(head, input, TimeLimit::starting_now(Duration::from_secs(3600)))
    }

    /// Reads until there are `wanted` bytes, and tells how often they were examined.
    async fn examinations(mut reader: ResponseReader, wanted: usize) -> usize {
        let calls = Cell::new(0);
        let examine = |response: &ResponseSample| {
            calls.set(calls.get() + 1);
            if response.body.len() >= wanted { Ok(response.body.clone()) } else { Err(NeedMore) }
        };
        assert_eq!(reader.read_until(examine).await.unwrap(), b"a".repeat(wanted));
        calls.get()
    }

    #[tokio::test(start_paused = true)]
    async fn small_pieces_are_examined_only_when_the_body_has_doubled() {
        let reader = trickle(1 << 14, Duration::ZERO, b"").await;
        assert_eq!(examinations(reader, 1 << 14).await, 16);
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_comes_one_batch_after_its_last_byte_even_if_the_body_stalls() {
        let pause = Duration::from_millis(7);
        let began = Instant::now();
        let calls = examinations(trickle(300, pause, b"").await, 300).await;
        assert!(began.elapsed() <= pause * 300 + BATCH_TIME);
        assert!(calls < 50, "{calls}");
    }

    #[tokio::test(start_paused = true)]
    async fn an_error_after_the_deciding_byte_does_not_count() {
        examinations(trickle(300, Duration::ZERO, b"no chunk").await, 300).await;

        let mut reader = trickle(300, Duration::ZERO, b"no chunk").await;
        let error = reader.read_until(|_| Err::<(), _>(NeedMore)).await.unwrap_err();
        assert!(error.to_string().contains("size of a chunk"));
    }
}
