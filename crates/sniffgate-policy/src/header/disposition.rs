//! `Content-Disposition` (RFC 6266): read leniently, written strictly.

use std::borrow::Cow;

use http::{HeaderMap, HeaderValue, header};
use sniffgate_engine::field::is_token;

use super::syntax::{field_value, push_quoted};

/// What is kept of the origin's field.
#[derive(Clone, Debug, Default)]
pub(crate) struct Disposition {
    pub(crate) is_attachment: bool,
    filename: Option<Vec<u8>>,
    /// `filename*`, as a valid extended value (RFC 8187).
    extended_filename: Option<Vec<u8>>,
}

impl Disposition {
    /// Reads every line. Any of them can ask for an attachment; the first to name the file names it.
    pub(crate) fn read(headers: &HeaderMap) -> Self {
        let mut disposition = Self::default();
        for line in headers.get_all(header::CONTENT_DISPOSITION) {
            disposition.read_line(line.as_bytes());
        }
        disposition
    }

    fn read_line(&mut self, line: &[u8]) {
        // Like browsers, take a line that starts with a parameter as inline, and an unknown type as an attachment.
        let kind = take_until(&mut &*line, b";,").trim_ascii();
        self.is_attachment |= is_token(kind) && !kind.eq_ignore_ascii_case(b"inline");

        let mut rest = line;
        while !rest.is_empty() {
            let name = take_until(&mut rest, b";=").trim_ascii();
            if let Some(after) = rest.strip_prefix(b"=") {
                rest = after;
                let value = take_value(&mut rest);
                if name.eq_ignore_ascii_case(b"filename") && self.filename.is_none() {
                    self.filename = Some(value.into_owned()).filter(|value| !value.is_empty());
                } else if name.eq_ignore_ascii_case(b"filename*") && self.extended_filename.is_none() {
                    self.extended_filename = extended_value(&value);
                }
            }
            rest = rest.get(1..).unwrap_or_default();
        }
    }

    /// The name that a browser saves the file under. That of `filename*` is still percent-encoded.
    pub(crate) fn file_name(&self) -> Option<&[u8]> {
        let extended = self.extended_filename.as_deref();
        extended.and_then(|value| value.splitn(3, |&byte| byte == b'\'').nth(2)).or(self.filename.as_deref())
    }

    /// The field to send, unless it would say nothing.
    pub(crate) fn serialize(&self, as_attachment: bool) -> Option<HeaderValue> {
        if self.filename.is_none() && self.extended_filename.is_none() {
            return as_attachment.then_some(const { HeaderValue::from_static("attachment") });
        }
        // Room for all of it, which saves up to four reallocations.
        const SYNTAX: &str = r#"attachment; filename=""; filename*="#;
        let length = |name: &Option<Vec<u8>>| name.as_ref().map_or(0, Vec::len);
        let mut line =
            Vec::with_capacity(SYNTAX.len() + length(&self.filename) + length(&self.extended_filename));
        line.extend(if as_attachment { "attachment" } else { "inline" }.as_bytes());
        if let Some(filename) = &self.filename {
            line.extend(b"; filename=");
            push_quoted(&mut line, filename);
        }
        if let Some(filename) = &self.extended_filename {
            line.extend(b"; filename*=");
            line.extend(filename);
        }
        Some(field_value(line))
    }
}

fn take_until<'a, const N: usize>(rest: &mut &'a [u8], stops: &[u8; N]) -> &'a [u8] {
    let end = rest.iter().position(|byte| stops.iter().any(|stop| stop == byte)).unwrap_or(rest.len());
    let (taken, left) = rest.split_at(end);
    *rest = left;
    taken
}

/// Takes a parameter's value, and leaves `rest` at the `;` after it.
///
/// Applications often put a name between quotes without escaping it, so only a quote that ends the
/// parameter closes the string.
fn take_value<'a>(rest: &mut &'a [u8]) -> Cow<'a, [u8]> {
    let Some(mut quoted) = rest.trim_ascii_start().strip_prefix(b"\"") else {
        return take_until(rest, b";").trim_ascii().into();
    };
    // Most names have no quote or backslash inside, and are taken whole.
    let mut value = Cow::from(take_until(&mut quoted, br#""\"#));
    *rest = loop {
        quoted = match quoted {
            [] => break quoted,
            [b'"', after @ ..] if matches!(after.trim_ascii_start(), [] | [b';' | b',', ..]) => {
                break after.trim_ascii_start();
            }
            [b'\\', byte, after @ ..] | [byte, after @ ..] => {
                value.to_mut().push(*byte);
                after
            }
        };
    };
    value
}

/// `charset'language'name`, with whatever the sender forgot to percent-encode encoded.
fn extended_value(value: &[u8]) -> Option<Vec<u8>> {
    let mut parts = value.splitn(3, |&byte| byte == b'\'');
    let charset = parts.next()?;
    let language = parts.next()?;
    let name = parts.next()?;
    if !is_token(charset) || !(language.is_empty() || is_token(language)) || name.is_empty() {
        return None;
    }
    let mut out = Vec::with_capacity(value.len());
    out.extend(&value[..value.len() - name.len()]);
    for (at, &byte) in name.iter().enumerate() {
        let is_fine = match byte {
            b'%' => name.get(at + 1..at + 3).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)),
            b'*' | b'\'' => false,
            _ => is_token(&[byte]),
        };
        if is_fine { out.push(byte) } else { out.extend(format!("%{byte:02X}").bytes()) }
    }
    Some(out)
}
