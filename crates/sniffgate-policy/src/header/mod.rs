//! The header fields that the policy reads and writes: their names, their syntax, and edits to them.

pub(crate) mod caching;
pub(crate) mod content_encoding;
pub(crate) mod content_range;
pub(crate) mod disposition;
mod edit;
pub(crate) mod link;
mod response_fields;
pub(crate) mod security_policy;
mod sendfile;
pub(crate) mod signature;
pub(crate) mod sniff_status;
pub(crate) mod syntax;
pub(crate) mod version;

use http::{HeaderName, HeaderValue, header};

pub use self::{
    caching::{is_caching_field, strong_etag},
    content_encoding::Decoding,
    content_range::ContentRange,
    edit::Edit,
};
pub(crate) use self::{edit::Editor, response_fields::ResponseFields};

pub(crate) const SNIFFED_TYPE: HeaderName = HeaderName::from_static("sniffed-type");
pub(crate) const SNIFF_STATUS: HeaderName = HeaderName::from_static("sniff-status");
pub(crate) const SERVICE_WORKER_ALLOWED: HeaderName = HeaderName::from_static("service-worker-allowed");
pub(crate) const NOSNIFF: HeaderValue = HeaderValue::from_static("nosniff");

/// Whether the guard writes or removes this field on every response, so that nothing may set it afterwards.
pub fn is_guarded_field(name: &HeaderName) -> bool {
    [
        header::CONTENT_TYPE,
        header::X_CONTENT_TYPE_OPTIONS,
        header::CONTENT_DISPOSITION,
        header::CONTENT_SECURITY_POLICY,
        header::REFRESH,
        SERVICE_WORKER_ALLOWED,
        SNIFFED_TYPE,
        SNIFF_STATUS,
    ]
    .contains(name)
}
