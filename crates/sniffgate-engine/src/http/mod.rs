//! The parts of HTTP that sniffing reads: a response's head, the syntax of its fields, and content codings.

mod coding;
pub mod field;
mod head;

pub use coding::Coding;
pub use head::Head;
