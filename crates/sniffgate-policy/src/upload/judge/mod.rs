//! Whether a file is allowed.
//!
//! Bytes that prove a format decide. Where they show only a family (text, XML, ZIP, OLE, a media container, or
//! binary data that nobody knows), the file's name, or else its label, chooses within that family.

// Each module uses only those above it.

mod kind;

mod cleaned;

mod claims;

mod content;

mod found;

mod allow;

pub(super) use self::{
    allow::AllowList,
    claims::{Claims, essences_in},
    content::Content,
    found::FormPart,
};
pub use self::{allow::InvalidAllowedType, found::FoundFile};
