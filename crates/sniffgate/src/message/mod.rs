//! What both sides of the proxy know of HTTP messages.

mod direct;
pub mod hop;
mod rejection;

pub use self::{
    direct::{DirectBody, Upgraded},
    rejection::{Rejection, plain_text, status_text},
};
