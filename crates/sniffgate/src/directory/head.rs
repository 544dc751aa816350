//! The status and the fields with which a request for a file is answered.

use std::{ops::Range, path::Path};

use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode, header};

use super::{
    conditions::Validators,
    label::label_for,
    range::{self, Selection},
    version::Version,
};

/// Room for the fields of ours and the guard's, so that the map need not grow.
const FIELDS: usize = 12;

/// In place of a body it has the part of the file that is to be sent, if any is.
pub fn answer(request: &Request<()>, path: &Path, version: Version) -> Response<Option<Range<u64>>> {
    let validators = Validators::of(version);
    let label = label_for(path).unwrap_or("application/octet-stream");
    let is_get = request.method() == Method::GET;
    let mut fields = HeaderMap::with_capacity(FIELDS);

    let range =
        request.headers().get(header::RANGE).filter(|_| is_get && validators.allows_range(request.headers()));
    let (status, part) = match validators.unmet_condition(request.headers()) {
        Some(status) => (status, None),
        None => select(range, version.length, &mut fields),
    };
    if part.is_some() || (status == StatusCode::NOT_MODIFIED && is_media(label)) {
        fields.insert(header::CONTENT_TYPE, HeaderValue::from_static(label));
    }
    if status != StatusCode::NOT_MODIFIED {
        fields.insert(header::CONTENT_LENGTH, part.as_ref().map_or(0, |part| part.end - part.start).into());
    }
    validators.write_to(&mut fields);

    let mut response = Response::new(part.filter(|_| is_get));
    *response.status_mut() = status;
    *response.headers_mut() = fields;
    response
}

/// The status and the part for a request whose conditions hold. It sets the fields that speak of ranges.
fn select(
    range: Option<&HeaderValue>,
    length: u64,
    fields: &mut HeaderMap,
) -> (StatusCode, Option<Range<u64>>) {
    fields.insert(header::ACCEPT_RANGES, HeaderValue::from_static("bytes"));
    let (status, content_range, part) = match range.map(|range| range::select(range, length)) {
        None | Some(Selection::Whole) => return (StatusCode::OK, Some(0..length)),
        Some(Selection::Part(part)) => (
            StatusCode::PARTIAL_CONTENT,
            format!("bytes {}-{}/{length}", part.start, part.end - 1),
            Some(part),
        ),
        Some(Selection::Unsatisfiable) => {
            (StatusCode::RANGE_NOT_SATISFIABLE, format!("bytes */{length}"), None)
        }
    };
    fields.extend(content_range.try_into().ok().map(|value| (header::CONTENT_RANGE, value)));
    (status, part)
}

/// The 304 of a picture or a video has its label. Without one the guard must allow for a page, and adds a `Vary`
/// that has caches keep a copy for each kind of request.
fn is_media(label: &str) -> bool {
    (label.starts_with("image/") || label.starts_with("video/")) && !label.ends_with("+xml")
}
