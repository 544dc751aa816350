//! The tables that say what a label or a file's name means to the policy.

mod class;
mod name;

use std::borrow::Cow;

pub use self::class::is_event_stream;
pub(crate) use self::{
    class::{MediaType, TypeClass},
    name::{extension_of, extension_of_path},
};

/// A `type/subtype` in lower case and printable ASCII. The usual ones are not allocated.
pub(crate) type Essence = Cow<'static, str>;

pub(crate) const OCTET_STREAM: &str = "application/octet-stream";
pub(crate) const PLAIN_TEXT: &str = "text/plain";
