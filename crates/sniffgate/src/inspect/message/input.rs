use std::{
    collections::VecDeque,
    io::{self, Read},
};

/// A stream that can be looked into. It never waits for a byte that was not asked about.
pub struct Input {
    ahead: VecDeque<u8>,
    rest: Box<dyn Read>,
    has_ended: bool,
}

impl Input {
    pub fn new(rest: impl Read + 'static) -> Self {
        Self { ahead: VecDeque::new(), rest: Box::new(rest), has_ended: false }
    }

    /// The byte that is `offset` ahead, unless the stream ends first. All before it are held.
    pub(super) fn peek(&mut self, offset: usize) -> io::Result<Option<u8>> {
        while self.ahead.len() <= offset && !self.has_ended {
            let mut buffer = [0; 4096];
            match self.rest.read(&mut buffer) {
                Ok(0) => self.has_ended = true,
                Ok(count) => self.ahead.extend(&buffer[..count]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.ahead.get(offset).copied())
    }

    /// Whether `expected` is at `offset`, in any letter case.
    pub(super) fn has(&mut self, offset: usize, expected: &[u8]) -> io::Result<bool> {
        for (index, expected) in expected.iter().enumerate() {
            if !self.peek(offset + index)?.is_some_and(|byte| byte.eq_ignore_ascii_case(expected)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The end of the run of at most `limit` bytes that starts at `offset`.
    pub(super) fn run(&mut self, offset: usize, limit: usize, of: impl Fn(u8) -> bool) -> io::Result<usize> {
        let mut end = offset;
        while end < offset + limit && self.peek(end)?.is_some_and(&of) {
            end += 1;
        }
        Ok(end)
    }

    /// Bytes that have been peeked at.
    pub(super) fn peeked(&self, start: usize, end: usize) -> Vec<u8> {
        self.ahead.range(start..end).copied().collect()
    }

    /// Drops bytes that have been peeked at.
    pub(super) fn skip(&mut self, count: usize) {
        self.ahead.drain(..count);
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ahead.is_empty() && !self.has_ended {
            self.rest.read(buffer)
        } else {
            self.ahead.read(buffer)
        }
    }
}
