//! The shapes that a body can have, and how the files in each are found.

mod aws_chunked;

mod file;

mod raw;

mod document;

mod either;

mod form;

mod inflated;

use std::fmt::Debug;

pub(super) use self::{
    document::Document,
    either::{DocumentOrFile, MAX_DOCUMENT},
    file::{File, FileCheck, NoFileIf},
    form::{Form, Store},
    inflated::Inflated,
    raw::{Framing, Raw},
};
use super::{judge::FoundFile, refusal::Refusal, rules::Rules};

/// Reads one body as it streams by. Its verdict does not depend on how the body is cut.
pub(super) trait Reader: Debug + Send + Sync {
    /// Takes the next bytes, and adds the files that they show to be allowed to `found`.
    fn feed(&mut self, rules: &Rules, data: &[u8], found: &mut Vec<FoundFile>) -> Result<(), Refusal>;

    /// Says that the body has ended.
    fn end(&mut self, rules: &Rules, found: &mut Vec<FoundFile>) -> Result<(), Refusal>;

    /// The offset from which the bytes so far must not be passed on yet, if any.
    fn held_from(&self) -> Option<u64>;
}
