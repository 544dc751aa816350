//! A POST's `multipart/form-data`: each file in it is checked as the parts stream by.
//!
//! The parser is our own. A crate such as `multer` takes the stream, copies it into a buffer, and hands over
//! fields without their place in the body. This check must pass the very bytes on, and refuse all that two
//! parsers could read differently.

mod parser;
mod parts;
mod syntax;

use http::Method;

use self::{
    parser::{Event, Parser},
    parts::Parts,
};
use super::{
    allow::essences_in,
    found::FoundFile,
    head::Head,
    refusal::Refusal,
    rules::{Quota, Rules},
};

/// How much longer than `max_size` a form may be, for its boundaries, heads and other fields.
const OVERHEAD: u64 = 64 * 1024;

/// How much of a form is kept back in the hope of a verdict, although no fault was found in it.
const MAX_LOOKAHEAD: u64 = 64 * 1024;

/// Whether some framework would read the body as a form. A store keeps a PUT's body whatever its label.
pub(super) fn is_form(head: Head<'_>) -> bool {
    let mut essences = head.lines("content-type").flat_map(essences_in);
    head.method == Method::POST
        && essences.any(|essence| essence.to_ascii_lowercase().starts_with(b"multipart/form-data"))
}

#[derive(Debug)]
pub(super) struct FormCheck {
    parser: Parser,
    parts: Parts,
    /// For the whole body.
    quota: Quota,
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

impl FormCheck {
    pub(super) fn new(rules: &Rules, head: Head<'_>, length: Option<u64>) -> Result<Self, Refusal> {
        let quota = rules.quota().plus(OVERHEAD);
        quota.admit(length)?;
        let mut labels = head.lines("content-type");
        let boundary = labels.next().filter(|_| labels.next().is_none()).and_then(syntax::boundary);
        let boundary =
            boundary.ok_or_else(|| syntax::malformed("it needs one Content-Type with one boundary"))?;
        Ok(Self {
            parser: Parser::new(boundary),
            parts: Parts::new(rules),
            quota,
            pending_from: Some(0),
            lookahead: if rules.fails_closed() { Lookahead::ToFirstFile } else { Lookahead::None },
        })
    }

    pub(super) fn feed(
        &mut self,
        rules: &Rules,
        data: &[u8],
        found: &mut Vec<FoundFile>,
    ) -> Result<(), Refusal> {
        let Self { parser, parts, quota, pending_from, lookahead } = self;
        let on_event = |event: Event<'_>| {
            let (file, content_end) = match event {
                Event::Head(index, head) => (parts.start(rules, index, &head).map(|()| None)?, None),
                Event::Content(data) => (parts.feed(rules, data)?, None),
                Event::End(offset) => {
                    if parts.is_s3_object() && !matches!(lookahead, Lookahead::ToEnd { .. }) {
                        *lookahead = Lookahead::ToEnd { from: offset };
                    }
                    (parts.end(rules)?, Some(offset))
                }
            };
            if content_end.is_some() || !parts.is_pending() || !rules.fails_closed() {
                *pending_from = content_end;
            }
            if file.is_some() && *lookahead == Lookahead::ToFirstFile {
                *lookahead = Lookahead::None;
            }
            found.extend(file);
            Ok(())
        };
        quota.take(data, |data| parser.feed(data, on_event))
    }

    pub(super) fn end(&self) -> Result<(), Refusal> {
        self.parser.end()
    }

    /// How many of the body's bytes may be passed on. No part is, not even its head, before its verdict.
    pub(super) fn cleared(&self) -> u64 {
        let checked = self.pending_from.unwrap_or(self.parser.offset());
        let kept_from = match self.lookahead {
            Lookahead::ToFirstFile => 0,
            Lookahead::ToEnd { from } => from,
            Lookahead::None => checked,
        };
        if checked - kept_from > MAX_LOOKAHEAD { checked } else { kept_from }
    }
}
