//! The careless upload host. Like a real store, it sends whatever label it is told to.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode, Uri, header};
use http_range::{HttpRange, HttpRangeParseError};

use super::{
    access,
    server::{HttpError, HttpResult},
    store::{Store, StoredFile},
};

const MAX_LABEL: usize = 256;

pub fn answer<B>(store: &Store, request: &Request<B>) -> HttpResult {
    access::check_for_files(request)?;
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return Err(HttpError::new(StatusCode::FORBIDDEN, "Files are uploaded on the demo's page."));
    }
    let file = store.get(request.uri().path())?;
    let mut headers = headers(&file, request.uri())?;
    let tag = etag(&file);
    let length = file.body.len();
    let field = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let is_cached = field(header::IF_NONE_MATCH).is_some_and(|tags| tags == "*" || tags.contains(&tag));
    let range = field(header::RANGE).filter(|_| field(header::IF_RANGE).is_none_or(|wanted| wanted == tag));
    let ranges = HttpRange::parse(range.unwrap_or_default(), length as u64);

    let (status, body) = match ranges.as_deref() {
        _ if is_cached => (StatusCode::NOT_MODIFIED, Bytes::new()),
        Ok([only]) if only.length > 0 => {
            let (first, last) = (only.start as usize, (only.start + only.length - 1) as usize);
            headers.insert(header::CONTENT_RANGE, value(&format!("bytes {first}-{last}/{length}"))?);
            (StatusCode::PARTIAL_CONTENT, file.body.slice(first..=last))
        }
        Err(HttpRangeParseError::NoOverlap) => {
            headers.insert(header::CONTENT_RANGE, value(&format!("bytes */{length}"))?);
            (StatusCode::RANGE_NOT_SATISFIABLE, Bytes::new())
        }
        // HTTP lets a server ignore any other `Range`.
        _ => (StatusCode::OK, file.body),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    *response.headers_mut() = headers;
    Ok(response)
}

/// The fields that a file is served with. In the query, `label=TYPE` replaces its `Content-Type`, and `nosniff`
/// adds `X-Content-Type-Options`.
pub fn headers(file: &StoredFile, uri: &Uri) -> Result<HeaderMap, HttpError> {
    let mut headers = HeaderMap::new();
    let given = parameter(uri, "label");
    let label = given.as_deref().unwrap_or(file.label).trim_matches([' ', '\t']);
    if !label.is_empty() {
        headers.insert(header::CONTENT_TYPE, value(label)?);
    }
    if parameter(uri, "nosniff").is_some() {
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    }
    headers.insert(header::ETAG, value(&etag(file))?);
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    headers.insert(header::ACCEPT_RANGES, HeaderValue::from_static("bytes"));
    Ok(headers)
}

/// A decoded parameter of the query.
pub fn parameter(uri: &Uri, name: &str) -> Option<String> {
    let mut pairs = form_urlencoded::parse(uri.query()?.as_bytes());
    pairs.find(|(each, _)| each == name).map(|(_, value)| value.into_owned())
}

fn etag(file: &StoredFile) -> String {
    format!("\"{:016x}\"", file.digest)
}

/// A field's value. Only a label comes from the user, so the error speaks of labels.
fn value(text: &str) -> Result<HeaderValue, HttpError> {
    HeaderValue::from_bytes(text.as_bytes()).ok().filter(|value| value.len() <= MAX_LABEL).ok_or_else(|| {
        let reason = format!("A label has at most {MAX_LABEL} bytes, and no control characters.");
        HttpError::new(StatusCode::BAD_REQUEST, reason)
    })
}
