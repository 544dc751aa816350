//! Finds the final response in a file that `curl -i` wrote, past tunnels, redirects, retries and the like.

use std::io::{self, Cursor};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};

use super::{BodyReader, Lookahead, MAX_EARLIER, RawHead, head::status_line, malformed};

/// How much is kept of an input that must be converted first. It is enough for the longest head, and for more
/// of a body than is ever looked at.
const MAX_CONVERTED: usize = 1 << 20;

/// The longest body of an earlier response that is looked past.
const MAX_EARLIER_BODY: usize = 64 * 1024;

/// The longest status line, indent or run of blanks that is looked past.
const MAX_RUN: usize = 1024;

/// A file that is served has one of these, and a proxy's answer to CONNECT hardly ever.
const FILE_FIELDS: [&str; 6] =
    ["content-type", "content-encoding", "content-disposition", "content-range", "etag", "last-modified"];

/// The final response in what `curl -i` wrote.
pub struct SavedResponse {
    pub earlier: Vec<RawHead>,
    pub head: RawHead,
    pub body: BodyReader,
    /// Whether the head promises a body of which there is not one byte.
    pub lacks_body: bool,
    pub was_utf16: bool,
    pub was_indented: bool,
}

impl SavedResponse {
    pub async fn read(mut input: Lookahead) -> io::Result<Self> {
        let was_utf16 = strip_bom(&mut input).await?;
        let start =
            input.end_of_run(0, MAX_RUN, |byte| byte.is_ascii_whitespace() || may_indent(byte)).await?;
        input.skip(start);
        if is_transcript(&mut input).await? {
            return Err(malformed(
                "its lines are marked with `*`, `>` or `<`, as by curl -v or in a quoted mail; curl -i saves a response",
            ));
        }
        let was_indented = strip_indent(&mut input).await?;

        let mut earlier = Vec::new();
        while earlier.len() <= MAX_EARLIER {
            // An editor may have left blanks on the empty line.
            let head =
                RawHead::read(&mut input, |line| line.iter().all(|byte| b" \t".contains(byte))).await?;
            if let Some(start) = next_response(&head, &mut input).await? {
                input.skip(start);
                earlier.push(head);
                continue;
            }
            if head.is_interim() {
                return Err(malformed(format!("no final response follows the interim {}", head.status)));
            }
            let promises_body =
                head.may_have_body() && head.content_length().is_some_and(|length| length > 0);
            let lacks_body = promises_body && input.peek(0).await?.is_none();
            return Ok(Self {
                earlier,
                body: BodyReader::saved(&head, input).await?,
                head,
                lacks_body,
                was_utf16,
                was_indented,
            });
        }
        Err(malformed(format!("more than {MAX_EARLIER} responses come before the final one")))
    }
}

/// Whether the first line has a mark before it. `curl -v` marks its remarks, the request and the response's head.
async fn is_transcript(input: &mut Lookahead) -> io::Result<bool> {
    Ok(matches!(input.peek(0).await?, Some(b'*' | b'>' | b'<')) && input.has_at(1, b" ").await?)
}

/// Where the next response starts, if `head` is one after which curl sends another request. After any other
/// head, what looks like a status line is the body.
async fn next_response(head: &RawHead, input: &mut Lookahead) -> io::Result<Option<usize>> {
    let length = head.content_length();
    // The statuses on which `curl --retry` asks again.
    let is_retried = matches!(head.status, 408 | 429 | 500..600);
    let may_be_followed = match head.status {
        ..200 => true,
        200..300 => is_tunnel(head),
        300..=399 => head.get("location").is_some(),
        401 => head.get("www-authenticate").is_some(),
        407 => true,
        _ => is_retried,
    };
    if may_be_followed && let Some(start) = response_at(input, 0).await? {
        return Ok(Some(start));
    }
    // Bytes past the stated length are no part of the body, whatever made curl ask again.
    let end = length.and_then(|length| usize::try_from(length).ok()).filter(|&end| end <= MAX_EARLIER_BODY);
    if let Some(end) = end.filter(|_| may_be_followed || head.status >= 400) {
        if let Some(start) = response_at(input, end).await? {
            return Ok(Some(start));
        }
        let fills_input = end > 0 && input.peek(end - 1).await?.is_some() && input.peek(end).await?.is_none();
        if fills_input {
            return Ok(None);
        }
    }
    if is_retried { search(input).await } else { Ok(None) }
}

