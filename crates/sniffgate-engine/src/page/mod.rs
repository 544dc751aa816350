//! What a browser does with a response that is opened as a page: shows it, saves it, runs its script.
//!
//! The browsers' rules here are checked against the recordings in `tools/browsers`.

mod chromium;
mod csp;
mod document;
mod editions;
mod firefox;
mod presentation;
mod rules;
mod system_types;
mod viewer;
mod webkit;

use alloc::{borrow::Cow, vec::Vec};

use self::{
    document::Document,
    rules::{MAX_CODINGS, NavigationRules, Undecodable},
    viewer::Viewer,
};
use crate::{
    bytes::{Answer, Prefix, Window, slices::has_prefix},
    http::{Coding, Head},
    names::named_enum,
    profile::{Label, Profile},
};

/// What comes of opening a response as a top-level page: its type, whether it is shown, and whether script runs.
///
/// A browser's profile takes in the status, `Content-Disposition`, the content codings, the parts of a
/// `multipart/x-mixed-replace` and the file extension, each as that browser does. Under an edition, a page
/// is shown unless it is an attachment or no browser shows its type, and HTML and XML run script.
///
/// ```
/// use sniffgate_engine::{Head, Outcome, Page, Prefix, Profile};
///
/// let body = Prefix::complete(b"<blockquote><script>alert(1)</script>");
/// let open = |profile| Page::open(profile, &Head::new(), body);
///
/// assert_eq!(open(Profile::Firefox)?.essence(), Some("text/plain"));
/// assert_eq!(open(Profile::Chromium)?.essence(), Some("text/html"));
/// assert_eq!(open(Profile::Chromium)?.outcome(), Outcome::Shown);
/// assert!(open(Profile::Chromium)?.runs_script());
/// # Ok::<(), sniffgate_engine::NeedMore>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    outcome: Outcome,
    essence: Option<Cow<'static, str>>,
    runs_script: bool,
}

named_enum! {
    /// What the user gets from a [`Page`].
    pub enum Outcome {
        /// The response is shown in the tab.
        Shown = "shown",
        /// The response is saved as a file.
        Saved = "saved",
        /// Neither: the browser shows an error, follows a redirect, or stays where it was.
        Error = "error",
    }
}

impl Page {
    const ERROR: Self = Self { outcome: Outcome::Error, essence: None, runs_script: false };

    /// Opens a response whose `body` has had its [`codings`](Self::codings) undone.
    ///
    /// A complete body always has an answer, and so have the first 8192 bytes of any other.
    pub fn open(profile: Profile, head: &Head<'_>, body: Prefix<'_>) -> Answer<Self> {
        Self::open_within(profile, head, body, profile.window())
    }

    /// As [`open`](Self::open), sniffing `window` bytes instead of the profile's own number.
    pub fn open_within(profile: Profile, head: &Head<'_>, body: Prefix<'_>, window: Window) -> Answer<Self> {
        let rules = rules_of(profile);
        if has_no_page(head) || (rules.is_network_error)(head) {
            return Ok(Self::ERROR);
        }
        let has_body = head.status != 304;
        let body = if has_body { body.within(Window::MAX) } else { Prefix::complete(b"") };
        if body.bytes().is_empty() && rules.error_page_statuses.contains(&head.status) {
            return body.at_end(Self::ERROR);
        }

        let Document { presentation, is_attachment, runs_script } =
            Document::open(rules, &Label::read(profile, head), body, window)?;
        let may_save = rules.saves_failures || (200..300).contains(&head.status);
        let outcome = match presentation.viewer {
            Viewer::Passive | Viewer::Markup if !is_attachment => Outcome::Shown,
            Viewer::Error if !is_attachment || presentation.essence.is_none() => return Ok(Self::ERROR),
            _ if may_save => Outcome::Saved,
            _ => return Ok(Self::ERROR),
        };
        let runs_script = runs_script && has_body && outcome == Outcome::Shown;
        Ok(Self { outcome, essence: presentation.essence, runs_script })
    }

