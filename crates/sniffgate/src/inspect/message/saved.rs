//! Finds the final response in a file that `curl -i` wrote, past any redirects and interim responses.

use std::io::{self, Cursor};

use encoding_rs::{Encoding, UTF_8};

use super::{BodyReader, Lookahead, MAX_EARLIER, RawHead, head::status_line, malformed};

/// Enough for the longest head and more of a body than is ever looked at.
const MAX_UTF16: usize = 1 << 20;

/// The longest body of an earlier response that is looked past.
const MAX_EARLIER_BODY: u64 = 64 * 1024;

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
            });
        }
        Err(malformed(format!("more than {MAX_EARLIER} responses come before the final one")))
    }
}

/// Where the next response starts, if `head` is one after which curl sends another request. After any other head, what
/// looks like a status line is the body.
async fn next_response(head: &RawHead, input: &mut Lookahead) -> io::Result<Option<usize>> {
    let may_be_followed = match head.status {
        ..200 => true,
        200..300 => {
            let is_tunnel = head.reason.to_ascii_lowercase().contains("established");
            head.get("content-type").is_none() && (is_tunnel || head.get("proxy-agent").is_some())
        }
        300..=399 => head.get("location").is_some(),
        401 => head.get("www-authenticate").is_some(),
        407 => true,
        _ => false,
    };
    if !may_be_followed {
        return Ok(None);
    }
    // curl leaves out the body of such a response, but other tools keep it.
    let length = head.content_length().filter(|&length| length <= MAX_EARLIER_BODY).unwrap_or(0);
    for offset in [0, length as usize] {
        let start = after_blanks(input, offset).await?;
        if status_line(input, start).await?.is_some() {
            return Ok(Some(start));
        }
    }
    Ok(None)
}

async fn after_blanks(input: &mut Lookahead, offset: usize) -> io::Result<usize> {
    input.end_of_run(offset, 1024, |byte| byte.is_ascii_whitespace()).await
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
    input.peek(MAX_UTF16).await?;
    let bytes = input.take(MAX_UTF16).await?;
    let (text, _) = encoding.decode_without_bom_handling(&bytes);
    *input = Lookahead::new(Cursor::new(text.into_owned()));
    Ok(true)
}
