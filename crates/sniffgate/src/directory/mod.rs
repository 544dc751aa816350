//! A route with `root`: tower-http's `ServeDir`, confined to the directory's own visible files.

mod body;
mod confined;
mod files;
mod range;

use std::{
    io,
    path::Path,
    time::{Duration, SystemTime},
};

use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode, header};
use tokio::time::timeout;
use tower_http::services::{
    ServeDir,
    fs::{DefaultServeDirFallback, ServeFileSystemResponseBody as ServedBody},
};

pub use self::body::FileBody;
use self::files::Files;
use crate::text::Printable;

pub struct Directory {
    service: ServeDir<DefaultServeDirFallback, Files>,
    /// For the log.
    name: String,
    /// For opening a file. A network file system can hang.
    timeout: Duration,
}

impl Directory {
    pub fn new(root: &Path, timeout: Duration) -> Self {
        let service = ServeDir::with_backend("", Files::new(root));
        Self { service, name: Printable(root.to_string_lossy()).to_string(), timeout }
    }

    /// The request is a GET or a HEAD, and its path is from the directory.
    ///
    /// The answer to a HEAD has no body, and nor has a 304. An error is the status that the client is to get.
    pub async fn read(&self, request: Request<()>) -> Result<Response<Option<FileBody>>, StatusCode> {
        let is_head = request.method() == Method::HEAD;
        let target = request.uri().clone();
        match timeout(self.timeout, self.serve(request)).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(response) if response.status() == StatusCode::NOT_FOUND => Err(StatusCode::NOT_FOUND),
            Ok(mut response) => {
                set_dates(response.headers_mut());
                if response.status() == StatusCode::NOT_MODIFIED {
                    response
                        .headers_mut()
                        .extend(media_label(target.path()).map(|label| (header::CONTENT_TYPE, label)));
                }
                let length = content_length(response.headers()).filter(|_| !is_head);
                Ok(response.map(|file| Some(FileBody::new(file, length?))))
            }
            Err(error) => Err(self.status_for(&error)),
        }
    }

    /// Where HTTP says that a `Range` is to be ignored, `ServeDir` does not always do so.
    async fn serve(&self, mut request: Request<()>) -> io::Result<Response<ServedBody>> {
        let range = request.headers_mut().remove(header::RANGE).filter(|_| request.method() == Method::GET);
        if let Some(range) = range.as_ref().and_then(range::normalize) {
            let mut ranged = request.clone();
            ranged.headers_mut().insert(header::RANGE, range.clone());
            let response = self.service.clone().try_call(ranged).await?;
            if !calls_for_the_whole_file(&range, &response) {
                return Ok(response);
            }
        }
        // `Files` knows a file only by opening it. A HEAD's body is then dropped unread.
        *request.method_mut() = Method::GET;
        self.service.clone().try_call(request).await
    }

    fn status_for(&self, error: &io::Error) -> StatusCode {
        let status = match error.kind() {
            io::ErrorKind::NotFound => return StatusCode::NOT_FOUND,
            // A 403 would tell which names exist.
            io::ErrorKind::PermissionDenied => StatusCode::NOT_FOUND,
            io::ErrorKind::TimedOut => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        tracing::warn!(root = self.name, cause = %error, "a file could not be opened");
        status
    }
}

/// Whether this answer to a range must give way to a 200 (RFC 9110, 14.1.2).
fn calls_for_the_whole_file(range: &HeaderValue, response: &Response<ServedBody>) -> bool {
    match response.status() {
        StatusCode::PARTIAL_CONTENT => content_length(response.headers()) == Some(0),
        // The last N bytes of a shorter file are all of it.
        StatusCode::RANGE_NOT_SATISFIABLE => range.as_bytes().starts_with(b"bytes=-") && range != "bytes=-0",
        _ => false,
    }
}

/// No `Last-Modified` may be later than `Date` (RFC 9110, 8.8.2.1): a cache would miss every change until then.
fn set_dates(fields: &mut HeaderMap) {
    let now = SystemTime::now();
    let Ok(date) = HeaderValue::try_from(httpdate::fmt_http_date(now)) else { return };
    let modified = fields.get(header::LAST_MODIFIED).and_then(|value| value.to_str().ok());
    if modified.is_some_and(|text| httpdate::parse_http_date(text).is_ok_and(|time| time > now)) {
        fields.insert(header::LAST_MODIFIED, date.clone());
    }
    // hyper's own is kept for a second, so it may be the earlier.
    fields.insert(header::DATE, date);
}

/// The label of a picture or a video, for its 304. Without one the guard must allow for a page, and adds a `Vary`
/// that has caches keep a copy for each kind of request.
fn media_label(path: &str) -> Option<HeaderValue> {
    let label = mime_guess::from_path(path).first_raw()?;
    let is_media = (label.starts_with("image/") || label.starts_with("video/")) && !label.ends_with("+xml");
    is_media.then(|| HeaderValue::from_static(label))
}

fn content_length(fields: &HeaderMap) -> Option<u64> {
    fields.get(header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}
