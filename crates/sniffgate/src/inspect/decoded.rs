//! Undoes a body's content codings as one browser would, which may be more than the proxy undoes.

use std::borrow::Cow;

use sniffgate_engine::{Coding, Page, Prefix, Profile, Window};
use sniffgate_policy::Decoder;

use super::{BodyEnd, ResponseSample};

/// Just short of where a [`Decoder`] gives up, since that would look like a damaged stream.
const MAX_ENCODED: usize = Decoder::MAX_INPUT - 1;

/// The start of a body, with the content codings undone that one profile undoes.
pub struct DecodedBody<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub(super) remainder: Remainder,
}

/// What follows the decoded bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Remainder {
    /// More of the body, which has not been read yet.
    Unread,
    /// Nothing: the decoded body ends here.
    Nothing,
    /// Something that is out of reach: past the largest window, or past the limits of decoding.
    Unknown,
    /// The stream of this coding is cut short or damaged here.
    Damaged(Coding),
    /// The bytes are still encoded: the decoder of this coding rejected them before it yielded any.
    Rejected(Coding),
}

impl<'a> DecodedBody<'a> {
    pub fn of(response: &'a ResponseSample, profile: Profile) -> Self {
        let remainder = match response.end {
            BodyEnd::Open => Remainder::Unread,
            BodyEnd::Whole => Remainder::Nothing,
            BodyEnd::Omitted => Remainder::Unknown,
        };
        let encoded = Self { bytes: Cow::Borrowed(&response.body), remainder };
        if response.is_decoded {
            return encoded;
        }
        Page::codings(profile, &response.head()).into_iter().fold(encoded, Self::undo)
    }

    fn undo(self, coding: Coding) -> Self {
        let decoder = Decoder::new(coding.name().as_bytes(), Window::MAX);
        let Some(mut decoder) = decoder.filter(|_| !matches!(self.remainder, Remainder::Rejected(_))) else {
            return self;
        };
        decoder.feed(&self.bytes[..self.bytes.len().min(MAX_ENCODED)]);
        if decoder.is_broken() && decoder.prefix().bytes().is_empty() {
            return Self { remainder: Remainder::Rejected(coding), ..self };
        }
        let is_cut = self.bytes.len() > MAX_ENCODED;
        if !is_cut && matches!(self.remainder, Remainder::Nothing | Remainder::Damaged(_)) {
            decoder.end();
        }
        let bytes = decoder.prefix().bytes().to_vec();
        let remainder = if decoder.is_broken() {
            Remainder::Damaged(coding)
        } else if decoder.wants_bytes() && !is_cut {
            self.remainder
        } else if decoder.wants_bytes() || bytes.len() == Window::MAX.get() {
            Remainder::Unknown
        } else {
            Remainder::Nothing
        };
        Self { bytes: bytes.into(), remainder }
    }

    /// The bytes as a browser takes them, for which a damaged stream simply ends.
    pub fn prefix(&self) -> Prefix<'_> {
        match self.remainder {
            Remainder::Unread | Remainder::Unknown => Prefix::partial(&self.bytes),
            Remainder::Nothing | Remainder::Damaged(_) | Remainder::Rejected(_) => {
                Prefix::complete(&self.bytes)
            }
        }
    }

    /// Whether reading on could add to the bytes.
    pub fn may_grow(&self) -> bool {
        self.remainder == Remainder::Unread
    }

    /// The coding from which not one byte could be decoded.
    pub fn failed_coding(&self) -> Option<Coding> {
        match self.remainder {
            Remainder::Rejected(coding) => Some(coding),
            Remainder::Damaged(coding) if self.bytes.is_empty() => Some(coding),
            _ => None,
        }
    }
}
