//! A body that is one file, or a piece of one.

use super::{Reader, aws_chunked::AwsChunked, file::FileCheck};
use crate::upload::{
    head::Head,
    judge::FoundFile,
    refusal::{Refusal, RefusalReason},
    rules::Rules,
};

/// What lies around the file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::upload) enum Framing {
    None,
    AwsChunked,
    /// The origin undoes none, but a store would. The two must not find different files.
    Ignored,
}

#[derive(Debug)]
pub(in crate::upload) struct Raw {
    file: FileCheck,
    chunks: Option<AwsChunked>,
    /// Whether the next byte is the first, and must not start a chunk's size.
    may_start_chunk: bool,
}

impl Raw {
    pub(in crate::upload) fn new(
        rules: &Rules,
        head: Head<'_>,
        file: FileCheck,
        framing: Framing,
    ) -> Result<Self, Refusal> {
        let chunks = if framing == Framing::AwsChunked {
            Some(AwsChunked::new(head, &rules.files())?)
        } else {
            file.check_room(head.length.unwrap_or(0))?;
            None
        };
        Ok(Self { file, chunks, may_start_chunk: framing == Framing::Ignored && rules.checks_types() })
    }
}

impl Reader for Raw {
    fn feed(&mut self, _: &Rules, data: &[u8], found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        if std::mem::take(&mut self.may_start_chunk) && data.first().is_some_and(u8::is_ascii_hexdigit) {
            let message =
                "A body in aws-chunked framing is for an object store. The check needs protocol = \"s3\".";
            return Err(Refusal::new(RefusalReason::Protocol, message));
        }
        let mut on_data = |data: Option<&[u8]>| {
            let file = if let Some(data) = data { self.file.feed(data) } else { self.file.end() };
            file.map(|file| found.extend(file))
        };
        match &mut self.chunks {
            Some(chunks) => chunks.feed(data, on_data),
            None => on_data(Some(data)),
        }
    }

    fn end(&mut self, _: &Rules, found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        match &self.chunks {
            Some(chunks) => chunks.end(),
            None => self.file.end().map(|file| found.extend(file)),
        }
    }

    fn held_from(&self) -> Option<u64> {
        self.file.is_pending().then_some(0)
    }
}