    /// The content codings that `profile` undoes for this head, in the order in which to undo them: at most 16.
    ///
    /// Give [`open`](Self::open) whatever comes of that, as a complete body if a decoder fails part of the
    /// way. If one fails before it yields a byte, ask [`undecodable`](Self::undecodable) instead.
    ///
    /// ```
    /// use sniffgate_engine::{Coding, Head, Page, Profile};
    ///
    /// let mut head = Head::new();
    /// head.push("Content-Encoding", b"gzip, unheard-of, br");
    ///
    /// assert_eq!(Page::codings(Profile::Firefox, &head), [Coding::Brotli, Coding::Gzip]);
    /// assert_eq!(Page::codings(Profile::Chromium, &head), []);
    /// ```
    pub fn codings(profile: Profile, head: &Head<'_>) -> Vec<Coding> {
        let listed = (rules_of(profile).codings)(head);
        if listed.len() > MAX_CODINGS { Vec::new() } else { listed.into_iter().rev().collect() }
    }

    /// Opens a response for which the decoder of `coding` rejected its `input` before it yielded a byte.
    ///
    /// ```
    /// use sniffgate_engine::{Coding, Head, Page, Prefix, Profile};
    ///
    /// let mut head = Head::new();
    /// head.push("Content-Encoding", b"gzip");
    /// let open = |profile| Page::undecodable(profile, &head, Coding::Gzip, Prefix::complete(b"<p>No gzip"));
    ///
    /// assert!(open(Profile::Webkit)?.runs_script());
    /// assert!(!open(Profile::Chromium)?.runs_script());
    /// # Ok::<(), sniffgate_engine::NeedMore>(())
    /// ```
    pub fn undecodable(profile: Profile, head: &Head<'_>, coding: Coding, input: Prefix<'_>) -> Answer<Self> {
        let open = |body| Self::open(profile, head, body);
        match (rules_of(profile).if_undecodable)(coding) {
            Undecodable::Error => Ok(Self::ERROR),
            Undecodable::Empty => Ok(Self { runs_script: false, ..open(Prefix::complete(b""))? }),
            Undecodable::ErrorIfShown => open(input).map(|page| match page.outcome {
                Outcome::Shown => Self { essence: page.essence, ..Self::ERROR },
                _ => page,
            }),
            Undecodable::Ignored => open(input),
        }
    }

    /// Whether the response is shown, saved or neither.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The type that the browser settled on, if it got that far, in lower case. Browsers take malformed types
    /// too, so this may hold any Latin-1 character, controls included.
    pub fn essence(&self) -> Option<&str> {
        self.essence.as_deref()
    }

    /// Whether script in the body would run. It does not say that the body has any, and doubt counts as yes.
    ///
    /// A `Content-Security-Policy` counts if it forbids all script: by a `sandbox` without `allow-scripts`,
    /// or by allowing no source at all. A browser's profile also knows that script cannot run in XML that has
    /// text before its root, a misplaced declaration or no namespace at all, and where it is all inline and a
    /// policy forbids that.
    pub fn runs_script(&self) -> bool {
        self.runs_script
    }
}

fn rules_of(profile: Profile) -> &'static NavigationRules {
    match profile {
        Profile::Chromium => &chromium::RULES,
        Profile::Firefox => &firefox::RULES,
        Profile::Webkit => &webkit::RULES,
        _ => &editions::RULES,
    }
}

/// Whether the status says that there is nothing to open here. A redirect counts only if its `Location` is
/// clearly a web address: otherwise a browser may show the body.
fn has_no_page(head: &Head<'_>) -> bool {
    let is_address = |line: &[u8]| {
        let is_relative = line.first().is_some_and(u8::is_ascii_graphic) && !line.contains(&b':');
        is_relative || ["/", "http://", "https://"].iter().any(|start| has_prefix(line, start))
    };
    match (head.status, head.location.lines()) {
        (204 | 205, _) => true,
        (301 | 302 | 303 | 307 | 308, [line]) => is_address(line),
        _ => false,
    }
}
