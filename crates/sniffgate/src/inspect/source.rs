use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::ensure;
use sniffgate_engine::{Answer, Window};

use super::{
    End, Response, Url,
    message::{Head, Saved},
};

/// A response whose body is read on demand.
pub struct Source {
    pub response: Response,
    /// The responses that came before it.
    pub hops: Vec<Hop>,
    /// What a reader should know about how it was read.
    pub notes: Vec<&'static str>,
    rest: Box<dyn Read>,
    /// Whether reading never waits, so that a whole window can be asked for.
    is_at_rest: bool,
}

/// An interim response, a redirect, a challenge or a proxy's answer.
pub struct Hop {
    pub status: u16,
    /// Where it leads, without credentials.
    pub location: Option<String>,
}

impl Source {
    /// A body with no head.
    pub fn body(rest: impl Read + 'static) -> Self {
        let response = Response { end: End::Open, ..Response::default() };
        Self { response, hops: Vec::new(), notes: Vec::new(), rest: Box::new(rest), is_at_rest: false }
    }

    /// The contents of a file, as a body with no head.
    pub fn file(path: &Path) -> anyhow::Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        ensure!(!metadata.is_dir(), "it is a directory; `sniffgate scan` reads those");
        Ok(Self { is_at_rest: metadata.is_file(), ..Self::body(file) })
    }

    pub(super) fn after(head: Head, hops: Vec<Hop>, rest: impl Read + 'static) -> Self {
        let response =
            Response { status: head.status, fields: head.fields, end: End::Open, ..Response::default() };
        Self { response, hops, ..Self::body(rest) }
    }

    /// Takes what is unread as a response that `curl -i` saved.
    pub fn into_saved(self) -> io::Result<Self> {
        let Saved { earlier, head, body, lacks_body, was_utf16 } = Saved::read(self.rest)?;
        let hop = |head: Head| Hop { status: head.status, location: head.location().map(Url::redact) };
        let is_redirect = head.location().is_some();
        let mut source = Self::after(head, earlier.into_iter().map(hop).collect(), body);
        source.is_at_rest = self.is_at_rest;
        if is_redirect {
            source
                .notes
                .push("This is a redirect, and what it leads to was not saved: curl -iL saves that too.");
        }
        if lacks_body {
            source.response.end = End::Omitted;
            source.notes.push("Only the head was saved, as by curl -I: curl -i saves the body too.");
        }
        if was_utf16 {
            source.notes.push(
                "The response was saved as UTF-16, which damages any body but text: use curl -i -o FILE.",
            );
        }
        Ok(source)
    }

    /// Reads until `judge` has an answer, and no further.
    pub fn read_until<T>(&mut self, judge: impl Fn(&Response) -> Answer<T>) -> anyhow::Result<T> {
        if self.is_at_rest && self.response.end == End::Open {
            self.read_more()?;
        }
        loop {
            if let Ok(answer) = judge(&self.response) {
                return Ok(answer);
            }
            ensure!(self.response.end == End::Open, "the whole body gave no answer, which is a bug");
            self.read_more()?;
        }
    }

    fn read_more(&mut self) -> io::Result<()> {
        let mut buffer = [0; Window::MAX.get()];
        let mut filled = 0;
        while filled == 0 || (self.is_at_rest && filled < buffer.len()) {
            match self.rest.read(&mut buffer[filled..]) {
                Ok(0) => {
                    self.response.end = End::Whole;
                    break;
                }
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.response.body.extend_from_slice(&buffer[..filled]);
        Ok(())
    }
}
