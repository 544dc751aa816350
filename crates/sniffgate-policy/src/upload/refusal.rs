//! Why an upload is refused, and what its sender is told.

use std::{error::Error, fmt};

use http::{HeaderValue, Response, StatusCode, header};
use sniffgate_engine::named_enum;

use crate::header::NOSNIFF;

named_enum! {
    /// The cause of a [`Refusal`].
    pub enum RefusalReason {
        /// 415: the file's bytes are not of an allowed type.
        Type = "type",
        /// 415: the file would be stored under an active, script or multipart label that is not allowed.
        Label = "label",
        /// 413: the upload is over the size limit.
        Size = "size",
        /// 415: the file's bytes are hidden by a coding that is unknown, stacked or broken.
        Encoding = "encoding",
        /// 415: the store is asked to make files from bytes that the check cannot see.
        Copy = "copy",
        /// 415: the body is a piece that does not show how its file starts, or completes a file without one.
        Piece = "piece",
        /// 400: a form, `aws-chunked` framing or a field is not well formed, or is over a fixed limit.
        Malformed = "malformed",
        /// 503: the decoders' shared memory is in use. The same upload may pass later.
        Busy = "busy",
        /// 408: the body stalled before it showed what the file is.
        Timeout = "timeout",
        /// 400: the body broke off before it showed what the file is.
        Broken = "broken",
    }
}

/// An upload that must not be stored. It displays as one line for the sender, which names the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    reason: RefusalReason,
    message: String,
    essence: Option<String>,
}

impl Refusal {
    /// For what only the code that reads the body can see, such as a timeout. `message` is one line of text.
    pub fn new(reason: RefusalReason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), essence: None }
    }

    pub(super) fn malformed(what: &str, cause: impl fmt::Display) -> Self {
        Self::new(RefusalReason::Malformed, format!("The {what} cannot be read: {cause}."))
    }

    pub(super) fn too_large(limit: u64) -> Self {
        Self::new(RefusalReason::Size, format!("The upload is larger than the limit of {limit} bytes."))
    }

    pub(super) fn with_essence(self, essence: &str) -> Self {
        Self { essence: Some(essence.to_owned()), ..self }
    }

    /// The cause.
    pub fn reason(&self) -> RefusalReason {
        self.reason
    }

    /// The type that is not allowed: the file's for [`RefusalReason::Type`], the label's for
    /// [`RefusalReason::Label`].
    pub fn essence(&self) -> Option<&str> {
        self.essence.as_deref()
    }

    /// The status to answer with.
    pub fn status(&self) -> StatusCode {
        use RefusalReason::*;
        match self.reason {
            Type | Label | Encoding | Copy | Piece => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Size => StatusCode::PAYLOAD_TOO_LARGE,
            Malformed | Broken => StatusCode::BAD_REQUEST,
            Busy => StatusCode::SERVICE_UNAVAILABLE,
            Timeout => StatusCode::REQUEST_TIMEOUT,
        }
    }

    /// The answer: the status and the line, as plain text. The refusal is in its extensions.
    pub fn into_response(self) -> Response<String> {
        let mut response = Response::new(format!("{self}\n"));
        *response.status_mut() = self.status();
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, NOSNIFF);
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response.extensions_mut().insert(self);
        response
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for Refusal {}
