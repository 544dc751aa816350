//! Cuts a form into its parts as it streams by (RFC 2046, 5.1.1).
//!
//! Frameworks differ on where a boundary counts: after a bare line feed, in the middle of a line, before
//! spaces, or after the last part. So it may stand only where all of them agree, and is an error anywhere else.

use std::mem;

use memchr::memmem::{self, Finder};

use super::syntax::{PartHead, malformed};
use crate::upload::refusal::Refusal;

pub(super) const MAX_PARTS: usize = 1000;
pub(super) const MAX_PART_HEAD: usize = 8 * 1024;
/// For the text before the first part and after the last, together.
const MAX_OUTSIDE: usize = 1024;

const CRLF: &[u8] = b"\r\n";

pub(super) enum Event<'a> {
    /// A part starts: its index, and its head.
    Head(usize, PartHead<'a>),
    Content(&'a [u8]),
    /// A part's content ends, at this offset in the body.
    End(u64),
}

#[derive(Debug)]
pub(super) struct Parser {
    /// A line break, two dashes and the boundary.
    delimiter: Vec<u8>,
    /// Finds the delimiter without its line break.
    finder: Finder<'static>,
    state: State,
    /// Bytes that cannot be placed until more come: a part's head, or what may be the start of a delimiter.
    unread: Vec<u8>,
    fed: u64,
    parts: usize,
    outside: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Preamble,
    AfterDelimiter,
    /// At the line break that ends the delimiter's line.
    Head,
    Content,
    Epilogue,
}

impl Parser {
    pub(super) fn new(boundary: &[u8]) -> Self {
        let delimiter = [b"\r\n--", boundary].concat();
        let finder = Finder::new(&delimiter[CRLF.len()..]).into_owned();
        // With this line break, the first delimiter is like the others.
        let unread = CRLF.to_vec();
        Self { delimiter, finder, state: State::Preamble, unread, fed: 0, parts: 0, outside: 0 }
    }

    /// How many of the body's bytes have been placed.
    pub(super) fn offset(&self) -> u64 {
        self.fed.saturating_sub(self.unread.len() as u64)
    }

    pub(super) fn feed(
        &mut self,
        data: &[u8],
        mut on_event: impl FnMut(Event<'_>) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        self.fed += data.len() as u64;
        // Within a file there is seldom anything unread, and then nothing is copied.
        let mut joined = mem::take(&mut self.unread);
        let mut input = data;
        if !joined.is_empty() {
            joined.extend_from_slice(data);
            input = &joined;
        }
        loop {
            let state_before = self.state;
            input = match self.state {
                State::Preamble | State::Content | State::Epilogue => self.read_text(input, &mut on_event)?,
                State::AfterDelimiter => self.read_delimiter_end(input)?,
                State::Head => self.read_head(input, &mut on_event)?,
            };
            if self.state == state_before {
                self.unread = input.to_vec();
                return Ok(());
            }
        }
    }

    pub(super) fn end(&self) -> Result<(), Refusal> {
        // Some clients put a form's label on requests without a body.
        if self.state == State::Epilogue || self.fed == 0 {
            Ok(())
        } else {
            Err(malformed("it ends before its last boundary"))
        }
    }

    /// Reads up to the next delimiter. Like the other steps, it gives back what it has not read.
    fn read_text<'a>(
        &mut self,
        input: &'a [u8],
        on_event: &mut impl FnMut(Event<'_>) -> Result<(), Refusal>,
    ) -> Result<&'a [u8], Refusal> {
        let found = self.finder.find(input);
        let end = match found {
            Some(at) => input[..at].strip_suffix(CRLF).map_or(at, <[u8]>::len),
            None => self.start_of_partial_delimiter(input),
        };
        let (text, rest) = input.split_at(end);
        match self.state {
            State::Content if text.is_empty() => {}
            State::Content => on_event(Event::Content(text))?,
            _ => self.read_outside(text)?,
        }
        if found.is_none() {
            return Ok(rest);
        }
        let Some(after) = rest.strip_prefix(&self.delimiter[..]).filter(|_| self.state != State::Epilogue)
        else {
            return Err(stray_boundary());
        };
        if self.state == State::Content {
            on_event(Event::End(self.fed - rest.len() as u64))?;
        }
        self.state = State::AfterDelimiter;
        Ok(after)
    }

    fn start_of_partial_delimiter(&self, input: &[u8]) -> usize {
        let may_grow = |tail| self.delimiter.starts_with(tail) || self.finder.needle().starts_with(tail);
        let earliest = input.len().saturating_sub(self.delimiter.len());
        (earliest..input.len()).find(|&at| may_grow(&input[at..])).unwrap_or(input.len())
    }

    /// Text outside the parts is for mail readers. It must not make the body itself look like a file or a page,
    /// nor hold a header field: Django reads it as one more part.
    fn read_outside(&mut self, text: &[u8]) -> Result<(), Refusal> {
        self.outside += text.len();
        let is_prose =
            |&byte: &u8| byte.is_ascii_whitespace() || (byte.is_ascii_graphic() && !b"<:".contains(&byte));
        if self.outside > MAX_OUTSIDE || !text.iter().all(is_prose) {
            return Err(malformed(format_args!(
                "only plain text without a colon, of up to {MAX_OUTSIDE} bytes, may stand outside its boundaries"
            )));
        }
        Ok(())
    }

    fn read_delimiter_end<'a>(&mut self, input: &'a [u8]) -> Result<&'a [u8], Refusal> {
        match input {
            [] | [_] => Ok(input),
            [b'-', b'-', rest @ ..] => {
                self.state = State::Epilogue;
                Ok(rest)
            }
            [b'\r', b'\n', ..] if self.parts == MAX_PARTS => {
                Err(malformed(format_args!("it has more than {MAX_PARTS} parts")))
            }
            [b'\r', b'\n', ..] => {
                self.state = State::Head;
                Ok(input)
            }
            _ => Err(stray_boundary()),
        }
    }

    fn read_head<'a>(
        &mut self,
        input: &'a [u8],
        on_event: &mut impl FnMut(Event<'_>) -> Result<(), Refusal>,
    ) -> Result<&'a [u8], Refusal> {
        let Some(end) = memmem::find(&input[..input.len().min(MAX_PART_HEAD)], b"\r\n\r\n") else {
            if input.len() < MAX_PART_HEAD {
                return Ok(input);
            }
            return Err(malformed(format_args!("a part's head is longer than {MAX_PART_HEAD} bytes")));
        };
        let (head, rest) = input[CRLF.len()..].split_at(end);
        if self.finder.find(head).is_some() {
            return Err(stray_boundary());
        }
        on_event(Event::Head(self.parts, PartHead::parse(head)?))?;
        self.parts += 1;
        self.state = State::Content;
        Ok(&rest[CRLF.len()..])
    }
}

fn stray_boundary() -> Refusal {
    malformed("its boundary must stand alone on a line, between CRLFs, and not after the last part")
}
