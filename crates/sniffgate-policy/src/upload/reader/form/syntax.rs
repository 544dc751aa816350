//! The heads of a form and of its parts (RFC 7578), read strictly.

use std::borrow::Cow;

use memchr::memmem;
use percent_encoding::percent_decode;
use sniffgate_engine::field::is_token;

use crate::upload::{head::mentions, refusal::Refusal};

/// RFC 2046 allows 70 bytes. Some clients send more, and frameworks take it.
const MAX_BOUNDARY: usize = 200;

pub(super) fn malformed(cause: impl std::fmt::Display) -> Refusal {
    Refusal::malformed("form", cause)
}

/// The boundary in a form's `Content-Type`, if every framework would find the same one.
pub(super) fn boundary(label: &[u8]) -> Option<&[u8]> {
    let (essence, parameters) = split_parameters(label)?;
    // Some look for the word anywhere in the field, and some end the value at a comma.
    let mut candidates =
        parameters.iter().filter(|(name, value)| mentions(name, "boundary") || mentions(value, "boundary"));
    let &(name, value) = candidates.next()?;
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !b"\"\\;,".contains(byte);
    let is_clear = essence.eq_ignore_ascii_case(b"multipart/form-data")
        && name.eq_ignore_ascii_case(b"boundary")
        && candidates.next().is_none()
        && (1..=MAX_BOUNDARY).contains(&value.len())
        && value.iter().all(is_plain)
        && value.trim_ascii() == value
        && !mentions(value, "boundary=");
    is_clear.then_some(value)
}

/// What the head of one part says.
#[derive(Debug, Default)]
pub(super) struct PartHead<'a> {
    pub(super) name: &'a [u8],
    /// That of `filename*`, decoded, and then that of `filename`.
    pub(super) file_names: Vec<Cow<'a, [u8]>>,
    pub(super) label: Option<&'a [u8]>,
    /// Whether a `Content-Transfer-Encoding` or a `Content-Encoding` asks for decoding, which only some servers do.
    pub(super) is_encoded: bool,
    /// Whether some parser could find a name or a file name where this one finds none.
    pub(super) has_hidden_name: bool,
}

impl<'a> PartHead<'a> {
    /// `head` is the part's lines, each with its line break.
    pub(super) fn parse(head: &'a [u8]) -> Result<Self, Refusal> {
        let mut part = Self::default();
        let mut disposition = None;
        for line in head.split_inclusive(|&byte| byte == b'\n') {
            let (name, value) = split_line(line).ok_or_else(|| malformed("a part's head has a bad line"))?;
            let value_is =
                |known: &[&str]| known.iter().any(|known| value.eq_ignore_ascii_case(known.as_bytes()));
            let earlier = match &name.to_ascii_lowercase()[..] {
                b"content-disposition" => disposition.replace(value),
                b"content-type" => part.label.replace(value),
                b"content-transfer-encoding" | b"content-encoding" => {
                    part.is_encoded |= !value_is(&["7bit", "8bit", "binary", "identity"]);
                    None
                }
                _ => None,
            };
            if earlier.is_some() {
                return Err(malformed("a part has Content-Disposition or Content-Type twice"));
            }
        }
        (part.name, part.file_names) = disposition
            .and_then(names)
            .ok_or_else(|| malformed("a part needs Content-Disposition: form-data, with one name"))?;
        part.has_hidden_name = count_names(head) > 1 + part.file_names.len();
        Ok(part)
    }

    /// Whether the part's name is this one, as S3 compares them, or would be without its backslashes.
    pub(super) fn is_named(&self, name: &str) -> bool {
        let unescaped = self.name.trim_ascii().iter().filter(|&&byte| byte != b'\\');
        unescaped.map(u8::to_ascii_lowercase).eq(name.bytes())
    }
}

fn split_line(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = line.strip_suffix(b"\r\n")?;
    let (name, value) = line.split_at(memchr::memchr(b':', line)?);
    let is_clean = is_token(name) && !value.iter().any(|byte| b"\r\0".contains(byte));
    is_clean.then(|| (name, value[1..].trim_ascii()))
}

/// The name and the file names in a part's `Content-Disposition`.
fn names(disposition: &[u8]) -> Option<(&[u8], Vec<Cow<'_, [u8]>>)> {
    let (kind, parameters) = split_parameters(disposition)?;
    let (mut name, mut file_name, mut extended_file_name) = (None, None, None);
    for (parameter, value) in parameters {
        let earlier = match &parameter.to_ascii_lowercase()[..] {
            b"name" => name.replace(value),
            b"filename" => file_name.replace(value),
            b"filename*" => extended_file_name.replace(value),
            // RFC 2231's other forms, which only some parsers join and decode.
            other if other.contains(&b'*') => return None,
            _ => None,
        };
        if earlier.is_some() {
            return None;
        }
    }
    // The extended one has a charset and a language before it, each ended by an apostrophe.
    let extended = extended_file_name.and_then(|value| value.splitn(3, |&byte| byte == b'\'').last());
    let file_names =
        extended.map(|name| percent_decode(name).into()).into_iter().chain(file_name.map(Cow::from));
    kind.eq_ignore_ascii_case(b"form-data").then_some((name?, file_names.collect()))
}

/// How often `name=` or `name*` stands in a head, also inside quotes and as the end of `filename`.
///
/// Parsers disagree on quoting, and some search the whole head with a regular expression.
fn count_names(head: &[u8]) -> usize {
    let head = head.to_ascii_lowercase();
    let is_parameter = |at: &usize| matches!(head[at + 4..].trim_ascii_start(), [b'=' | b'*', ..]);
    memmem::find_iter(&head, b"name").filter(is_parameter).count()
}

type Parameter<'a> = (&'a [u8], &'a [u8]);

/// Splits `kind; name=value; name="value"`. Values lose their quotes and keep their backslashes.
fn split_parameters(field: &[u8]) -> Option<(&[u8], Vec<Parameter<'_>>)> {
    let (kind, mut rest) = split_before(field, b';');
    let mut parameters = Vec::new();
    while !matches!(rest, [] | [b';']) {
        let (name, after_name) = split_before(rest.strip_prefix(b";")?.trim_ascii_start(), b'=');
        let (value, after_value) = split_value(after_name.strip_prefix(b"=")?)?;
        parameters.push(is_token(name).then_some((name, value))?);
        rest = after_value.trim_ascii();
    }
    Some((kind.trim_ascii(), parameters))
}

fn split_value(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let Some(quoted) = input.strip_prefix(b"\"") else {
        let (value, rest) = split_before(input, b';');
        let value = value.trim_ascii_end();
        return (!value.iter().any(|byte| b"\" \t".contains(byte))).then_some((value, rest));
    };
    let mut at = 0;
    loop {
        match &quoted[at..] {
            [] => return None,
            [b'"', rest @ ..] => return Some((&quoted[..at], rest)),
            // Browsers do not escape a backslash, so one before the line's last quote is itself.
            [b'\\', _, _, ..] => at += 2,
            _ => at += 1,
        }
    }
}

fn split_before(input: &[u8], stop: u8) -> (&[u8], &[u8]) {
    input.split_at(memchr::memchr(stop, input).unwrap_or(input.len()))
}
