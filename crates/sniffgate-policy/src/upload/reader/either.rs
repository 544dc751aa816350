//! A body that is either a short document or a file, which only its bytes can tell.

use super::{Reader, document::Document};
use crate::upload::{judge::FoundFile, refusal::Refusal, rules::Rules};

/// A longer body is a file.
pub(in crate::upload) const MAX_DOCUMENT: u64 = 1024;

#[derive(Debug)]
pub(in crate::upload) struct DocumentOrFile {
    /// With the body so far, while that may be the document.
    document: Option<(Document, Vec<u8>)>,
    /// The head alone may rule the file out.
    file: Result<Box<dyn Reader>, Refusal>,
}

impl DocumentOrFile {
    pub(in crate::upload) fn new(document: Document, file: Result<Box<dyn Reader>, Refusal>) -> Self {
        Self { document: Some((document, Vec::new())), file }
    }

    /// Rules the document out, and gives the file's reader, which has then had the body so far.
    fn file(&mut self, rules: &Rules, found: &mut Vec<FoundFile>) -> Result<&mut Box<dyn Reader>, Refusal> {
        let file = self.file.as_mut().map_err(|refusal| refusal.clone())?;
        if let Some((_, seen)) = self.document.take().filter(|(_, seen)| !seen.is_empty()) {
            file.feed(rules, &seen, found)?;
        }
        Ok(file)
    }
}

impl Reader for DocumentOrFile {
    fn feed(&mut self, rules: &Rules, data: &[u8], found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        if let Some((document, seen)) = &mut self.document
            && (seen.len() + data.len()) as u64 <= MAX_DOCUMENT
            && document.feed(rules, data, found).is_ok()
        {
            seen.extend_from_slice(data);
            return Ok(());
        }
        self.file(rules, found)?.feed(rules, data, found)
    }

    fn end(&mut self, rules: &Rules, found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        if self.document.as_mut().is_some_and(|(document, _)| document.end(rules, found).is_ok()) {
            return Ok(());
        }
        self.file(rules, found)?.end(rules, found)
    }

    fn held_from(&self) -> Option<u64> {
        match (&self.document, &self.file) {
            (None, Ok(file)) => file.held_from(),
            _ => Some(0),
        }
    }
}
