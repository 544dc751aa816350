//! The chunked transfer coding (RFC 9112, 7.1). Every line must end in CRLF.

use http::{HeaderMap, HeaderValue, header};

use super::{Invalid, MAX_FIELDS, append, field_name};
use crate::message::hop;

/// The longest line before a chunk, with its extensions.
const MAX_SIZE_LINE: usize = 4096;

const BAD_SIZE: Invalid = Invalid::Because("a chunk's size is not a hexadecimal number");
const BAD_LINE_END: Invalid = Invalid::Because("a line of its chunked body does not end in CRLF");

pub struct Chunked {
    state: State,
    /// Of the chunk, and then of what is left of it.
    size: u64,
    line_length: usize,
    raw_trailers: Vec<u8>,
    max_trailers: usize,
    trailers: Option<Box<HeaderMap>>,
}

/// What the next byte must be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    FirstDigit,
    Digits,
    AfterDigits,
    Extensions,
    SizeLf,
    Data,
    DataCr,
    DataLf,
    TrailerStart,
    Trailer,
    TrailerLf,
    FinalLf,
    Ended,
}

impl Chunked {
    pub fn new(max_trailers: usize) -> Self {
        let state = State::FirstDigit;
        Self { state, size: 0, line_length: 0, raw_trailers: Vec::new(), max_trailers, trailers: None }
    }

    pub fn has_ended(&self) -> bool {
        self.state == State::Ended
    }

    pub fn take_trailers(&mut self) -> Option<HeaderMap> {
        self.trailers.take().map(|trailers| *trailers)
    }

    /// Moves the chunks' data to the start of `bytes` and counts it in `data`. Returns how many bytes it used.
    pub fn decode(&mut self, bytes: &mut [u8], data: &mut usize) -> Result<usize, Invalid> {
        let mut used = 0;
        while used < bytes.len() && !self.has_ended() {
            if self.state == State::Data {
                let length = self.size.min((bytes.len() - used) as u64) as usize;
                if used != *data {
                    bytes.copy_within(used..used + length, *data);
                }
                used += length;
                *data += length;
                self.size -= length as u64;
                if self.size == 0 {
                    self.state = State::DataCr;
                }
            } else {
                self.state = self.after(bytes[used])?;
                used += 1;
            }
        }
        Ok(used)
    }

    /// The state after one byte of framing.
    fn after(&mut self, byte: u8) -> Result<State, Invalid> {
        use State::*;

        match (self.state, byte) {
            (FirstDigit | Digits | AfterDigits | Extensions, _) => self.after_byte_of_size_line(byte),
            (SizeLf, b'\n') if self.size == 0 => Ok(TrailerStart),
            (SizeLf, b'\n') => Ok(Data),
            (DataCr, b'\r') => Ok(DataLf),
            (DataLf, b'\n') => Ok(FirstDigit),
            (TrailerStart, b'\r') => Ok(FinalLf),
            (TrailerStart | Trailer, b'\n') => Err(BAD_LINE_END),
            (Trailer, b'\r') => self.keep_for_trailers(byte, TrailerLf),
            (TrailerStart | Trailer, _) => self.keep_for_trailers(byte, Trailer),
            (TrailerLf, b'\n') => self.keep_for_trailers(byte, TrailerStart),
            (FinalLf, b'\n') => self.parse_trailers().map(|()| Ended),
            _ => Err(BAD_LINE_END),
        }
    }

    fn after_byte_of_size_line(&mut self, byte: u8) -> Result<State, Invalid> {
        use State::*;

        self.line_length = if self.state == FirstDigit { 1 } else { self.line_length + 1 };
        if self.line_length > MAX_SIZE_LINE {
            return Err(Invalid::Because("the line before a chunk is too long"));
        }
        if let (FirstDigit | Digits, Some(digit)) = (self.state, char::from(byte).to_digit(16)) {
            self.size = self.size.checked_mul(16).ok_or(BAD_SIZE)? + u64::from(digit);
            return Ok(Digits);
        }
        match (self.state, byte) {
            (FirstDigit, _) => Err(BAD_SIZE),
            (_, b'\r') => Ok(SizeLf),
            (_, b'\n') => Err(BAD_LINE_END),
            (Extensions, _) | (_, b';') => Ok(Extensions),
            (_, b' ' | b'\t') => Ok(AfterDigits),
            _ => Err(BAD_SIZE),
        }
    }

    fn keep_for_trailers(&mut self, byte: u8, next: State) -> Result<State, Invalid> {
        if self.raw_trailers.len() == self.max_trailers {
            return Err(Invalid::Because("its trailers are larger than limits.head_size"));
        }
        self.raw_trailers.push(byte);
        Ok(next)
    }

    /// Fields of one hop and of the framing are left out: HTTP/2 forbids them in trailers.
    fn parse_trailers(&mut self) -> Result<(), Invalid> {
        if self.raw_trailers.is_empty() {
            return Ok(());
        }
        self.raw_trailers.extend_from_slice(b"\r\n");
        let mut space = [httparse::EMPTY_HEADER; MAX_FIELDS];
        let parsed = httparse::parse_headers(&self.raw_trailers, &mut space).map_err(Invalid::Syntax)?;
        let httparse::Status::Complete((_, fields)) = parsed else { return Err(BAD_LINE_END) };
        let mut trailers = HeaderMap::new();
        for field in fields {
            let name = field_name(field)?;
            if !hop::is_hop_by_hop(&name) && name != header::CONTENT_LENGTH {
                append(&mut trailers, name, HeaderValue::from_bytes(field.value))?;
            }
        }
        self.trailers = (!trailers.is_empty()).then(|| Box::new(trailers));
        Ok(())
    }
}
