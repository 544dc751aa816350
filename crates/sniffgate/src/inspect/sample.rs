//! The part of a response that has been read so far, in the forms that the engine and the policy take.

use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use sniffgate_engine::{Answer, Head, NeedMore, Window};
use sniffgate_policy::{Decision, Evidence, Mode, Policy, RequestInfo};

use super::RawField;

/// A head exactly as it was given, and as much of the body as has been read.
#[derive(Clone)]
pub struct ResponseSample {
    pub status: u16,
    pub fields: Vec<RawField>,
    /// The URL's path and query, if there is a URL. The guard and Firefox read the file's extension from it.
    pub path: String,
    pub body: Vec<u8>,
    pub end: BodyEnd,
    /// Whether the codings that the head names have been undone already.
    pub is_decoded: bool,
}

/// Whether the bytes read so far are the whole body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BodyEnd {
    /// More may come.
    Open,
    /// They are all of it.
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

    pub fn path_without_query(&self) -> &str {
        self.path.split(['?', '#']).next().unwrap_or_default()
    }

    /// Whether it has a field of this name.
    pub fn has(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.is(name))
    }

    /// The same response without the fields of one name.
    pub fn without(&self, name: &str) -> Self {
        let mut response = self.clone();
        response.fields.retain(|field| !field.is(name));
        response
    }

    /// The head for the policy, whose `HeaderMap` cannot hold every line. One with a malformed name is left
    /// out. A control byte becomes 0x80, which is allowed in a value but makes a token just as invalid.
    pub fn headers(&self) -> HeaderMap {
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

    /// Shows `policy` all that has been read, as the proxy would, and takes its decision.
    pub fn decide(&self, policy: &Policy) -> Answer<Decision> {
        let request = RequestInfo::new(&self.method(), self.path_without_query());
        let mut exchange = policy.peek_response(&request, self.status_code(), &self.headers());
        exchange.feed(&self.body);
        if self.end != BodyEnd::Open {
            exchange.end();
        }
        if exchange.wants_bytes() { Err(NeedMore) } else { Ok(exchange.decide()) }
    }

    /// The decoded bytes that the proxy would accept as the start of the file, within `window`.
    pub fn evidence(&self, window: Window) -> Evidence {
        let policy = Policy::builder(Mode::Observe).window(window).build();
        let mut evidence = policy.evidence(&self.method(), self.status_code(), &self.headers());
        evidence.feed(&self.body);
        if self.end != BodyEnd::Open {
            evidence.end();
        }
        evidence
    }

    /// A head without its body is what a HEAD gets.
    fn method(&self) -> Method {
        if self.end == BodyEnd::Omitted { Method::HEAD } else { Method::GET }
    }

    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or_default()
    }
}
