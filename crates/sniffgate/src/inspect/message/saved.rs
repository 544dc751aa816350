//! Finds the final response in a file that `curl -i` wrote, past tunnels, redirects, retries and the like.

use std::io::{self, Cursor};

use encoding_rs::{Encoding, UTF_8};

use super::{BodyReader, Lookahead, MAX_EARLIER, RawHead, head::status_line, malformed};

/// How much is kept of an input in UTF-16. It is enough for the longest head, and for more
/// of a body than is ever looked at.
const MAX_CONVERTED: usize = 1 << 20;

/// The longest body of an earlier response that is looked past.
const MAX_EARLIER_BODY: u64 = 64 * 1024;

/// The longest run of blanks that is looked past.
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
}

impl SavedResponse {
    pub async fn read(mut input: Lookahead) -> io::Result<Self> {
        let was_utf16 = strip_bom(&mut input).await?;
        let start = after_blanks(&mut input, 0).await?;
        input.skip(start);
        // `curl -v` marks its remarks, the request and the response's head.
        if matches!(input.peek(0).await?, Some(b'*' | b'>' | b'<')) && input.has_at(1, b" ").await? {
            return Err(malformed(
                "its lines are marked with `*`, `>` or `<`, as by curl -v or in a quoted mail; curl -i saves a response",
            ));
        }

        let mut earlier = Vec::new();
        while earlier.len() <= MAX_EARLIER {
            // An editor may have left blanks on the empty line.
            let head =
                RawHead::read(&mut input, |line| line.iter().all(|byte| b" \t".contains(byte))).await?;
            // The first field cannot be a folded line. The body's lines would be indented too, and so misread.
            if head.fields.first().is_some_and(|field| field.name.starts_with([' ', '\t', '\u{A0}'])) {
                return Err(malformed(
                    "its lines are indented, as in a paste; take the indent off every line",
                ));
            }
            if let Some(start) = next_response(&head, &mut input).await? {
                input.skip(start);
                earlier.push(head);
                continue;
            }
            if head.is_interim() {
                return Err(malformed(format!("no final response follows the interim {}", head.status)));
            }
            let lacks_body = promises_body(&head) && input.peek(0).await?.is_none();
            return Ok(Self {
                earlier,
                body: BodyReader::saved(&head, input).await?,
                head,
                lacks_body,
                was_utf16,
            });
        }
        Err(malformed(format!("more than {MAX_EARLIER} responses come before the final one")))
    }
}

/// An empty file nearly always states its length, so no bytes under no length are what `curl -I` saves. A stream
/// of events is not waited for, since its first byte may take for ever.
fn promises_body(head: &RawHead) -> bool {
    let is_stream = head.get("content-type").is_some_and(|label| label.starts_with(b"text/event-stream"));
    head.may_have_body() && head.content_length().map_or(!is_stream, |length| length > 0)
}

/// Where the next response starts, if `head` is one after which curl sends another request. After any other
/// head, what looks like a status line is the body.
async fn next_response(head: &RawHead, input: &mut Lookahead) -> io::Result<Option<usize>> {
    let may_be_followed = match head.status {
        200..300 => is_tunnel(head),
        300..=399 => head.get("location").is_some(),
        401 => head.get("www-authenticate").is_some(),
        // An interim response, a proxy's challenge, and the statuses on which `curl --retry` asks again.
        ..200 | 407 | 408 | 429 | 500..600 => true,
        _ => false,
    };
    if may_be_followed && let Some(start) = response_at(input, 0).await? {
        return Ok(Some(start));
    }
    // Bytes past the stated length are no part of the body, whatever made curl ask again.
    match head.content_length().filter(|_| may_be_followed || head.status >= 400) {
        Some(length @ ..=MAX_EARLIER_BODY) => response_at(input, length as usize).await,
        _ => Ok(None),
    }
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

async fn after_blanks(input: &mut Lookahead, offset: usize) -> io::Result<usize> {
    input.end_of_run(offset, MAX_RUN, |byte| byte.is_ascii_whitespace()).await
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
    input.peek(MAX_CONVERTED).await?;
    let bytes = input.take(MAX_CONVERTED).await?;
    let (text, _) = encoding.decode_without_bom_handling(&bytes);
    *input = Lookahead::new(Cursor::new(text.into_owned()));
    Ok(true)
}
