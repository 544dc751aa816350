//! The two fields that tell a browser what to do with an object, exactly as they are stored.

use std::fmt;

use http::{HeaderMap, HeaderName, HeaderValue, header};
use serde::{Deserialize, Serialize};

use crate::inspect::{RawField, ResponseSample};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Labels {
    // With this, a journal's line that lacks the key is an error and not an object without the field.
    #[serde(deserialize_with = "Option::deserialize")]
    pub content_type: Option<Text>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub content_disposition: Option<Text>,
}

/// A key or a field's value. In JSON it is a string, or a list of its bytes if they are not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Text {
    Utf8(String),
    Bytes(Vec<u8>),
}

impl Labels {
    pub fn of(headers: &HeaderMap) -> Self {
        let field = |name| Text::of_field(headers, &name).filter(|value| !value.as_bytes().is_empty());
        Self {
            content_type: field(header::CONTENT_TYPE),
            content_disposition: field(header::CONTENT_DISPOSITION),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = (HeaderName, &Text)> {
        [(header::CONTENT_TYPE, &self.content_type), (header::CONTENT_DISPOSITION, &self.content_disposition)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.as_ref()?)))
    }

    /// `response` as a store would send it under these labels: with no `nosniff` and no security policy.
    pub fn put_on(&self, response: &ResponseSample) -> ResponseSample {
        let mut stored = response.clone();
        stored.fields.retain(|field| field.is("content-encoding") || field.is("content-range"));
        stored
            .fields
            .extend(self.fields().map(|(name, value)| RawField::new(name.as_str(), value.as_bytes())));
        stored
    }

    /// Whether these are what a store sends once it was given `wanted`. It puts a default in the place of no type.
    pub fn fulfil(&self, wanted: &Self) -> bool {
        let is_default =
            |label: &Text| matches!(label.as_bytes(), b"binary/octet-stream" | b"application/octet-stream");
        self.content_disposition == wanted.content_disposition
            && match wanted.content_type {
                Some(_) => self.content_type == wanted.content_type,
                None => self.content_type.as_ref().is_none_or(is_default),
            }
    }
}

impl fmt::Display for Labels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.content_type {
            Some(label) => write!(f, "{label}")?,
            None => f.write_str("no label")?,
        }
        self.content_disposition.iter().try_for_each(|disposition| write!(f, ", {disposition}"))
    }
}

impl Text {
    /// The lines of one field, joined as a store joins them.
    pub fn of_field(headers: &HeaderMap, name: &HeaderName) -> Option<Self> {
        let lines: Vec<_> = headers.get_all(name).iter().map(HeaderValue::as_bytes).collect();
        (!lines.is_empty()).then(|| lines.join(&b',')[..].into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Utf8(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Self {
        str::from_utf8(bytes).map_or_else(|_| Self::Bytes(bytes.to_vec()), |text| Self::Utf8(text.to_owned()))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self.as_bytes()).fmt(f)
    }
}
