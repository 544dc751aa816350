//! HTTP types and helpers that the client-facing side and the origin-facing side both use.

mod direct;
pub mod hop;
mod rejection;

pub use self::{
    direct::{DirectBody, Upgraded},
    rejection::{Rejection, plain_text, status_text},
};
