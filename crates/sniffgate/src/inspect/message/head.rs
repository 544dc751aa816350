//! Reads a status line and its header fields, keeping malformed lines that a browser might still obey.

use std::io;

use super::{Lookahead, malformed};

/// As much as Chromium accepts.
const MAX_BYTES: usize = 256 * 1024;
const MAX_LINES: usize = 10_000;

/// A status line and its fields.
#[derive(Debug, PartialEq)]
pub struct RawHead {
    pub status: u16,
    pub(super) reason: String,
    pub fields: Vec<RawField>,
}

/// One field line. Blanks after the name are kept, since browsers disagree on what they mean.
#[derive(Clone, Debug, PartialEq)]
pub struct RawField {
    pub name: String,
    pub value: Vec<u8>,
}

impl RawHead {
    /// Reads up to the first line that `is_empty`. Like a browser, it passes over a line with no colon.
    pub async fn read(input: &mut Lookahead, is_empty: fn(&[u8]) -> bool) -> io::Result<Self> {
        if input.peek(0).await?.is_none() {
            return Err(malformed("it is empty, where a response should be"));
        }
        // An alert or a handshake record.
        if input.has_at(0, b"\x15\x03").await? || input.has_at(0, b"\x16\x03").await? {
            return Err(malformed("it is TLS, which takes an https:// URL"));
        }
        let Some((status, end)) = status_line(input, 0).await? else {
            return Err(malformed("it does not start with a status line such as `HTTP/1.1 200 OK`"));
        };
        input.skip(end);
        let mut bytes_left = MAX_BYTES;
        let reason = String::from_utf8_lossy(&line(input, &mut bytes_left).await?).into_owned();
        let mut fields: Vec<RawField> = Vec::new();
        let mut may_fold = false;
        for _ in 0..MAX_LINES {
            let line = line(input, &mut bytes_left).await?;
            match (line.first(), fields.last_mut()) {
                _ if is_empty(&line) => return Ok(Self { status, reason, fields }),
                (Some(b' ' | b'\t'), Some(field)) if may_fold => field.append_folded_line(&line),
                _ => {
                    let field = RawField::parse(&line);
                    may_fold = field.is_some();
                    fields.extend(field);
                }
            }
        }
        Err(malformed(format!("its head has more than {MAX_LINES} lines")))
    }

    /// The value of the first field of this name.
    pub(super) fn get(&self, name: &str) -> Option<&[u8]> {
        self.fields.iter().find(|field| field.is(name)).map(|field| &*field.value)
    }

    /// Whether a final response is still to come.
    pub fn is_interim(&self) -> bool {
        self.status < 200 && self.status != 101
    }

    /// Where a redirect leads.
    pub fn location(&self) -> Option<&[u8]> {
        self.get("location").filter(|to| matches!(self.status, 301..=303 | 307 | 308) && !to.is_empty())
    }

    pub(super) fn may_have_body(&self) -> bool {
        !matches!(self.status, ..200 | 204 | 205 | 304)
    }

    pub(super) fn content_length(&self) -> Option<u64> {
        str::from_utf8(self.get("content-length")?).ok()?.parse().ok()
    }

    pub(super) fn is_chunked(&self) -> bool {
        let mut lines = self.fields.iter().filter(|field| field.is("transfer-encoding"));
        lines.any(|field| field.value.to_ascii_lowercase().ends_with(b"chunked"))
    }
}

impl RawField {
    pub fn new(name: &str, value: impl AsRef<[u8]>) -> Self {
        Self { name: name.to_owned(), value: trim(value.as_ref()).to_vec() }
    }

    /// Splits `Name: value`.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let colon = line.iter().position(|&byte| byte == b':').filter(|&colon| colon > 0)?;
        Some(Self::new(&String::from_utf8_lossy(&line[..colon]), &line[colon + 1..]))
    }

    /// Whether some browser takes it for a field of this name.
    pub fn is(&self, name: &str) -> bool {
        self.name.trim_end_matches([' ', '\t']).eq_ignore_ascii_case(name)
    }

    fn append_folded_line(&mut self, line: &[u8]) {
        let line = trim(line);
        if !self.value.is_empty() && !line.is_empty() {
            self.value.push(b' ');
        }
        self.value.extend(line);
    }
}

/// The status, and the offset after it, if a status line starts at `offset`.
pub(super) async fn status_line(input: &mut Lookahead, offset: usize) -> io::Result<Option<(u16, usize)>> {
    if !input.has_at(offset, b"HTTP/").await? {
        return Ok(None);
    }
    let version = input.end_of_run(offset + 5, 3, |byte| byte.is_ascii_digit() || byte == b'.').await?;
    let start = input.end_of_run(version, 16, |byte| matches!(byte, b' ' | b'\t')).await?;
    let end = input.end_of_run(start, 4, |byte| byte.is_ascii_digit()).await?;
    let status = str::from_utf8(input.peeked(start, end)).ok().and_then(|digits| digits.parse().ok());
    Ok(status.filter(|status| start > version && (100..1000).contains(status)).map(|status| (status, end)))
}

/// The next line without its end, which is LF after any number of CRs.
async fn line(input: &mut Lookahead, bytes_left: &mut usize) -> io::Result<Vec<u8>> {
    let length = input.end_of_run(0, *bytes_left, |byte| byte != b'\n').await?;
    let mut line = input.peeked(0, length).to_vec();
    line.truncate(line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1));
    if length == *bytes_left {
        return Err(malformed(format!("its head is longer than {} KiB", MAX_BYTES >> 10)));
    }
    if input.peek(length).await?.is_none() {
        return Err(malformed(if line.contains(&b'\r') {
            "its lines end in CR alone, where CRLF or LF should be"
        } else {
            "it ends before the empty line that closes its head"
        }));
    }
    input.skip(length + 1);
    *bytes_left -= length + 1;
    Ok(line)
}

/// Without HTTP's whitespace, which does not include the form feed.
fn trim(bytes: &[u8]) -> &[u8] {
    let is_kept = |byte: &u8| !b" \t\r\n".contains(byte);
    let start = bytes.iter().position(is_kept).unwrap_or(bytes.len());
    &bytes[start..bytes.iter().rposition(is_kept).map_or(start, |last| last + 1)]
}
