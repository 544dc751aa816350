//! What a request's head tells a server: its fields, and its query, where a presigned URL carries fields.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use http::{HeaderMap, HeaderValue, Method, Request, Uri, header};
use percent_encoding::percent_decode;

use super::{
    judge::{Claims, essences_in},
    refusal::Refusal,
};
use crate::header::{content_encoding, disposition::Disposition, syntax::only_line};

/// Where S3, Azure and Google Cloud Storage take a file's label from.
const LABEL_FIELDS: [&str; 3] = ["content-type", "x-ms-blob-content-type", "x-upload-content-type"];

/// Clients often put a charset or mail's transfer encoding in `Content-Encoding`. No server or browser undoes these.
const NO_CODINGS: [&[u8]; 6] = [b"utf-8", b"utf8", b"base64", b"binary", b"7bit", b"8bit"];

/// tus puts this label on every body, so it says nothing of the file.
const TUS_BODY: &[u8] = b"application/offset+octet-stream";

/// The keys of tus's `Upload-Metadata` that its clients and servers use for a label, and for a name.
const TUS_LABEL_KEYS: [&str; 5] = ["filetype", "type", "contenttype", "content-type", "mimetype"];
const TUS_NAME_KEYS: [&str; 2] = ["filename", "name"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Head<'a> {
    pub(super) method: &'a Method,
    pub(super) uri: &'a Uri,
    pub(super) headers: &'a HeaderMap,
    /// That of the body, if it is known.
    pub(super) length: Option<u64>,
}

impl<'a> Head<'a> {
    pub(super) fn of<B>(request: &'a Request<B>, length: Option<u64>) -> Self {
        Self { method: request.method(), uri: request.uri(), headers: request.headers(), length }
    }

    pub(super) fn is_bodiless(self) -> bool {
        self.length == Some(0)
    }

