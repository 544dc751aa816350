//! The values that an `UploadPolicy` holds, as the parts of the check read them.

use super::{allow::AllowList, refusal::Refusal};
use crate::settings::{Mode, Settings};

/// The fields are described at the methods of [`UploadPolicy`](crate::UploadPolicy) that set them.
#[derive(Clone, Debug)]
pub(super) struct Rules {
    pub(super) allow: Option<AllowList>,
    pub(super) max_size: Option<u64>,
    pub(super) in_parts: bool,
    /// A file's first bytes are read as the guard reads them: with its window and its decoders' budget.
    pub(super) reading: Settings,
}

impl Default for Rules {
    fn default() -> Self {
        Self { allow: None, max_size: None, in_parts: false, reading: Settings::new(Mode::Guard) }
    }
}

impl Rules {
    /// Whether everything passes.
    pub(super) fn is_open(&self) -> bool {
        self.allow.is_none() && self.max_size.is_none()
    }

    /// Whether what cannot be seen is refused.
    pub(super) fn fails_closed(&self) -> bool {
        self.allow.is_some()
    }

    pub(super) fn check_label(&self, label: &[u8]) -> Result<(), Refusal> {
        self.allow.as_ref().map_or(Ok(()), |allow| allow.check_label(label))
    }

    /// A count of bytes against `max_size`.
    pub(super) fn quota(&self) -> Quota {
        Quota::new(self.max_size.unwrap_or(u64::MAX))
    }
}

/// Counts bytes against a limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quota {
    limit: u64,
    left: u64,
}

impl Quota {
    pub(super) fn new(limit: u64) -> Self {
        Self { limit, left: limit }
    }

    /// With room for `overhead` more bytes, of which a refusal does not speak.
    pub(super) fn plus(self, overhead: u64) -> Self {
        Self { left: self.left.saturating_add(overhead), ..self }
    }

    /// Refuses a declared length that would not fit.
    pub(super) fn admit(self, length: Option<u64>) -> Result<(), Refusal> {
        if length.is_some_and(|length| length > self.left) {
            Err(Refusal::too_large(self.limit))
        } else {
            Ok(())
        }
    }

    /// Counts `data`, and gives `read` as much of it as fits.
    ///
    /// A fault before the limit is found first, so the cause of a refusal does not depend on how a body is cut.
    pub(super) fn take(
        &mut self,
        data: &[u8],
        read: impl FnOnce(&[u8]) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let fitting = &data[..self.left.min(data.len() as u64) as usize];
        self.left -= fitting.len() as u64;
        read(fitting)?;
        if fitting.len() < data.len() { Err(Refusal::too_large(self.limit)) } else { Ok(()) }
    }
}
