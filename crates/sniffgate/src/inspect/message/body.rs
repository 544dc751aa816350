//! Reads a body piece by piece, and removes its framing.

use std::io;

use bytes::Bytes;

use super::{Lookahead, RawHead, malformed};

/// How far ahead a saved body is searched for the end of what may be its first chunk.
const MAX_LOOKAHEAD: u64 = 64 * 1024;

/// The bytes of a body, without their framing.
pub struct BodyReader {
    input: Lookahead,
    framing: BodyFraming,
}

enum BodyFraming {
    ToTheEnd,
    Length(u64),
    /// This much of the current chunk is left.
    Chunks(u64),
}

impl BodyReader {
    /// A body that is all of `input`.
    pub fn unframed(input: Lookahead) -> Self {
        Self { input, framing: BodyFraming::ToTheEnd }
    }

    /// The body that follows `head` on the wire.
    pub fn framed(head: &RawHead, input: Lookahead) -> Self {
        let framing = match head.content_length() {
            _ if !head.may_have_body() => BodyFraming::Length(0),
            _ if head.is_chunked() => BodyFraming::Chunks(0),
            Some(length) => BodyFraming::Length(length),
            None => BodyFraming::ToTheEnd,
        };
        Self { input, framing }
    }

    /// The body that follows `head` in a file. curl keeps the framing fields but removes the chunks, unless
    /// told `--raw`, so the bytes must show whether they are still there.
    pub(super) async fn saved(head: &RawHead, mut input: Lookahead) -> io::Result<Self> {
        let is_chunked = head.is_chunked() && starts_with_chunk(&mut input).await?;
        Ok(Self { input, framing: if is_chunked { BodyFraming::Chunks(0) } else { BodyFraming::ToTheEnd } })
    }

    /// The unread input, framing and all.
    pub fn into_input(self) -> Lookahead {
        self.input
    }

    /// Waits for the next bytes of the body. They are empty at its end.
    ///
    /// Nothing is lost if the future is dropped: it consumes input only where it also records having done so.
    pub async fn next_piece(&mut self) -> io::Result<Bytes> {
        if let BodyFraming::Chunks(0) = self.framing {
            let start = self.input.end_of_run(0, 2, |byte| matches!(byte, b'\r' | b'\n')).await?;
            let (size, end) = chunk_size(&mut self.input, start)
                .await?
                .ok_or_else(|| malformed("the body breaks off where the size of a chunk should be"))?;
            self.input.skip(end);
            self.framing = if size == 0 { BodyFraming::Length(0) } else { BodyFraming::Chunks(size) };
        }
        let left = match &mut self.framing {
            BodyFraming::ToTheEnd => return self.input.take(usize::MAX).await,
            BodyFraming::Length(0) => return Ok(Bytes::new()),
            BodyFraming::Length(left) | BodyFraming::Chunks(left) => left,
        };
        let piece = self.input.take(usize::try_from(*left).unwrap_or(usize::MAX)).await?;
        if piece.is_empty() {
            return Err(malformed("the body breaks off before its stated length"));
        }
        *left -= piece.len() as u64;
        Ok(piece)
    }
}

/// Whether there is a chunk's size, that many bytes, and then another size.
async fn starts_with_chunk(input: &mut Lookahead) -> io::Result<bool> {
    Ok(match chunk_size(input, 0).await? {
        None => false,
        Some((0, start)) => input.has_at(start, b"\r\n").await? && input.peek(start + 2).await?.is_none(),
        Some((MAX_LOOKAHEAD.., start)) => input.peek(start + MAX_LOOKAHEAD as usize - 1).await?.is_some(),
        Some((size, start)) => {
            let end = start + size as usize;
            input.has_at(end, b"\r\n").await? && chunk_size(input, end + 2).await?.is_some()
        }
    })
}

/// The size that the line at `offset` gives, and the offset of the next line.
async fn chunk_size(input: &mut Lookahead, offset: usize) -> io::Result<Option<(u64, usize)>> {
    let digits = input.end_of_run(offset, 16, |byte| byte.is_ascii_hexdigit()).await?;
    if digits == offset || !matches!(input.peek(digits).await?, Some(b'\r' | b'\n' | b';' | b' ')) {
        return Ok(None);
    }
    let size = u64::from_str_radix(&String::from_utf8_lossy(input.peeked(offset, digits)), 16).ok();
    let end = input.end_of_run(digits, 1024, |byte| byte != b'\n').await?;
    let is_line = input.has_at(end, b"\n").await? && {
        let after = input.peeked(digits, end);
        matches!(after.trim_ascii(), [] | [b';', ..])
    };
    Ok(size.filter(|_| is_line).map(|size| (size, end + 1)))
}
