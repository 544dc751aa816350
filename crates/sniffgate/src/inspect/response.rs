use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use sniffgate_engine::Head;
use tower_sniffgate::{Peeker, Policy};

use super::Field;

/// A head exactly as it was given, and as much of the body as has been read.
#[derive(Clone)]
pub struct Response {
    pub status: u16,
    pub fields: Vec<Field>,
    /// The URL's path, if there is one. Firefox reads its extension.
    pub path: String,
    pub body: Vec<u8>,
    pub end: End,
    /// Whether the codings that the head names have been undone already.
    pub is_decoded: bool,
}

/// What follows the bytes at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// More may come.
    Open,
    /// Nothing: that was the body.
    Whole,
    /// The response had a body, but only its head was kept.
    Omitted,
}

impl Default for Response {
    fn default() -> Self {
        let (fields, path, body) = Default::default();
        Self { status: 200, fields, path, body, end: End::Whole, is_decoded: false }
    }
}

impl Response {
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

    /// The head for the layer. A line with a malformed name is left out, and a byte that no value may hold
    /// becomes 80, which like it is part of no token.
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
        let method = if self.end == End::Omitted { Method::HEAD } else { Method::GET };
        policy.peek(&method, StatusCode::from_u16(self.status).unwrap_or_default(), headers)
    }
}
