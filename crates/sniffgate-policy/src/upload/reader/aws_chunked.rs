//! S3's `aws-chunked` framing, in which the SDKs stream a body with signatures or a trailing checksum.
//!
//! ```text
//! 10000;chunk-signature=…   the size in hex, and a signature if the chunks are signed
//! …data…
//! 0;chunk-signature=…
//! x-amz-checksum-crc32:…    trailers, if any, and then an empty line
//! ```
//!
//! A server that does not undo the framing stores it. So it may hold sizes, signatures and checksums, and nothing else.

use memchr::memchr;

use crate::upload::{head::Head, refusal::Refusal, rules::FileRule};

/// The longest size line or trailer.
const MAX_LINE: usize = 1024;

/// By how much the framing may outweigh the data. It bounds what is held while tiny chunks show a file's start.
const MAX_EXCESS: u64 = 128 * 1024;

/// Finds the data in a framed body.
#[derive(Debug)]
pub(super) struct AwsChunked {
    state: State,
    /// The line so far, in the states that read one.
    line: Vec<u8>,
    declared_length: Option<u64>,
    data_length: u64,
    framing_length: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Size,
    Data {
        left: u64,
    },
    /// At the line break after a chunk's data.
    DataEnd,
    /// After the last chunk. SDKs differ in the empty lines here, so more may follow one.
    Trailers {
        may_end: bool,
    },
}

impl AwsChunked {
    /// For a body whose data must fit the `rule`.
    pub(super) fn new(head: Head<'_>, rule: &FileRule) -> Result<Self, Refusal> {
        let declared_length = head.number("x-amz-decoded-content-length")?;
        let least_data = head.length.map(|length| length.saturating_sub(MAX_EXCESS) / 2);
        rule.check_size(declared_length.max(least_data))?;
        Ok(Self { state: State::Size, line: Vec::new(), declared_length, data_length: 0, framing_length: 0 })
    }

    /// Takes the body's next bytes, and gives `on_data` the data among them. `None` marks the data's end.
    pub(super) fn feed(
        &mut self,
        mut input: &[u8],
        mut on_data: impl FnMut(Option<&[u8]>) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        while !input.is_empty() {
            if let State::Data { left } = self.state {
                let (data, rest) = input.split_at(left.min(input.len() as u64) as usize);
                let left = left - data.len() as u64;
                self.state = if left == 0 { State::DataEnd } else { State::Data { left } };
                self.data_length += data.len() as u64;
                input = rest;
                on_data(Some(data))?;
                continue;
            }
            let (piece, rest) = input.split_at(memchr(b'\n', input).map_or(input.len(), |at| at + 1));
            if self.line.len() + piece.len() > MAX_LINE {
                return Err(malformed(&format!("a line is longer than {MAX_LINE} bytes")));
            }
            self.line.extend_from_slice(piece);
            input = rest;
            if piece.ends_with(b"\n") {
                let was_size = self.state == State::Size;
                self.state = self.after_line()?;
                self.line.clear();
                if was_size && matches!(self.state, State::Trailers { .. }) {
                    on_data(None)?;
                }
            }
        }
        Ok(())
    }

    /// Says that the body has ended.
    pub(super) fn end(&self) -> Result<(), Refusal> {
        let is_whole = self.state == State::Trailers { may_end: true } && self.line.is_empty();
        if is_whole { Ok(()) } else { Err(malformed("it ends before its last chunk does")) }
    }

    fn after_line(&mut self) -> Result<State, Refusal> {
        self.framing_length += self.line.len() as u64;
        if self.framing_length > self.data_length.saturating_add(MAX_EXCESS) {
            return Err(malformed(&format!("its framing outweighs its data by over {MAX_EXCESS} bytes")));
        }
        match self.state {
            State::Size => self.after_size(),
            State::DataEnd if self.line == b"\r\n" => Ok(State::Size),
            State::Data { .. } | State::DataEnd => Err(malformed("a chunk is longer than its size says")),
            State::Trailers { .. } if self.line.trim_ascii().is_empty() => {
                Ok(State::Trailers { may_end: true })
            }
            State::Trailers { .. } if is_trailer(&self.line) => Ok(State::Trailers { may_end: false }),
            State::Trailers { .. } => {
                Err(malformed("what follows the last chunk is no checksum or signature"))
            }
        }
    }

    fn after_size(&self) -> Result<State, Refusal> {
        let size = parse_size(&self.line).ok_or_else(|| malformed("a chunk does not start with its size"))?;
        // A store cuts the file at the declared length, so the bytes that were checked might not all be kept.
        let total = self.data_length.saturating_add(size);
        if self.declared_length.is_some_and(|declared| total > declared || (size == 0 && total < declared)) {
            return Err(malformed("its data is not as long as x-amz-decoded-content-length says"));
        }
        Ok(if size == 0 { State::Trailers { may_end: false } } else { State::Data { left: size } })
    }
}

fn parse_size(line: &[u8]) -> Option<u64> {
    let line = str::from_utf8(line).ok()?.strip_suffix("\r\n")?;
    let (size, signature) = line.split_once(";chunk-signature=").unwrap_or((line, ""));
    let is_plain = size.bytes().all(|byte| byte.is_ascii_hexdigit()) && is_digest(signature);
    u64::from_str_radix(size, 16).ok().filter(|_| is_plain)
}

fn is_trailer(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).to_ascii_lowercase();
    let Some((name, value)) = line.split_once(':') else { return false };
    let is_known =
        name == "x-amz-trailer-signature" || name.strip_prefix("x-amz-checksum-").is_some_and(is_digest);
    is_known && is_digest(value.trim_ascii())
}

/// Hex or Base64. ECDSA signatures are padded with asterisks.
fn is_digest(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=*".contains(&byte))
}

fn malformed(cause: &str) -> Refusal {
    Refusal::malformed("aws-chunked body", cause)
}
