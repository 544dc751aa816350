//! Reads a response's head, however it is cut, and tells how its body is framed.

use std::mem::{self, MaybeUninit};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode, header};

use super::{Framing, Invalid, MAX_FIELDS, append, field_name};
use crate::message::hop::{self, Hop, TransferCoding};

/// The most 1xx responses before the final one.
const MAX_INTERIM: usize = 64;

/// Reads the heads that answer one request.
pub struct HeadReader {
    answers_head: bool,
    max_size: usize,
    /// The start of a head whose end has yet to come.
    partial: Vec<u8>,
    interim: usize,
}

/// What some bytes came to, and how many of them that took.
#[derive(Debug)]
pub enum Parsed {
    NeedMore,
    /// A 1xx other than 101. Another head follows.
    Interim {
        status: StatusCode,
        used: usize,
    },
    Final {
        head: Head,
        used: usize,
    },
}

/// A final response's head.
#[derive(Debug)]
pub struct Head {
    pub status: StatusCode,
    /// The reason phrase, if it is not the usual one.
    pub reason: Option<Bytes>,
    /// Without hop-by-hop fields, and with at most one plain `Content-Length`.
    pub fields: HeaderMap,
    pub framing: Framing,
    /// Whether the connection may carry another request after the body.
    pub is_reusable: bool,
    /// The protocol of a 101, if it is one that may pass.
    pub upgrade: Option<HeaderValue>,
}

impl HeadReader {
    pub fn new(method: &Method, max_size: usize) -> Self {
        Self { answers_head: method == Method::HEAD, max_size, partial: Vec::new(), interim: 0 }
    }

    /// Whether no byte of any head has come.
    pub fn is_untouched(&self) -> bool {
        self.partial.is_empty() && self.interim == 0
    }

    /// Reads on. For the final head's fields it empties and takes `spare`, which saves an allocation.
    pub fn read(&mut self, bytes: &[u8], spare: &mut HeaderMap) -> Result<Parsed, Invalid> {
        let mut partial = mem::take(&mut self.partial);
        let earlier = partial.len();
        let parsed = if earlier == 0 {
            self.parse(bytes, 0, spare)?
        } else {
            partial.extend_from_slice(bytes);
            // Only the end of a line can end a head. Not parsing otherwise keeps a trickle cheap.
            if bytes.contains(&b'\n') { self.parse(&partial, earlier, spare)? } else { Parsed::NeedMore }
        };
        if let Parsed::NeedMore = parsed {
            if earlier + bytes.len() >= self.max_size {
                return Err(TOO_LARGE);
            }
            self.partial = if earlier == 0 { bytes.to_vec() } else { partial };
        }
        Ok(parsed)
    }

    /// Parses from the start of a head, of which `earlier` bytes came in earlier reads.
    fn parse(&mut self, bytes: &[u8], earlier: usize, spare: &mut HeaderMap) -> Result<Parsed, Invalid> {
        let mut fields = [const { MaybeUninit::uninit() }; MAX_FIELDS];
        let mut response = httparse::Response::new(&mut []);
        let parsed = httparse::ParserConfig::default().parse_response_with_uninit_headers(
            &mut response,
            bytes,
            &mut fields,
        );
        let httparse::Status::Complete(length) = parsed.map_err(Invalid::Syntax)? else {
            return Ok(Parsed::NeedMore);
        };
        if length > self.max_size {
            return Err(TOO_LARGE);
        }
        let used = length - earlier;
        let status = response.code.and_then(|code| StatusCode::from_u16(code).ok());
        let status = status.ok_or(Invalid::Syntax(httparse::Error::Status))?;
        if status.is_informational() && status != StatusCode::SWITCHING_PROTOCOLS {
            self.interim += 1;
            if self.interim > MAX_INTERIM {
                return Err(Invalid::Because("it sent too many 1xx responses"));
            }
            return Ok(Parsed::Interim { status, used });
        }
        let head = self.final_head(status, &response, &bytes[..length], mem::take(spare))?;
        Ok(Parsed::Final { head, used })
    }

