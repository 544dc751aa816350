//! HTTP types and helpers that the client-facing side and the origin-facing side both use.

mod direct;
pub mod hop;

pub use self::direct::{DirectBody, Loan, Upgraded};
