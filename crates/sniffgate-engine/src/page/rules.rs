//! The rules in which profiles differ once a response is sniffed.

use alloc::vec::Vec;
use core::ops::Range;

use super::{presentation::Presentation, viewer::Viewer};
use crate::{
    algorithm::{Computed, Verdict},
    bytes::{Answer, Prefix},
    http::{Coding, Head},
    mime_type::MimeType,
    profile::Label,
};

/// One profile's rules for all that [`Page`](super::Page) adds to sniffing.
pub(super) struct NavigationRules {
    /// Whether the head alone ends the navigation, for a reason of this profile's own.
    pub(super) is_network_error: fn(&Head<'_>) -> bool,
    /// The statuses for which an error page takes the place of an empty body.
    pub(super) error_page_statuses: Range<u16>,
    /// Whether a response is saved even though its status is no success.
    pub(super) saves_failures: bool,
    pub(super) is_attachment: fn(&Head<'_>) -> bool,
    /// The codings that it undoes, in the order in which the field lists them.
    pub(super) codings: fn(&Head<'_>) -> Vec<Coding>,
    pub(super) if_undecodable: fn(Coding) -> Undecodable,
    pub(super) viewer: fn(&[u8]) -> Viewer,
    /// A type that replaces the sniffed one, mostly because of a file extension.
    pub(super) override_type: fn(&Label<'_>, Verdict, Prefix<'_>) -> Answer<Option<Presentation>>,
    /// How it splits `multipart/x-mixed-replace` into pages, if it does.
    pub(super) multipart: Option<&'static MultipartRules>,
    /// Whether it looks in the body for signs that script cannot run.
    pub(super) reads_body: bool,
}

/// What becomes of a body that is not in the coding that it is said to be in.
pub(super) enum Undecodable {
    Error,
    /// The page is empty.
    Empty,
    /// The bytes are sniffed as they are. A download goes ahead, but a page becomes an error.
    ErrorIfShown,
    /// The coding is ignored.
    Ignored,
}

impl NavigationRules {
    /// What opens the computed type.
    pub(super) fn present_verdict(&self, label: &Label<'_>, verdict: Verdict) -> Presentation {
        match verdict.computed() {
            Computed::Sniffed(essence) => Presentation::new(essence, (self.viewer)(essence.as_bytes())),
            Computed::Supplied | Computed::Undefined => self.present_type(label.mime_type()),
        }
    }

    /// What opens a type that is not sniffed.
    pub(super) fn present_type(&self, mime_type: Option<&MimeType<'_>>) -> Presentation {
        Presentation {
            essence: mime_type.map(|mime_type| mime_type.essence().into_owned().into()),
            viewer: mime_type.map_or(Viewer::Download, |mime_type| (self.viewer)(mime_type.raw_essence())),
        }
    }
}

/// Whether the response is a redirect with an empty `Location`.
pub(super) fn has_empty_location(head: &Head<'_>) -> bool {
    matches!((head.status, head.location.lines()), (301 | 302 | 303 | 307 | 308, [[]]))
}

pub(super) const MIXED_REPLACE: &str = "multipart/x-mixed-replace";

/// One browser's way to split a stream.
pub(super) struct MultipartRules {
    /// Whether this response is split at all.
    pub(super) splits: fn(&Label<'_>, &Presentation) -> bool,
    /// The bytes that come before each part of this body.
    pub(super) delimiter: fn(&Label<'_>, &[u8]) -> Option<Vec<u8>>,
    /// What opens a part, given the stream's label and the part's head and body.
    pub(super) present_part: fn(&Label<'_>, &Head<'_>, &[u8]) -> Presentation,
    /// What a stream without parts is.
    pub(super) if_empty: Viewer,
    /// Whether a `Content-Disposition` on the stream hides those of its parts.
    pub(super) parts_inherit_disposition: bool,
    /// Whether a part's policy can allow script from sources that the stream's does not.
    pub(super) merges_policies: bool,
}

/// The most codings that a caller is ever asked to undo.
pub(super) const MAX_CODINGS: usize = 16;
