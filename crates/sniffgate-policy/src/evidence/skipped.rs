//! The reasons for which a body gives no evidence.

use sniffgate_engine::named_enum;

named_enum! {
    /// Why bytes that were wanted were not seen.
    pub enum Skipped {
        /// The response answers a HEAD, is a 204, 205 or 304, or only names a file for a server in front to send.
        NoBody = "no-body",
        /// A 206 does not start at byte 0, or ends too soon.
        Partial = "partial",
        /// The content coding is unknown, stacked, broken, or over the memory budget.
        Encoding = "encoding",
        /// The bytes did not come in time.
        Timeout = "timeout",
        /// The body broke off.
        Error = "error",
    }
}

/// As [`Skipped`], but it tells a coding that can never be undone from a budget that is full just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SkipReason {
    NoBody,
    Partial,
    Encoding,
    OverBudget,
    Timeout,
    Error,
}

impl SkipReason {
    /// Whether the same request may well give evidence next time.
    pub(crate) fn is_temporary(self) -> bool {
        matches!(self, Self::OverBudget | Self::Timeout | Self::Error)
    }
}

impl From<SkipReason> for Skipped {
    fn from(reason: SkipReason) -> Self {
        match reason {
            SkipReason::NoBody => Self::NoBody,
            SkipReason::Partial => Self::Partial,
            SkipReason::Encoding | SkipReason::OverBudget => Self::Encoding,
            SkipReason::Timeout => Self::Timeout,
            SkipReason::Error => Self::Error,
        }
    }
}