    fn final_head(
        &self,
        status: StatusCode,
        response: &httparse::Response<'_, '_>,
        raw: &[u8],
        mut fields: HeaderMap,
    ) -> Result<Head, Invalid> {
        // All the values share one copy of the head.
        let copy = Bytes::copy_from_slice(raw);
        let shared = |value: &[u8]| {
            let start = value.as_ptr().addr() - raw.as_ptr().addr();
            HeaderValue::from_maybe_shared(copy.slice(start..start + value.len()))
        };
        let mut hop = Hop::default();
        let mut length = None;
        fields.clear();
        for field in response.headers.iter() {
            let name = field_name(field)?;
            if hop::is_hop_by_hop(&name) {
                hop.read(&name, field.value);
            } else if name == header::CONTENT_LENGTH {
                for number in hop::tokens(field.value) {
                    let stated = content_length(number)?;
                    match length.replace(stated) {
                        None => append(&mut fields, header::CONTENT_LENGTH, shared(number))?,
                        Some(before) if before == stated => {}
                        Some(_) => return Err(Invalid::Because("it stated two different lengths")),
                    }
                }
            } else if field.value.is_empty() {
                fields.append(name, HeaderValue::from_static(""));
            } else {
                append(&mut fields, name, shared(field.value))?;
            }
        }
        hop.remove_named(&mut fields);

        let is_http_10 = response.version == Some(0);
        let stated = stated_framing(hop.coding, length, is_http_10)?;
        let mut is_reusable = !hop.closes && (hop.keeps_alive || !is_http_10);
        let framing = if status == StatusCode::NO_CONTENT || status.is_informational() {
            // These may state no length (RFC 9110, 8.6). An origin that announces a body may also send it.
            fields.remove(header::CONTENT_LENGTH);
            is_reusable &= matches!(stated, Framing::Length(0) | Framing::UntilClose);
            Framing::Length(0)
        } else if self.answers_head || status == StatusCode::NOT_MODIFIED {
            // Here the fields describe the body that a GET would have.
            Framing::Length(0)
        } else {
            is_reusable &= stated != Framing::UntilClose;
            stated
        };
        let reason = response.reason.filter(|&reason| Some(reason) != status.canonical_reason());
        let reason = reason.map(|reason| Bytes::copy_from_slice(reason.as_bytes()));
        Ok(Head { status, reason, fields, framing, is_reusable, upgrade: hop.safe_upgrade() })
    }
}

const TOO_LARGE: Invalid = Invalid::Because("its head is larger than limits.head_size");

/// Digits and nothing else, up to the largest length that every client can count.
fn content_length(number: &[u8]) -> Result<u64, Invalid> {
    let digits = str::from_utf8(number).ok().filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
    let length = digits.and_then(|digits| digits.parse::<i64>().ok());
    length.map(i64::unsigned_abs).ok_or(Invalid::Because("its Content-Length is not a number"))
}

/// RFC 9112, 6.3, with an error wherever that allows one.
fn stated_framing(coding: TransferCoding, length: Option<u64>, is_http_10: bool) -> Result<Framing, Invalid> {
    let cause = match (coding, length) {
        (TransferCoding::None, Some(length)) => return Ok(Framing::Length(length)),
        (TransferCoding::None, None) => return Ok(Framing::UntilClose),
        (TransferCoding::Unsupported, _) => "it used a transfer coding other than chunked",
        (TransferCoding::Chunked, Some(_)) => "it sent both Content-Length and Transfer-Encoding",
        (TransferCoding::Chunked, None) if is_http_10 => "it used a transfer coding in HTTP/1.0",
        (TransferCoding::Chunked, None) => return Ok(Framing::Chunked),
    };
    Err(Invalid::Because(cause))
}
