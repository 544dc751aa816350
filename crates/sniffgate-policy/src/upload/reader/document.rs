//! The XML document of an S3 call that stores no object.
//!
//! A server that does not know the call stores the document. So this reads the plain XML that SDKs write and no
//! other: with no comment, entity, attribute or element that could run, or that could show a store another list of parts.

use super::Reader;
use crate::upload::{
    judge::FoundFile,
    refusal::{Refusal, RefusalReason},
    rules::Rules,
};

/// Room for S3's 10,000 parts, each with its checksums.
const MAX_LENGTH: u64 = 4 << 20;
const MAX_TAG: usize = 1024;
const MAX_DEPTH: usize = 16;
/// The root, and the first part of a list of parts, must come within this many bytes.
const MAX_START: u64 = 4096;

/// Script and style run in a page. With `OutputLocation`, restoring an object makes another.
const REFUSED_ELEMENTS: [&str; 3] = ["script", "style", "OutputLocation"];

#[derive(Debug)]
pub(in crate::upload) struct Document {
    root: &'static str,
    /// The elements that are open, the root first.
    open: Vec<String>,
    /// The tag so far, from behind its `<`.
    tag: Option<Vec<u8>>,
    awaited: Awaited,
    length: u64,
}

/// What must still come before the document may be passed on.
#[derive(Debug, PartialEq, Eq)]
enum Awaited {
    Root {
        then_part_one: bool,
    },
    /// The end of the first `<Part>`, which has had this text in `<PartNumber>`.
    PartOne(Vec<u8>),
    Nothing,
}

impl Document {
    pub(in crate::upload) fn new(root: &'static str) -> Self {
        Self { root, open: Vec::new(), tag: None, awaited: Awaited::Root { then_part_one: false }, length: 0 }
    }

    /// The list that completes an upload. It must start with part 1, the only one that was checked. Stores refuse
    /// a list that is out of order, so the rest cannot matter.
    pub(in crate::upload) fn of_parts() -> Self {
        Self { awaited: Awaited::Root { then_part_one: true }, ..Self::new("CompleteMultipartUpload") }
    }

    /// Gives `None` if the byte makes it another document than the one that was expected.
    fn read(&mut self, byte: u8) -> Option<()> {
        (self.length <= MAX_START || self.awaited == Awaited::Nothing).then_some(())?;
        match (&mut self.tag, byte) {
            (None, b'<') => self.tag = Some(Vec::new()),
            (None, _) => self.read_text(byte)?,
            (Some(_), b'>') => {
                let tag = String::from_utf8(self.tag.take()?).ok()?;
                self.read_tag(&tag)?;
            }
            (Some(tag), _) => (tag.len() < MAX_TAG).then(|| tag.push(byte))?,
        }
        Some(())
    }

    fn read_text(&mut self, byte: u8) -> Option<()> {
        if let (Awaited::PartOne(number), [_, _, element]) = (&mut self.awaited, &self.open[..])
            && element == "PartNumber"
        {
            number.push(byte);
        }
        let is_in_bom = self.length <= 3 && b"\xEF\xBB\xBF".contains(&byte);
        (!self.open.is_empty() || byte.is_ascii_whitespace() || is_in_bom).then_some(())
    }

    fn read_tag(&mut self, tag: &str) -> Option<()> {
        if let Some(declaration) = tag.strip_prefix("?xml ") {
            let is_first = matches!(self.awaited, Awaited::Root { .. });
            (is_first && has_plain_attributes(declaration.strip_suffix('?')?)).then_some(())
        } else if let Some(name) = tag.strip_prefix('/') {
            self.close(name.trim_ascii_end())
        } else {
            let start = tag.strip_suffix('/').unwrap_or(tag);
            let (name, attributes) =
                start.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((start, ""));
            self.enter(name).filter(|()| has_plain_attributes(attributes))?;
            if tag.ends_with('/') { self.close(name) } else { Some(()) }
        }
    }

    fn enter(&mut self, name: &str) -> Option<()> {
        let is_in_place = match (&mut self.awaited, self.open.len()) {
            (&mut Awaited::Root { then_part_one }, _) => {
                self.awaited = if then_part_one { Awaited::PartOne(Vec::new()) } else { Awaited::Nothing };
                name == self.root
            }
            (Awaited::PartOne(_), 1) => name == "Part",
            // Of two numbers, stores may take either.
            (Awaited::PartOne(number), 2) if name.eq_ignore_ascii_case("PartNumber") => {
                number.push(b'#');
                name == "PartNumber"
            }
            (Awaited::PartOne(_), depth) => depth == 2,
            (Awaited::Nothing, depth) => (1..MAX_DEPTH).contains(&depth),
        };
        self.open.push(name.to_owned());
        let is_refused = REFUSED_ELEMENTS.iter().any(|refused| name.eq_ignore_ascii_case(refused));
        (is_in_place
            && !is_refused
            && !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        .then_some(())
    }

    fn close(&mut self, name: &str) -> Option<()> {
        self.open.pop().filter(|open| open == name)?;
        if let (Awaited::PartOne(number), 0 | 1) = (&self.awaited, self.open.len()) {
            number.strip_prefix(b"#").filter(|number| number.trim_ascii() == b"1")?;
            self.awaited = Awaited::Nothing;
        }
        Some(())
    }

    fn refusal(&self) -> Refusal {
        if matches!(self.awaited, Awaited::Root { then_part_one: true } | Awaited::PartOne(_)) {
            let message = "The list that completes the upload must be plain XML that starts with part 1.";
            return Refusal::new(RefusalReason::Piece, message);
        }
        Refusal::malformed("call", format_args!("its body must be a plain XML document, {}", self.root))
    }
}

impl Reader for Document {
    fn feed(&mut self, _: &Rules, data: &[u8], _: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        for &byte in data {
            self.length += 1;
            if self.length > MAX_LENGTH {
                return Err(Refusal::too_large("call's document", MAX_LENGTH));
            }
            self.read(byte).ok_or_else(|| self.refusal())?;
        }
        Ok(())
    }

    /// Some calls say all in their head, and have no document.
    fn end(&mut self, _: &Rules, _: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        let is_whole = self.awaited == Awaited::Nothing && self.open.is_empty() && self.tag.is_none();
        if is_whole || self.length == 0 { Ok(()) } else { Err(self.refusal()) }
    }

    fn held_from(&self) -> Option<u64> {
        (self.awaited != Awaited::Nothing).then_some(0)
    }
}

/// Whether all attributes are those of a declaration or of S3's schema, and none makes an element XHTML or SVG.
fn has_plain_attributes(attributes: &str) -> bool {
    attributes.split_ascii_whitespace().all(|attribute| {
        let (name, value) = attribute.split_once('=').unwrap_or_default();
        let is_quoted = |quote| value.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
        let Some(value) = is_quoted('"').or(is_quoted('\'')) else { return false };
        let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/.-".contains(&byte));
        match name {
            "xmlns" => is_plain && !value.contains("w3.org"),
            other => {
                is_plain && ["version", "encoding", "standalone", "xmlns:xsi", "xsi:type"].contains(&other)
            }
        }
    })
}
