//! `multipart/form-data`: each file in it is checked as the parts stream by.
//!
//! The parser is our own. A crate such as `multer` takes the stream, copies it into a buffer, and hands over
//! fields without their place in the body. This check must pass the very bytes on, and refuse all that two
//! parsers could read differently.

mod object;
mod parser;
mod parts;
mod syntax;

pub(in crate::upload) use self::object::Store;
use self::{
    parser::{Event, MAX_PART_HEAD, MAX_PARTS, Parser},
    parts::{MAX_FIELDS, Parts},
};
use super::Reader;
use crate::upload::{
    head::Head,
    judge::FoundFile,
    refusal::{Refusal, RefusalReason},
    rules::Rules,
};

/// How much of a form is kept back in the hope of a verdict, although no fault was found in it.
const MAX_LOOKAHEAD: u64 = 64 * 1024;

#[derive(Debug)]
pub(in crate::upload) struct Form {
    parser: Parser,
    parts: Parts,
    /// Where the last part's content ended, until the next part is known to be fine.
    pending_from: Option<u64>,
    lookahead: Lookahead,
}

/// A stretch of the form that is kept back for up to [`MAX_LOOKAHEAD`] bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lookahead {
    /// From the start to the first file's verdict, so that most refused forms never reach the origin.
    ToFirstFile,
    /// From the end of the object in a form for S3, which stores it on seeing that end and reads no further.
    ToEnd {
        from: u64,
    },
    None,
}

impl Form {
    pub(in crate::upload) fn new(rules: &Rules, head: Head<'_>, store: Store) -> Result<Self, Refusal> {
        if let Some(limit) = most_bytes(rules).filter(|&limit| head.length > Some(limit)) {
            return Err(Refusal::too_large("form", limit));
        } else if head.is_coded() {
            return Err(Refusal::new(
                RefusalReason::Encoding,
                "A form cannot be checked under a Content-Encoding.",
            ));
        }
        let mut labels = head.lines("content-type");
        let boundary = labels.next().filter(|_| labels.next().is_none()).and_then(syntax::boundary);
        let boundary = boundary.ok_or_else(|| {
            syntax::malformed("it needs one Content-Type, multipart/form-data with one plain boundary")
        })?;
        Ok(Self {
            parser: Parser::new(boundary),
            parts: Parts::new(store),
            pending_from: Some(0),
            lookahead: if rules.checks_types() { Lookahead::ToFirstFile } else { Lookahead::None },
        })
    }
}

impl Reader for Form {
    fn feed(&mut self, rules: &Rules, data: &[u8], found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        let Self { parser, parts, pending_from, lookahead } = self;
        let on_event = |event: Event<'_>| {
            let (file, content_end) = match event {
                Event::Head(index, head) => (parts.start(rules, index, &head).map(|()| None)?, None),
                Event::Content(data) => (parts.feed(rules, data)?, None),
                Event::End(offset) => {
                    if parts.is_object() && !matches!(lookahead, Lookahead::ToEnd { .. }) {
                        *lookahead = Lookahead::ToEnd { from: offset };
                    }
                    (parts.end(rules)?, Some(offset))
                }
            };
            if content_end.is_some() || !parts.is_pending() || !rules.checks_types() {
                *pending_from = content_end;
            }
            if file.is_some() && *lookahead == Lookahead::ToFirstFile {
                *lookahead = Lookahead::None;
            }
            found.extend(file);
            Ok(())
        };
        parser.feed(data, on_event)
    }

    fn end(&mut self, _: &Rules, _: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        self.parser.end()
    }

    /// No part is passed on, not even its head, before its verdict.
    fn held_from(&self) -> Option<u64> {
        let checked = self.pending_from.unwrap_or(self.parser.offset());
        let kept_from = match self.lookahead {
            Lookahead::ToFirstFile => 0,
            Lookahead::ToEnd { from } => from,
            Lookahead::None => checked,
        };
        Some(if checked - kept_from > MAX_LOOKAHEAD { checked } else { kept_from })
    }
}

/// The length of a form that is at all of its limits, if every file has one.
fn most_bytes(rules: &Rules) -> Option<u64> {
    let of_fields = rules.fields.values().filter_map(|rule| rule.max_size).map(|size| size.0);
    let largest_part = of_fields.fold(rules.max_size?.0, u64::max).saturating_add(2 * MAX_PART_HEAD as u64);
    Some(largest_part.saturating_mul(MAX_PARTS as u64).saturating_add(MAX_FIELDS))
}