    pub(super) fn path(self) -> Cow<'a, [u8]> {
        decode(self.uri.path())
    }

    pub(super) fn query(self) -> &'a str {
        self.uri.query().unwrap_or_default()
    }

    /// The lines of a field.
    pub(super) fn lines(self, name: &'static str) -> impl Iterator<Item = &'a [u8]> {
        self.headers.get_all(name).into_iter().map(|line| line.as_bytes().trim_ascii())
    }

    /// The first of these fields that the request has.
    pub(super) fn any_field(self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|&name| self.headers.contains_key(name))
    }

    /// The names and values in the query, as they are written.
    fn pairs(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        // Some servers end a parameter at a semicolon too, so both readings count.
        let pairs =
            self.query().split('&').flat_map(|pair| std::iter::once(pair).chain(pair.split(';').skip(1)));
        pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")))
    }

    /// The names of the fields and of the query's parameters, in lower case and printable.
    pub(super) fn names(self) -> impl Iterator<Item = Cow<'a, str>> {
        let in_query =
            self.pairs().map(|(key, _)| decode(key).to_ascii_lowercase().escape_ascii().to_string());
        self.headers.keys().map(|name| name.as_str().into()).chain(in_query.map(Cow::Owned))
    }

    /// The values of a query parameter, under any spelling that some server accepts.
    pub(super) fn parameters(self, name: &'static str) -> impl Iterator<Item = Cow<'a, [u8]>> {
        self.pairs()
            .filter(move |(key, _)| decode(key).eq_ignore_ascii_case(name.as_bytes()))
            .map(|(_, value)| decode(value))
    }

    pub(super) fn has_parameter(self, name: &'static str) -> bool {
        self.parameters(name).next().is_some()
    }

    /// The values that a store may take for a field: S3 and MinIO look in the query too.
    pub(super) fn values(self, name: &'static str) -> impl Iterator<Item = Cow<'a, [u8]>> {
        self.lines(name).map(Cow::Borrowed).chain(self.parameters(name))
    }

    pub(super) fn has(self, name: &'static str) -> bool {
        self.values(name).next().is_some()
    }

    /// The number in a field that may stand once.
    pub(super) fn number(self, name: &'static str) -> Result<Option<u64>, Refusal> {
        let mut lines = self.lines(name);
        match (lines.next().map(parse_number), lines.next()) {
            (None, _) => Ok(None),
            (Some(Some(number)), None) => Ok(Some(number)),
            _ => Err(Refusal::malformed("upload", format_args!("{name} must be one number"))),
        }
    }

    pub(super) fn codings(self) -> Vec<Vec<u8>> {
        real_codings(content_encoding::codings(self.headers))
    }

    pub(super) fn is_coded(self) -> bool {
        !self.codings().is_empty()
    }

    /// Whether some framework would read the body as a form. Some only search the label for these words.
    pub(super) fn mentions_multipart(self) -> bool {
        self.lines("content-type").any(|label| mentions(label, "multipart") || mentions(label, "boundary"))
    }

    /// Whether the client names JSON among the types that it accepts.
    pub(super) fn asks_for_json(self) -> bool {
        self.lines("accept")
            .flat_map(essences_in)
            .any(|essence| essence.to_ascii_lowercase().ends_with(b"json"))
    }

    /// The body's own label, if it has just one.
    pub(super) fn label(self) -> Option<&'a [u8]> {
        only_line(self.headers, header::CONTENT_TYPE).map(HeaderValue::as_bytes)
    }

    /// Every label that some server would give to the body.
    pub(super) fn labels(self) -> Result<Vec<Cow<'a, [u8]>>, Refusal> {
        let mut labels = self.tus_metadata(&TUS_LABEL_KEYS)?;
        labels.extend(
            LABEL_FIELDS.into_iter().flat_map(|name| self.values(name)).filter(|label| **label != *TUS_BODY),
        );
        // In a query `+` is a space to some servers, and itself to others.
        labels.extend(
            self.parameters("content-type")
                .filter(|label| label.contains(&b'+'))
                .map(|label| plus_as_space(&label)),
        );
        Ok(labels)
    }

    /// Those labels, and every name that some server would give to the body. The path is not among them.
    pub(super) fn claims(self) -> Result<Claims, Refusal> {
        let mut names = self.tus_metadata(&TUS_NAME_KEYS)?;
        names.extend(Disposition::read(self.headers).file_name().map(|name| percent_decode(name).collect()));
        names.extend(self.lines("x-file-name").map(Cow::Borrowed));
        names.extend(
            self.parameters("filename").chain(self.parameters("name")).map(|name| plus_as_space(&name)),
        );
        Ok(Claims::new(names, self.labels()?))
    }

    /// The values of these keys in `Upload-Metadata`.
    pub(super) fn tus_metadata(self, keys: &[&str]) -> Result<Vec<Cow<'a, [u8]>>, Refusal> {
        let mut values = Vec::new();
        for pair in self.lines("upload-metadata").flat_map(|line| line.split(|&byte| byte == b',')) {
            if let Some((key, value)) = String::from_utf8_lossy(pair).trim().split_once(char::is_whitespace)
                && keys.iter().any(|wanted| key.eq_ignore_ascii_case(wanted))
            {
                let not_base64 =
                    |_| Refusal::malformed("upload", format_args!("{key} in Upload-Metadata is not Base64"));
                values.push(
                    STANDARD_NO_PAD.decode(value.trim().trim_end_matches('=')).map_err(not_base64)?.into(),
                );
            }
        }
        Ok(values)
    }
}

/// The `codings` in lower case, or none if they are all mistakes that leave the bytes as they are.
pub(super) fn real_codings<'a>(codings: impl Iterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
    let codings: Vec<_> = codings.map(<[u8]>::to_ascii_lowercase).collect();
    if codings.iter().all(|coding| NO_CODINGS.contains(&&coding[..])) { Vec::new() } else { codings }
}

/// Whether `text` holds a lower-case `word`, in any letter case.
pub(super) fn mentions(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}

/// Decimal digits alone: `str::parse` would take a sign too.
pub(super) fn parse_number(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

fn decode(text: &str) -> Cow<'_, [u8]> {
    percent_decode(text.as_bytes()).into()
}

fn plus_as_space(value: &[u8]) -> Cow<'static, [u8]> {
    value.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect()
}
