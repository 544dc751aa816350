//! Which part of a file a request carries: S3's multipart uploads, tus, ranges, and copies within the store.
//!
//! A later piece goes unchecked, so a request counts as one only if its protocol leaves no other reading.
//! A store that does not know a field ignores it, and would keep the piece as a whole file.

use http::{Method, header};

use super::head::{Head, parse_number};
use crate::header::content_range::Extent;

/// Fields that have a store make files from other bytes than the body's first: by copying, joining or unpacking.
const COPY_FIELDS: [&str; 8] = [
    "x-amz-copy-source",
    "x-amz-rename-source",
    "x-amz-meta-snowball-auto-extract",
    "x-goog-copy-source",
    "x-ms-copy-source",
    "x-copy-from",
    "x-object-manifest",
    "upload-concat",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    /// The file, or a piece that starts it.
    First(Extent),
    /// A later piece of an S3 multipart upload or a tus upload.
    Later,
    /// Some other piece, or one that servers may place differently.
    Unplaced,
}

impl Piece {
    pub(super) fn of(head: Head<'_>, length: Option<u64>) -> Self {
        if head.values("x-amz-write-offset-bytes").any(|offset| parse_number(&offset) != Some(0)) {
            return Self::Unplaced;
        }
        match (is_s3_part(head), head.headers.contains_key(header::CONTENT_RANGE), is_resumable(head)) {
            (false, false, false) => Self::First(Extent::Whole),
            (true, false, false) => Self::of_s3(head),
            (false, true, false) => Self::of_range(head),
            (false, false, true) => Self::of_resumable(head, length),
            // Each server would follow the protocol that it knows.
            _ => Self::Unplaced,
        }
    }

    fn of_range(head: Head<'_>) -> Self {
        match Extent::of_partial(head.headers) {
            Extent::Elsewhere => Self::Unplaced,
            extent => Self::First(extent),
        }
    }

    fn of_resumable(head: Head<'_>, length: Option<u64>) -> Self {
        let is_whole = length.is_some() && head.number("upload-length") == Ok(length);
        match head.number("upload-offset") {
            Ok(Some(1..)) if is_tus_patch(head) => Self::Later,
            Ok(Some(1..)) | Err(_) => Self::Unplaced,
            Ok(_) if is_whole => Self::First(Extent::Whole),
            Ok(_) => Self::First(Extent::Start),
        }
    }

    fn of_s3(head: Head<'_>) -> Self {
        let number = plain_parameter(head, "partNumber").and_then(|number| parse_number(number.as_bytes()));
        match (head.method, plain_parameter(head, "uploadId"), number) {
            // Only the last part may be under 5 MiB, so a first part that ends within the window is the file.
            (_, Some(_), Some(1)) => Self::First(Extent::Whole),
            (&Method::PUT, Some(_), Some(2..)) => Self::Later,
            _ => Self::Unplaced,
        }
    }
}

/// The field or the method, if any, that has the store make files from bytes that the check cannot see.
pub(super) fn copy_order(head: Head<'_>) -> Option<&'static str> {
    // WebDAV and Swift have a method for it.
    let method = (head.method == "COPY").then_some("COPY");
    method.or_else(|| COPY_FIELDS.into_iter().find(|name| head.has(name)))
}

/// Whether the request starts an upload in parts, and so gives the file's label.
pub(super) fn is_start(head: Head<'_>) -> bool {
    head.method == Method::POST
        && (head.parameters("uploads").next().is_some()
            || [
                "upload-metadata",
                "upload-length",
                "upload-complete",
                "x-goog-resumable",
                "x-upload-content-type",
            ]
            .into_iter()
            .any(|name| head.headers.contains_key(name)))
}

/// Whether S3 would take the body for the list of an upload's parts.
pub(super) fn is_completion(head: Head<'_>) -> bool {
    head.method == Method::POST && head.parameters("uploadId").next().is_some()
}

pub(super) fn is_s3_part(head: Head<'_>) -> bool {
    head.parameters("uploadId").next().is_some() && head.parameters("partNumber").next().is_some()
}

/// Whether the request is one of tus, or of the IETF's draft that follows it.
pub(super) fn is_resumable(head: Head<'_>) -> bool {
    let more_follows = head.lines("upload-complete").any(|complete| complete == b"?0");
    is_tus(head) || more_follows || head.headers.contains_key("upload-offset")
}

fn is_tus(head: Head<'_>) -> bool {
    head.headers.contains_key("tus-resumable")
}

fn is_tus_patch(head: Head<'_>) -> bool {
    let is_only = |name, value: &str| head.lines(name).eq([value.as_bytes()]);
    let is_patch = match *head.method {
        Method::PATCH => !head.headers.contains_key("x-http-method-override"),
        Method::POST => is_only("x-http-method-override", "PATCH"),
        _ => false,
    };
    is_patch && is_tus(head) && is_only("content-type", "application/offset+octet-stream")
}

/// The value of a query parameter that stands once, in a form that no server would drop or misread.
fn plain_parameter<'a>(head: Head<'a>, name: &'static str) -> Option<&'a str> {
    let value = head.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let is_plain = !value.is_empty() && !value.contains(';') && value.split('%').skip(1).all(is_escape);
    (is_plain && head.parameters(name).count() == 1).then_some(value)
}
