//! Whether two responses are about the same version of a file.

use http::{HeaderMap, HeaderValue, StatusCode, header};

use super::{ContentRange, syntax::only_line};

/// The best that a response has to tell its version by.
///
/// It need not be proof: to take one version's bytes for another's is to have wrong evidence, on which safety
/// never rests. So a weak tag or a date will do, and a response that has neither contradicts nothing.
#[derive(Debug)]
pub(crate) enum Version {
    Tagged(HeaderValue),
    Untagged { modified: Option<HeaderValue>, length: Option<u64> },
}

impl Version {
    pub(crate) fn of(status: StatusCode, headers: &HeaderMap) -> Self {
        match only_line(headers, header::ETAG).filter(|tag| !tag.is_empty()) {
            Some(tag) => Self::Tagged(tag.clone()),
            None => Self::Untagged {
                modified: headers.get(header::LAST_MODIFIED).cloned(),
                length: file_length(status, headers),
            },
        }
    }

    pub(crate) fn is_that_of(&self, status: StatusCode, headers: &HeaderMap) -> bool {
        match self {
            Self::Tagged(tag) => only_line(headers, header::ETAG).map(opaque) == Some(opaque(tag)),
            Self::Untagged { modified, length } => {
                modified.as_ref().is_none_or(|date| headers.get(header::LAST_MODIFIED) == Some(date))
                    && length.zip(file_length(status, headers)).is_none_or(|(one, other)| one == other)
            }
        }
    }
}

/// A server that compresses a whole file and not its ranges marks only the one's tag as weak.
fn opaque(tag: &HeaderValue) -> &[u8] {
    tag.as_bytes().strip_prefix(b"W/").unwrap_or(tag.as_bytes())
}

/// The length of the whole file, if the head gives it and no coding has changed it.
pub(crate) fn file_length(status: StatusCode, headers: &HeaderMap) -> Option<u64> {
    match status {
        _ if headers.contains_key(header::CONTENT_ENCODING) => None,
        StatusCode::OK => only_line(headers, header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok(),
        StatusCode::PARTIAL_CONTENT => ContentRange::of(headers)?.length,
        _ => None,
    }
}
