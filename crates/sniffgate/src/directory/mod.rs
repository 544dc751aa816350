//! A route with `root`: tower-http's `ServeDir`, confined to the directory's own visible files.

mod body;
mod confined;
mod files;

use std::{io, path::Path, time::Duration};

use http::{HeaderMap, Method, Request, Response, StatusCode, header};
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
        let service = ServeDir::with_backend("", Files::new(root)).ignore_multi_range_requests(true);
        Self { service, name: Printable(root.to_string_lossy()).to_string(), timeout }
    }

    /// The request is a GET or a HEAD, and its path is from the directory.
    ///
    /// The answer to a HEAD has no body, and nor has a 304. An error is the status that the client is to get.
    pub async fn read(&self, request: Request<()>) -> Result<Response<Option<FileBody>>, StatusCode> {
        let is_head = request.method() == Method::HEAD;
        match timeout(self.timeout, self.serve(request)).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(response) if response.status() == StatusCode::NOT_FOUND => Err(StatusCode::NOT_FOUND),
            Ok(response) => {
                let length = content_length(response.headers()).filter(|_| !is_head);
                Ok(response.map(|file| Some(FileBody::new(file, length?))))
            }
            Err(error) => Err(self.status_for(&error)),
        }
    }

    /// Where HTTP says that a `Range` is to be ignored, `ServeDir` does not always do so.
    async fn serve(&self, mut request: Request<()>) -> io::Result<Response<ServedBody>> {
        if let Some(range) = request.headers().get(header::RANGE) {
            if request.method() == Method::GET && range.as_bytes().starts_with(b"bytes=") {
                let response = self.service.clone().try_call(request.clone()).await?;
                if !calls_for_the_whole_file(request.headers(), &response) {
                    return Ok(response);
                }
            }
            request.headers_mut().remove(header::RANGE);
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

/// Whether this answer to a range must give way to a 200 (RFC 9110, 13.1.5 and 14.1.2).
fn calls_for_the_whole_file(request: &HeaderMap, response: &Response<ServedBody>) -> bool {
    let fields = response.headers();
    let has_changed = request.get(header::IF_RANGE).is_some_and(|known| {
        fields.get(header::ETAG) != Some(known) && fields.get(header::LAST_MODIFIED) != Some(known)
    });
    match response.status() {
        StatusCode::PARTIAL_CONTENT => has_changed || content_length(fields) == Some(0),
        StatusCode::RANGE_NOT_SATISFIABLE => {
            // The last N bytes of a shorter file are all of it.
            let suffix =
                request.get(header::RANGE).and_then(|range| range.to_str().ok()?.strip_prefix("bytes=-"));
            has_changed || suffix.is_some_and(|length| length != "0")
        }
        _ => false,
    }
}

fn content_length(fields: &HeaderMap) -> Option<u64> {
    fields.get(header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}
