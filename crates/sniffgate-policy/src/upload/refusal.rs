//! Why an upload is refused, and what its sender is told.

use std::{error::Error, fmt};

use http::{HeaderValue, Response, StatusCode, header};
use sniffgate_engine::named_enum;

use crate::header::{NOSNIFF, syntax::push_quoted};

named_enum! {
    /// The cause of a [`Refusal`].
    pub enum RefusalReason {
        /// 415: the file's bytes are not of an allowed type.
        Type = "type",
        /// 415: the file would be stored under a label or a name that runs, and is not allowed.
        Label = "label",
        /// 413: the upload is over the size limit.
        Size = "size",
        /// 415: the file's bytes are hidden by a coding that is unknown, stacked or broken.
        Encoding = "encoding",
        /// 415: the store is asked to make files from bytes that the check cannot see.
        Copy = "copy",
        /// 415: the body is a piece that does not show how its file starts, or completes a file without one.
        Piece = "piece",
        /// 415: the request is meant for another kind of server than the [`Protocol`](crate::Protocol) says.
        Protocol = "protocol",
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
    wording: Wording,
}

/// The form in which a client expects errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wording {
    Text,
    /// RFC 9457.
    Problem,
    S3,
}

impl Refusal {
    /// `message` is one line, without control characters.
    pub(super) fn new(reason: RefusalReason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), essence: None, wording: Wording::Text }
    }

    pub(super) fn malformed(what: &str, cause: impl fmt::Display) -> Self {
        Self::new(RefusalReason::Malformed, format!("The {what} cannot be read: {cause}."))
    }

    pub(super) fn too_large(what: &str, limit: u64) -> Self {
        Self::new(RefusalReason::Size, format!("The {what} is larger than the limit of {limit} bytes."))
    }

    pub(super) fn with_essence(self, essence: &str) -> Self {
        Self { essence: Some(essence.to_owned()), ..self }
    }

    /// Tells which of a form's files is meant. The verdict on a type has said so already.
    pub(super) fn in_field(self, field: &str) -> Self {
        match self.reason {
            RefusalReason::Type => self,
            _ => Self { message: format!("{} The file is in the field {field:?}.", self.message), ..self },
        }
    }

    pub(super) fn worded(self, wording: Wording) -> Self {
        Self { wording, ..self }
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
            Type | Label | Encoding | Copy | Piece | Protocol => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Size => StatusCode::PAYLOAD_TOO_LARGE,
            Malformed | Broken => StatusCode::BAD_REQUEST,
            Busy => StatusCode::SERVICE_UNAVAILABLE,
            Timeout => StatusCode::REQUEST_TIMEOUT,
        }
    }

    /// The answer, with the refusal in its extensions. Under [`Protocol::S3`](crate::Protocol::S3) it is S3's
    /// `<Error>` document. Else it is one line of text, or `application/problem+json` if the client asked for JSON.
    pub fn into_response(self) -> Response<String> {
        let (label, body) = match self.wording {
            Wording::Text => ("text/plain; charset=utf-8", self.message.clone()),
            Wording::Problem => ("application/problem+json", self.as_problem()),
            Wording::S3 => ("application/xml", self.as_s3_error()),
        };
        let mut response = Response::new(body + "\n");
        *response.status_mut() = self.status();
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(label));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, NOSNIFF);
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response.extensions_mut().insert(self);
        response
    }

    fn as_problem(&self) -> String {
        let (status, reason) = (self.status(), self.reason);
        let (code, title) = (status.as_u16(), status.canonical_reason().unwrap_or_default());
        // Without control characters, JSON quotes a string as HTTP does.
        let mut detail = Vec::new();
        push_quoted(&mut detail, self.message.as_bytes());
        let detail = String::from_utf8_lossy(&detail);
        format!(r#"{{"title":"{title}","status":{code},"detail":{detail},"reason":"{reason}"}}"#)
    }

    fn as_s3_error(&self) -> String {
        // SDKs go by the code when they decide whether to try again.
        let code = match self.reason {
            RefusalReason::Size => "EntityTooLarge",
            RefusalReason::Malformed => "InvalidRequest",
            RefusalReason::Busy => "SlowDown",
            RefusalReason::Timeout => "RequestTimeout",
            RefusalReason::Broken => "IncompleteBody",
            _ => "UploadNotAllowed",
        };
        let message = self.message.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?><Error><Code>{code}</Code><Message>{message}</Message></Error>"#
        )
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for Refusal {}
