use std::borrow::Cow;

use sniffgate_engine::{Coding, Page, Prefix, Profile, Window};
use tower_sniffgate::Decoder;

use super::{End, Response};

/// Room for a whole zstd block, but less than makes a [`Decoder`] give up, which would look like an error.
const MAX_ENCODED: usize = 131 * 1024;

/// The start of a body, with the content codings undone that one profile undoes.
pub struct Decoded<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub(super) rest: Rest,
}

/// What follows the decoded bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rest {
    /// Whatever is read next.
    Unread,
    /// Nothing.
    Nothing,
    /// Something that is out of reach: past the largest window, or past the limits of decoding.
    Unknown,
    /// The stream of this coding is cut short or damaged here.
    Damaged(Coding),
    /// The bytes are not decoded ones: the decoder of this coding rejected them outright.
    Rejected(Coding),
}

impl<'a> Decoded<'a> {
    pub fn of(response: &'a Response, profile: Profile) -> Self {
        let rest = match response.end {
            End::Open => Rest::Unread,
            End::Whole => Rest::Nothing,
            End::Omitted => Rest::Unknown,
        };
        let encoded = Self { bytes: Cow::Borrowed(&response.body), rest };
        if response.is_decoded {
            return encoded;
        }
        Page::codings(profile, &response.head()).into_iter().fold(encoded, Self::undo)
    }

    fn undo(self, coding: Coding) -> Self {
        let decoder = Decoder::new(coding.name().as_bytes(), Window::MAX);
        let Some(mut decoder) = decoder.filter(|_| !matches!(self.rest, Rest::Rejected(_))) else {
            return self;
        };
        decoder.feed(&self.bytes[..self.bytes.len().min(MAX_ENCODED)]);
        if decoder.is_broken() && decoder.prefix().bytes().is_empty() {
            return Self { rest: Rest::Rejected(coding), ..self };
        }
        let is_cut = self.bytes.len() > MAX_ENCODED;
        if !is_cut && matches!(self.rest, Rest::Nothing | Rest::Damaged(_)) {
            decoder.end();
        }
        let bytes = decoder.prefix().bytes().to_vec();
        let rest = match () {
            () if decoder.is_broken() => Rest::Damaged(coding),
            () if decoder.wants_bytes() && !is_cut => self.rest,
            () if decoder.wants_bytes() || bytes.len() == Window::MAX.get() => Rest::Unknown,
            () => Rest::Nothing,
        };
        Self { bytes: bytes.into(), rest }
    }

    /// The bytes as a browser takes them, for which a damaged stream simply ends.
    pub fn prefix(&self) -> Prefix<'_> {
        match self.rest {
            Rest::Unread | Rest::Unknown => Prefix::partial(&self.bytes),
            Rest::Nothing | Rest::Damaged(_) | Rest::Rejected(_) => Prefix::complete(&self.bytes),
        }
    }

    /// Whether reading on could add to the bytes.
    pub fn may_grow(&self) -> bool {
        self.rest == Rest::Unread
    }

    /// The coding from which not one byte could be decoded.
    pub fn failed_coding(&self) -> Option<Coding> {
        match self.rest {
            Rest::Rejected(coding) => Some(coding),
            Rest::Damaged(coding) if self.bytes.is_empty() => Some(coding),
            _ => None,
        }
    }
}
