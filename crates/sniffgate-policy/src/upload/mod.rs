//! Checking an upload by its bytes, before it is stored.
//!
//! ```text
//! request ─> protocol/ ─────────> reader/ ────────────> judge/
//!            what the origin      where the files are   whether a file is allowed, by its
//!            makes of the head    in the body           first bytes, its name and its label
//! ```
//!
//! Only `protocol/` knows what the origin speaks, and `judge/` knows nothing of requests.

// Each module uses only those above it.

mod refusal;

mod judge;

mod rules;

mod store;

mod head;

mod reader;

mod protocol;

mod check;

mod policy;

#[cfg(feature = "serde")]
mod table;

pub use self::{
    check::UploadCheck,
    judge::{FoundFile, InvalidAllowedType},
    policy::UploadPolicy,
    refusal::{Refusal, RefusalReason},
    rules::{FileRule, Protocol},
    store::{StoreOrder, is_address},
};
