//! Where HTTP/1.1 messages begin and end (RFC 9112), as pure functions of bytes.
//!
//! Framing that two readers could take differently is an error: a wrong guess would give one client's bytes
//! to the next that uses the connection.

mod body;
mod chunked;
mod head;
#[cfg(test)]
mod readers;
pub mod request;
#[cfg(test)]
mod tests;

use std::fmt;

use http::{HeaderMap, HeaderName, HeaderValue};

pub use self::{
    body::BodyDecoder,
    head::{Head, HeadReader, Parsed},
};

/// The most fields in a head, and in trailers.
const MAX_FIELDS: usize = 100;

/// How the end of a body is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Length(u64),
    Chunked,
    UntilClose,
}

/// What is wrong with a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    /// It cannot be parsed.
    Syntax(httparse::Error),
    /// Any other fault, in words.
    Because(&'static str),
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) => error.fmt(f),
            Self::Because(cause) => f.write_str(cause),
        }
    }
}

fn field_name(field: &httparse::Header<'_>) -> Result<HeaderName, Invalid> {
    HeaderName::from_bytes(field.name.as_bytes()).map_err(|_| Invalid::Syntax(httparse::Error::HeaderName))
}

fn append<E>(fields: &mut HeaderMap, name: HeaderName, value: Result<HeaderValue, E>) -> Result<(), Invalid> {
    fields.append(name, value.map_err(|_| Invalid::Syntax(httparse::Error::HeaderValue))?);
    Ok(())
}
