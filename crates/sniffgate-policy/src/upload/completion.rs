//! The list that completes an S3 multipart upload. It must start with part 1, the only one that was checked.
//!
//! This reads the plain XML that SDKs write and no other, so that no comment, entity or nesting can show
//! the store another first part. Stores refuse a list that is out of order, so the rest cannot matter.

use super::refusal::{Refusal, RefusalReason};

/// Room for S3's 10,000 parts, each with its checksums.
pub(super) const MAX_LENGTH: u64 = 4 << 20;

/// The first part must end within this many bytes.
const MAX_START: usize = 4096;

const PART_END: &[u8] = b"</Part>";

#[derive(Debug, Default)]
pub(super) struct Completion {
    start: Vec<u8>,
    is_accepted: bool,
}

impl Completion {
    pub(super) fn is_pending(&self) -> bool {
        !self.is_accepted
    }

    pub(super) fn feed(&mut self, data: &[u8]) -> Result<(), Refusal> {
        if self.is_accepted {
            return Ok(());
        }
        self.start.extend(data.iter().take(MAX_START - self.start.len()));
        match memchr::memmem::find(&self.start, PART_END) {
            Some(end) => self.is_accepted = str::from_utf8(&self.start[..end]).is_ok_and(lists_part_one),
            None if self.start.len() < MAX_START => return Ok(()),
            None => {}
        }
        self.end()
    }

    pub(super) fn end(&self) -> Result<(), Refusal> {
        let message = "The list that completes the upload must be plain XML that starts with part 1.";
        if self.is_accepted { Ok(()) } else { Err(Refusal::new(RefusalReason::Piece, message)) }
    }
}

/// `xml` is all that comes before the first `</Part>`.
fn lists_part_one(xml: &str) -> bool {
    first_part_numbers(xml.trim_start_matches('\u{FEFF}')).is_some_and(|numbers| numbers == ["1"])
}

fn first_part_numbers(xml: &str) -> Option<Vec<&str>> {
    // Each tag, with the text that follows it.
    let (before, xml) = xml.split_once('<')?;
    let tags: Option<Vec<_>> = xml.split('<').map(|tag| tag.split_once('>')).collect();
    let mut tags = tags?.into_iter().peekable();
    tags.next_if(|(tag, _)| tag.starts_with("?xml") && tag.ends_with('?'));

    let opens = |tag: &str, name| tag.split_ascii_whitespace().next() == Some(name) && !tag.ends_with('/');
    let (root, _) = tags.next()?;
    let (part, _) = tags.next()?;
    if !before.trim().is_empty() || !opens(root, "CompleteMultipartUpload") || !opens(part, "Part") {
        return None;
    }

    let mut numbers = Vec::new();
    while let Some((tag, text)) = tags.next() {
        let name = tag.trim_end_matches('/').trim_end();
        let is_closed = tag.ends_with('/') || tags.next()?.0.strip_prefix('/') == Some(name);
        if !is_closed || !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return None;
        }
        if name.eq_ignore_ascii_case("PartNumber") {
            numbers.push(if tag == "PartNumber" { text.trim() } else { "" });
        }
    }
    Some(numbers)
}
