use std::io::{self, Read};

use super::{Head, Input, malformed};

/// How far ahead a saved body is searched for the end of what may be its first chunk.
const MAX_LOOKAHEAD: u64 = 64 * 1024;

/// The bytes of a body, without their framing.
pub struct Body {
    input: Input,
    framing: Framing,
}

enum Framing {
    ToTheEnd,
    Length(u64),
    /// This much of the current chunk is left.
    Chunks(u64),
}

impl Body {
    /// The body that follows `head` on the wire.
    pub fn framed(head: &Head, input: Input) -> Self {
        let framing = match head.content_length() {
            _ if !head.may_have_body() => Framing::Length(0),
            _ if head.is_chunked() => Framing::Chunks(0),
            Some(length) => Framing::Length(length),
            None => Framing::ToTheEnd,
        };
        Self { input, framing }
    }

    /// The body that follows `head` in a file. curl keeps the framing fields but removes the chunks, unless
    /// told `--raw`, so the bytes must show whether they are still there.
    pub(super) fn saved(head: &Head, mut input: Input) -> io::Result<Self> {
        let is_chunked = head.is_chunked() && starts_with_chunk(&mut input)?;
        Ok(Self { input, framing: if is_chunked { Framing::Chunks(0) } else { Framing::ToTheEnd } })
    }
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Framing::Chunks(0) = self.framing {
            let start = self.input.run(0, 2, |byte| matches!(byte, b'\r' | b'\n'))?;
            let (size, end) = chunk_size(&mut self.input, start)?
                .ok_or_else(|| malformed("the body breaks off where the size of a chunk should be"))?;
            self.input.skip(end);
            self.framing = if size == 0 { Framing::Length(0) } else { Framing::Chunks(size) };
        }
        let (Framing::Length(left) | Framing::Chunks(left)) = &mut self.framing else {
            return self.input.read(buffer);
        };
        let count = self.input.by_ref().take(*left).read(buffer)?;
        if count == 0 && *left > 0 && !buffer.is_empty() {
            return Err(malformed("the body breaks off before its stated length"));
        }
        *left -= count as u64;
        Ok(count)
    }
}

/// Whether there is a chunk's size, that many bytes, and then another size.
fn starts_with_chunk(input: &mut Input) -> io::Result<bool> {
    Ok(match chunk_size(input, 0)? {
        None => false,
        Some((0, start)) => input.has(start, b"\r\n")? && input.peek(start + 2)?.is_none(),
        Some((MAX_LOOKAHEAD.., start)) => input.peek(start + MAX_LOOKAHEAD as usize - 1)?.is_some(),
        Some((size, start)) => {
            let end = start + size as usize;
            input.has(end, b"\r\n")? && chunk_size(input, end + 2)?.is_some()
        }
    })
}

/// The size that the line at `offset` gives, and the offset of the next line.
fn chunk_size(input: &mut Input, offset: usize) -> io::Result<Option<(u64, usize)>> {
    let digits = input.run(offset, 16, |byte| byte.is_ascii_hexdigit())?;
    if digits == offset || !matches!(input.peek(digits)?, Some(b'\r' | b'\n' | b';' | b' ')) {
        return Ok(None);
    }
    let size = u64::from_str_radix(&String::from_utf8_lossy(&input.peeked(offset, digits)), 16).ok();
    let end = input.run(digits, 1024, |byte| byte != b'\n')?;
    let is_line = input.has(end, b"\n")? && {
        let after = input.peeked(digits, end);
        matches!(after.trim_ascii(), [] | [b';', ..])
    };
    Ok(size.filter(|_| is_line).map(|size| (size, end + 1)))
}
