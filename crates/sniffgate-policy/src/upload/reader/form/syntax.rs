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

/// How the names of charsets start in which ASCII is itself. Django would read a part's names in any other, even UTF-7.
const ASCII_CHARSETS: [&str; 10] =
    ["utf-8", "utf8", "us-ascii", "iso-8859-", "windows-125", "gb", "big5", "shift_jis", "euc-", "koi8-"];

/// The boundary in a form's `Content-Type`, if every framework would find the same one, and the same names.
pub(super) fn boundary(label: &[u8]) -> Option<&[u8]> {
    let (essence, parameters) = split_parameters(label)?;
    // Some look for the word anywhere in the field, and some end the value at a comma.
    let mut candidates =
        parameters.iter().filter(|each| mentions(each.name, "boundary") || mentions(each.value, "boundary"));
    let &Parameter { name, value, is_quoted } = candidates.next()?;
    // Flask undoes `%22`, and ends an unquoted value where a token would. It finds none in one that starts with `=`.
    let is_plain = |byte: &u8| *byte != b'%' && (is_token(&[*byte]) || b"()/:=? ".contains(byte));
    let is_whole = is_quoted || is_token(value) || value.starts_with(b"=");
    let mut charsets = parameters.iter().filter(|each| mentions(each.name, "charset"));
    let is_clear = essence.eq_ignore_ascii_case(b"multipart/form-data")
        && name.eq_ignore_ascii_case(b"boundary")
        && candidates.next().is_none()
        && (1..=MAX_BOUNDARY).contains(&value.len())
        && value.iter().all(is_plain)
        && is_whole
        && value.trim_ascii() == value
        && !mentions(value, "boundary=")
        && charsets.all(|charset| keeps_ascii(charset.value));
    is_clear.then_some(value)
}

fn keeps_ascii(charset: &[u8]) -> bool {
    ASCII_CHARSETS.iter().any(|start| charset.to_ascii_lowercase().starts_with(start.as_bytes()))
}

/// What the head of one part says.
#[derive(Debug, Default)]
pub(super) struct PartHead<'a> {
    pub(super) name: &'a [u8],
    /// That of `filename*`, decoded, and then that of `filename` in each way that it is read.
    pub(super) file_names: Vec<Cow<'a, [u8]>>,
    /// Whether every parser finds a file name that is not empty. Some ignore `filename*`.
    pub(super) has_sure_file_name: bool,
    pub(super) label: Option<&'a [u8]>,
    /// Whether a `Content-Transfer-Encoding` or a `Content-Encoding` asks for decoding, which only some servers do.
    pub(super) is_encoded: bool,
    /// Whether some parser could find a name or a file name where this one finds none.
    pub(super) has_hidden_name: bool,
    /// Whether some parser could put the part in another field, or in none.
    pub(super) is_name_unclear: bool,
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
        let read = disposition.and_then(|disposition| part.read_names(head, disposition));
        read.ok_or_else(|| malformed("a part needs Content-Disposition: form-data, with one name"))?;
        Ok(part)
    }

    fn read_names(&mut self, head: &[u8], disposition: &'a [u8]) -> Option<()> {
        let (kind, parameters) = split_parameters(disposition)?;
        let (mut name, mut file_name, mut extended_file_name) = (None, None, None);
        for parameter in parameters {
            let earlier = match &parameter.name.to_ascii_lowercase()[..] {
                b"name" => name.replace(parameter),
                b"filename" => file_name.replace(parameter),
                b"filename*" => extended_file_name.replace(parameter),
                // RFC 2231's other forms, which only some parsers join and decode.
                other if other.contains(&b'*') => return None,
                _ => None,
            };
            if earlier.is_some() {
                return None;
            }
        }
        let name = name.filter(|_| kind.eq_ignore_ascii_case(b"form-data"))?;
        self.name = name.value;
        if let Some(extended) = extended_file_name {
            self.file_names.push(decode_extended(extended.value)?);
        }
        self.file_names.extend(file_name.into_iter().flat_map(Parameter::readings).map(Cow::from));
        self.has_sure_file_name = file_name.is_some() && self.file_names.iter().all(|name| !name.is_empty());

        let known = [Some(name), file_name, extended_file_name].iter().flatten().count();
        self.has_hidden_name = places_of_names(head).len() > known;
        // Parsers that search take the first place, or one that stands where a parameter would.
        let mut places = places_of_names(disposition)
            .into_iter()
            .filter(|&at| !disposition[..at].to_ascii_lowercase().ends_with(b"file"))
            .skip(1);
        self.is_name_unclear = name.name != b"name"
            || name.readings().count() > 1
            || places.any(|at| b"; \t".contains(&disposition[at - 1]));
        Some(())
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

/// The name in `charset'language'name` (RFC 8187).
fn decode_extended(value: &[u8]) -> Option<Cow<'_, [u8]>> {
    match value.splitn(3, |&byte| byte == b'\'').collect::<Vec<_>>()[..] {
        [charset, _, name] => {
            (charset.is_empty() || keeps_ascii(charset)).then(|| percent_decode(name).into())
        }
        _ => Some(percent_decode(value).into()),
    }
}

/// Where `name=` or `name*` stands, also inside quotes and as the end of `filename`.
///
/// Parsers disagree on quoting, and some search the whole head with a regular expression.
fn places_of_names(head: &[u8]) -> Vec<usize> {
    let head = head.to_ascii_lowercase();
    let is_parameter = |at: &usize| matches!(head[at + 4..].trim_ascii_start(), [b'=' | b'*', ..]);
    memmem::find_iter(&head, b"name").filter(is_parameter).collect()
}

#[derive(Clone, Copy)]
struct Parameter<'a> {
    name: &'a [u8],
    /// Without its quotes, and with its backslashes.
    value: &'a [u8],
    is_quoted: bool,
}

impl<'a> Parameter<'a> {
    /// The value, and what is left of it for parsers that end an unquoted one where a token would.
    fn readings(self) -> impl Iterator<Item = &'a [u8]> {
        let end = self.value.iter().position(|&byte| !self.is_quoted && !is_token(&[byte]));
        std::iter::once(self.value).chain(end.map(|end| &self.value[..end]))
    }
}

/// Splits `kind; name=value; name="value"`.
fn split_parameters(field: &[u8]) -> Option<(&[u8], Vec<Parameter<'_>>)> {
    let (kind, mut rest) = split_before(field, b';');
    let mut parameters = Vec::new();
    while !matches!(rest, [] | [b';']) {
        let (name, after_name) = split_before(rest.strip_prefix(b";")?.trim_ascii_start(), b'=');
        let written = after_name.strip_prefix(b"=")?;
        let (value, after_value) = split_value(written)?;
        parameters.push(is_token(name).then_some(Parameter {
            name,
            value,
            is_quoted: written.starts_with(b"\""),
        })?);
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
