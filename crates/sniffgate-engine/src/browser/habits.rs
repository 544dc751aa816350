//! What a profile does with a response besides sniffing it.

use alloc::{borrow::Cow, vec::Vec};
use core::ops::Range;

use super::{
    Coding,
    multipart::Dialect,
    syntax::{before, is_among},
    viewer::{self, Viewer},
};
use crate::{Answer, Computed, Head, Label, MimeType, Prefix, Profile, Verdict, http};

/// One profile's rules for all that [`Page`](super::Page) adds to sniffing.
pub(super) struct Habits {
    /// Whether the head alone ends the navigation, for a reason of this profile's own.
    pub(super) refuses: fn(&Head<'_>) -> bool,
    /// The statuses for which an error page takes the place of an empty body.
    pub(super) needs_body: Range<u16>,
    /// Whether a response is saved even though its status is no success.
    pub(super) saves_failures: bool,
    pub(super) is_attachment: fn(&Head<'_>) -> bool,
    /// The codings that it undoes, in the order in which the field lists them.
    pub(super) codings: fn(&Head<'_>) -> Vec<Coding>,
    pub(super) if_undecodable: fn(Coding) -> Undecodable,
    pub(super) viewer: fn(&[u8]) -> Viewer,
    /// What it makes of the response instead of the verdict, mostly because of a file extension.
    pub(super) overrule: fn(&Label<'_>, Verdict, Prefix<'_>) -> Answer<Option<Content>>,
    /// How it splits `multipart/x-mixed-replace` into pages, if it does.
    pub(super) multipart: Option<&'static Dialect>,
}

/// What becomes of a body that is not in the coding that it is said to be in.
pub(super) enum Undecodable {
    Error,
    /// The page is empty.
    Empty,
    /// The bytes are sniffed as they are. They may be saved, but an error is shown in their place.
    ErrorIfShown,
    /// The coding is ignored.
    Passed,
}

/// A type, and what opens it.
pub(super) struct Content {
    pub(super) essence: Option<Cow<'static, str>>,
    pub(super) viewer: Viewer,
}

impl Content {
    pub(super) const REFUSED: Self = Self { essence: None, viewer: Viewer::Refusal };

    pub(super) fn is_xml(&self) -> bool {
        self.essence.as_ref().is_some_and(|essence| MimeType::from_parts(essence.as_bytes(), b"").is_xml())
    }

    pub(super) fn new(essence: &'static str, viewer: Viewer) -> Self {
        Self { essence: Some(essence.into()), viewer }
    }
}

impl Habits {
    pub(super) fn of(profile: Profile) -> &'static Self {
        profile.browser().map_or(&EDITION, |browser| &browser.habits)
    }

    /// What opens the computed type.
    pub(super) fn content(&self, label: &Label<'_>, verdict: Verdict) -> Content {
        match verdict.computed() {
            Computed::Sniffed(essence) => Content::new(essence, (self.viewer)(essence.as_bytes())),
            Computed::Supplied | Computed::Undefined => self.labelled(label.mime_type()),
        }
    }

    /// What opens a type that is taken at its word.
    pub(super) fn labelled(&self, mime_type: Option<&MimeType<'_>>) -> Content {
        Content {
            essence: mime_type.map(|mime_type| mime_type.essence().into_owned().into()),
            viewer: mime_type.map_or(Viewer::Download, |mime_type| (self.viewer)(mime_type.raw_essence())),
        }
    }
}

/// Whether the response is a redirect with an empty `Location`.
pub(super) fn redirects_nowhere(head: &Head<'_>) -> bool {
    matches!((head.status, head.location.lines()), (301 | 302 | 303 | 307 | 308, [[]]))
}

/// The editions say nothing of all this, so they get the plainest reading of HTTP.
pub(super) const EDITION: Habits = Habits {
    refuses: |_| false,
    needs_body: 0..0,
    saves_failures: true,
    is_attachment: |head| {
        is_among(http::trim(before(head.content_disposition.combined(), b";")), &["attachment"])
    },
    codings: |head| {
        let names = http::values(head.content_encoding.combined()).map(http::trim);
        let codings =
            names.filter(|name| !is_among(name, &["", "identity", "aws-chunked"])).map(Coding::named);
        codings.collect::<Option<_>>().unwrap_or_default()
    },
    if_undecodable: |_| Undecodable::Error,
    viewer: |essence| {
        let mime_type = MimeType::from_parts(essence, b"");
        if mime_type.is_html() || mime_type.is_xml() {
            return Viewer::Markup;
        }
        let essence = essence.to_ascii_lowercase();
        let browsers = [&viewer::CHROMIUM, &viewer::FIREFOX, &viewer::WEBKIT];
        let is_shown = browsers.iter().any(|viewers| viewers.of(&essence) >= Viewer::Passive);
        if is_shown { Viewer::Passive } else { Viewer::Download }
    },
    overrule: |_, _, _| Ok(None),
    multipart: None,
};