/// Whether a 2xx may be a proxy's answer to CONNECT. Some proxies send a bare `200 OK`.
fn is_tunnel(head: &RawHead) -> bool {
    let says_so =
        head.reason.to_ascii_lowercase().contains("established") || head.get("proxy-agent").is_some();
    match head.content_length() {
        Some(length) => length == 0 || (says_so && head.get("content-type").is_none()),
        None => says_so || FILE_FIELDS.iter().all(|name| head.get(name).is_none()),
    }
}

/// Where a status line starts, if one follows any blanks at `offset`.
async fn response_at(input: &mut Lookahead, offset: usize) -> io::Result<Option<usize>> {
    let start = after_blanks(input, offset).await?;
    Ok(status_line(input, start).await?.map(|_| start))
}

/// Finds the head that follows an error's body of unknown length. It need not start a line. To tell it from
/// a status that the error only quotes, a field or an empty line must come next.
async fn search(input: &mut Lookahead) -> io::Result<Option<usize>> {
    for start in 0..=MAX_EARLIER_BODY {
        if input.peek(start).await?.is_none() {
            break;
        }
        if let Some((_, end)) = status_line(input, start).await? {
            let line = input.end_of_run(end, MAX_RUN, |byte| !matches!(byte, b'\n' | b'<')).await? + 1;
            let name_end =
                input.end_of_run(line, MAX_RUN, |byte| byte.is_ascii_alphanumeric() || byte == b'-');
            let name_end = name_end.await?;
            let follows: &[u8] = if name_end > line { b":" } else { b"\r\n" };
            if input.has_at(line - 1, b"\n").await? && input.has_at(name_end, follows).await? {
                return Ok(Some(start));
            }
        }
    }
    Ok(None)
}

async fn after_blanks(input: &mut Lookahead, offset: usize) -> io::Result<usize> {
    input.end_of_run(offset, MAX_RUN, |byte| byte.is_ascii_whitespace()).await
}

/// Takes the indent off a response that was pasted from a mail or a ticket, and returns whether it had one.
/// The first field shows it: that cannot be a folded line, and the status line often loses its indent in copying.
async fn strip_indent(input: &mut Lookahead) -> io::Result<bool> {
    let Some((_, end)) = status_line(input, 0).await? else { return Ok(false) };
    let line = input.end_of_run(end, MAX_RUN, |byte| byte != b'\n').await? + 1;
    let text = input.end_of_run(line, MAX_RUN, may_indent).await?;
    let is_field = input.peek(text).await?.is_some_and(|byte| !byte.is_ascii_whitespace());
    if text == line || !is_field || !input.has_at(line - 1, b"\n").await? {
        return Ok(false);
    }
    let indent = input.peeked(line, text).to_vec();
    let bytes = take_for_converting(input).await?;
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let plain: Vec<u8> =
        lines.flat_map(|line| line.strip_prefix(&*indent).unwrap_or(line)).copied().collect();
    *input = Lookahead::new(Cursor::new(plain));
    Ok(true)
}

/// A web page indents with no-break spaces, which are C2 A0 in UTF-8 and A0 in Windows-1252.
fn may_indent(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0xC2 | 0xA0)
}

async fn take_for_converting(input: &mut Lookahead) -> io::Result<Bytes> {
    input.peek(MAX_CONVERTED).await?;
    input.take(MAX_CONVERTED).await
}

/// Drops a byte order mark, and returns whether it was UTF-16's, as Windows PowerShell's `>` writes.
/// Only then is the input transcoded: otherwise the body may be binary, and must stay as it is.
async fn strip_bom(input: &mut Lookahead) -> io::Result<bool> {
    let length = input.end_of_run(0, 3, |_| true).await?;
    let Some((encoding, bom_length)) = Encoding::for_bom(input.peeked(0, length)) else {
        return Ok(false);
    };
    input.skip(bom_length);
    if encoding == UTF_8 {
        return Ok(false);
    }
    let bytes = take_for_converting(input).await?;
    let (text, _) = encoding.decode_without_bom_handling(&bytes);
    *input = Lookahead::new(Cursor::new(text.into_owned()));
    Ok(true)
}
