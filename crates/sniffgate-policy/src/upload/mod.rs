//! Checking an upload by its bytes, before it is stored.
//!
//! A request's head says how to read its body: as one file, perhaps in `aws-chunked` framing, as a form, or as
//! a step of an upload in parts. Where stores and frameworks could read a request in two ways, it is refused.

// Each module uses only those above it.

mod refusal;

mod found;

mod allow;

mod rules;

mod head;

mod piece;

mod file;

mod aws_chunked;

mod completion;

mod form;

mod check;

mod policy;

pub use self::{
    allow::InvalidAllowedType,
    check::UploadCheck,
    found::FoundFile,
    policy::UploadPolicy,
    refusal::{Refusal, RefusalReason},
};
