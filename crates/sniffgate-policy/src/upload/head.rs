//! What a request's head tells a store: its fields, and its query, where a presigned URL carries fields.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use http::{HeaderMap, Method, Request};
use percent_encoding::percent_decode;
use sniffgate_engine::format::Extension;

use super::refusal::Refusal;
use crate::{
    header::disposition::Disposition,
    types::{extension_of, extension_of_path},
};

/// Where S3, Azure and Google Cloud Storage take a file's label from.
const LABEL_FIELDS: [&str; 3] = ["content-type", "x-ms-blob-content-type", "x-upload-content-type"];

/// The keys of tus's `Upload-Metadata` that its clients and servers use for a label.
const TUS_LABEL_KEYS: [&str; 5] = ["filetype", "type", "contenttype", "content-type", "mimetype"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Head<'a> {
    pub(super) method: &'a Method,
    pub(super) headers: &'a HeaderMap,
    pub(super) query: &'a str,
    path: &'a str,
}

impl<'a> Head<'a> {
    pub(super) fn of<B>(request: &'a Request<B>) -> Self {
        let uri = request.uri();
        let query = uri.query().unwrap_or_default();
        Self { method: request.method(), headers: request.headers(), query, path: uri.path() }
    }

    /// The lines of a field.
    pub(super) fn lines(self, name: &'static str) -> impl Iterator<Item = &'a [u8]> {
        self.headers.get_all(name).into_iter().map(|line| line.as_bytes().trim_ascii())
    }

    /// The values of a query parameter, under any spelling that some server accepts.
    pub(super) fn parameters(self, name: &'static str) -> impl Iterator<Item = Cow<'a, [u8]>> {
        // Some servers end a parameter at a semicolon too, so both readings count.
        let pairs =
            self.query.split('&').flat_map(|pair| std::iter::once(pair).chain(pair.split(';').skip(1)));
        pairs
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
            .filter(move |(key, _)| decode(key).eq_ignore_ascii_case(name.as_bytes()))
            .map(|(_, value)| decode(value))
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

    /// Every label that the file may be stored under.
    pub(super) fn labels(self) -> Result<Vec<Cow<'a, [u8]>>, Refusal> {
        let mut labels: Vec<_> = LABEL_FIELDS.into_iter().flat_map(|name| self.values(name)).collect();
        // In a query `+` is a space to some servers, and itself to others.
        let spaced = self.parameters("content-type").map(|label| {
            label.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect::<Cow<'_, [u8]>>()
        });
        labels.extend(spaced);
        for label in self.tus_metadata(&TUS_LABEL_KEYS) {
            let not_base64 = || Refusal::malformed("upload", "the type in Upload-Metadata is not Base64");
            labels.push(label.ok_or_else(not_base64)?.into());
        }
        Ok(labels)
    }

    /// That of the name in `Content-Disposition` or tus's metadata, or else of the path's last segment.
    pub(super) fn extension(self) -> Option<Extension> {
        if let Some(name) = Disposition::read(self.headers).file_name() {
            return extension_of(name);
        }
        match self.tus_metadata(&["filename", "name"]).flatten().next() {
            Some(name) => extension_of(&name),
            None => extension_of_path(self.path),
        }
    }

    /// The values of these keys in `Upload-Metadata`, each `None` if it is not Base64.
    fn tus_metadata(self, keys: &'static [&str]) -> impl Iterator<Item = Option<Vec<u8>>> {
        let pairs = self.lines("upload-metadata").flat_map(|line| line.split(|&byte| byte == b','));
        pairs.filter_map(|pair| {
            let pair = String::from_utf8_lossy(pair);
            let (key, value) = pair.trim().split_once(char::is_whitespace)?;
            let is_wanted = keys.iter().any(|wanted| key.eq_ignore_ascii_case(wanted));
            is_wanted.then(|| STANDARD_NO_PAD.decode(value.trim().trim_end_matches('=')).ok())
        })
    }
}

/// Decimal digits alone: `str::parse` would take a sign too.
pub(super) fn parse_number(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

fn decode(text: &str) -> Cow<'_, [u8]> {
    percent_decode(text.as_bytes()).into()
}
