//! The part of a response that has been read so far, in the forms that the engine and the policy take.

use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use sniffgate_engine::Head;
use tower_sniffgate::{Peeker, Policy};

use super::RawField;

/// A head exactly as it was given, and as much of the body as has been read.
#[derive(Clone)]
pub struct ResponseSample {
    pub status: u16,
    pub fields: Vec<RawField>,
    /// The URL's path, if there is one. Firefox reads its extension.
    pub path: String,
    pub body: Vec<u8>,
    pub end: BodyEnd,
    /// Whether the codings that the head names have been undone already.
    pub is_decoded: bool,
}

/// What follows the bytes at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BodyEnd {
    /// More may come.
    Open,
    /// Nothing: that was the body.
    Whole,
    /// The response had a body, but only its head was kept.
    Omitted,
}

impl Default for ResponseSample {
    fn default() -> Self {
        Self {
            status: 200,
            fields: Vec::new(),
            path: String::new(),
            body: Vec::new(),
            end: BodyEnd::Whole,
            is_decoded: false,
        }
    }
}

impl ResponseSample {
    /// The head for the engine, which sees every byte of it.
    pub fn head(&self) -> Head<'_> {
        let mut head = Head::new().with_status(self.status).with_path(&self.path);
        self.fields.iter().for_each(|field| head.push(&field.name, &field.value));
        head
    }

    /// The same response without the fields of one name.
    pub fn without(&self, name: &str) -> Self {
        let mut response = self.clone();
        response.fields.retain(|field| !field.is(name));
        response
    }

    /// The head for the policy, whose `HeaderMap` cannot hold every line. One with a malformed name is left
    /// out. A control byte becomes 0x80, which is allowed in a value but makes a token just as invalid.
    pub(super) fn headers(&self) -> HeaderMap {
        let allowed = |&byte: &u8| if byte.is_ascii_control() && byte != b'\t' { 0x80 } else { byte };
        let mut headers = HeaderMap::new();
        for field in &self.fields {
            let value: Vec<u8> = field.value.iter().map(allowed).collect();
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(&field.name), HeaderValue::try_from(value))
                && !(self.is_decoded && name == header::CONTENT_ENCODING)
                && headers.try_append(name, value).is_err()
            {
                break;
            }
        }
        headers
    }

    /// Shows `policy` this response's status with these `headers`.
    pub(super) fn peek(&self, policy: &Policy, headers: &HeaderMap) -> Peeker {
        let method = if self.end == BodyEnd::Omitted { Method::HEAD } else { Method::GET };
        policy.peek(&method, StatusCode::from_u16(self.status).unwrap_or_default(), headers)
    }
}
