//! The first bytes of a resource, and small tools for byte slices.

pub(crate) mod binary;
mod prefix;
pub(crate) mod slices;
mod window;

pub use prefix::{Answer, NeedMore, Prefix};
pub use window::{InvalidWindow, Window};
