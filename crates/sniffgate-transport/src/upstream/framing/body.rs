//! Finds a response body's data, and its end, in the bytes that follow the head.

use http::HeaderMap;

use super::{Framing, Invalid, chunked::Chunked};

pub struct BodyDecoder(State);

enum State {
    Length { remaining: u64 },
    Chunked(Chunked),
    UntilClose,
}

/// What one read held.
#[derive(Debug, Default)]
pub struct Decoded {
    /// This many bytes at the start of the read are now data. That holds even beside an error.
    pub data: usize,
    /// Whether bytes followed the end of the body.
    pub has_surplus: bool,
    pub trailers: Option<HeaderMap>,
    pub error: Option<Invalid>,
}

impl BodyDecoder {
    /// `max_trailers` bounds the trailers' size.
    pub fn new(framing: Framing, max_trailers: usize) -> Self {
        Self(match framing {
            Framing::Length(remaining) => State::Length { remaining },
            Framing::Chunked => State::Chunked(Chunked::new(max_trailers)),
            Framing::UntilClose => State::UntilClose,
        })
    }

    /// Removes the framing from `bytes` in place, so that however many chunks they hold become one piece.
    pub fn decode(&mut self, bytes: &mut [u8]) -> Decoded {
        match &mut self.0 {
            State::Length { remaining } => {
                let data = (*remaining).min(bytes.len() as u64) as usize;
                *remaining -= data as u64;
                Decoded { data, has_surplus: data < bytes.len(), ..Decoded::default() }
            }
            State::Chunked(chunked) => {
                let mut data = 0;
                match chunked.decode(bytes, &mut data) {
                    Ok(used) => {
                        let trailers = chunked.take_trailers();
                        Decoded { data, has_surplus: used < bytes.len(), trailers, error: None }
                    }
                    Err(error) => Decoded { data, error: Some(error), ..Decoded::default() },
                }
            }
            State::UntilClose => Decoded { data: bytes.len(), ..Decoded::default() },
        }
    }

    /// The bytes that are still to come, if the length was stated.
    pub fn remaining(&self) -> Option<u64> {
        if let State::Length { remaining } = self.0 { Some(remaining) } else { None }
    }

    /// Counts some of the [`remaining`](Self::remaining) bytes that went by unseen.
    pub fn skip(&mut self, length: usize) {
        if let State::Length { remaining } = &mut self.0 {
            *remaining -= length as u64;
        }
    }

    pub fn has_ended(&self) -> bool {
        match &self.0 {
            State::Length { remaining } => *remaining == 0,
            State::Chunked(chunked) => chunked.has_ended(),
            State::UntilClose => false,
        }
    }

    /// Whether the origin's close is the proper end of this body.
    pub fn ends_at_close(&self) -> bool {
        matches!(self.0, State::UntilClose)
    }
}
