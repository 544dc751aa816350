//! A response, opened as a page.

use alloc::{borrow::Cow, vec::Vec};

use super::{
    Coding,
    habits::{Habits, Undecodable},
    multipart,
    policy::Policies,
    syntax::has_prefix,
    viewer::Viewer,
};
use crate::{Answer, Head, Label, Prefix, Profile, Sniffer, Window, names::named_enum};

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

/// The most codings that a caller is ever asked to undo.
const MAX_CODINGS: usize = 16;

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
        let habits = Habits::of(profile);
        if has_no_page(head) || (habits.refuses)(head) {
            return Ok(Self::ERROR);
        }
        let has_body = head.status != 304;
        let body = if has_body { body.within(Window::MAX) } else { Prefix::complete(b"") };
        if body.bytes().is_empty() && habits.needs_body.contains(&head.status) {
            return body.at_end(Self::ERROR);
        }

        let label = Label::read(profile, head);
        let sniffer = Sniffer::new(&label).with_window(window);
        let verdict = sniffer.sniff(body)?;
        let mut content = match (habits.by_extension)(&label, verdict, body)? {
            Some(content) => content,
            None => habits.content(&label, verdict),
        };
        let mut is_attachment = (habits.is_attachment)(head);
        let mut runs_script = content.viewer == Viewer::Markup;

        let dialect = habits.multipart.filter(|dialect| (dialect.splits)(&label, &content));
        if let Some(dialect) = dialect {
            multipart::Stream { content, is_attachment, runs_script } = dialect.open(habits, &label, body)?;
        }
        if (habits.codings)(head).len() > MAX_CODINGS {
            // Nobody has seen the real bytes, so whatever they could make of the page must be assumed.
            runs_script |= dialect.is_some() || sniffer.sniff(Prefix::partial(b"")).is_err();
            content.viewer = content.viewer.max(if runs_script { Viewer::Passive } else { Viewer::Refusal });
        }
        if dialect.is_none() && Policies::of(head).forbid_script() {
            runs_script = false;
        }

        let may_save = habits.saves_failures || (200..300).contains(&head.status);
        Ok(match content.viewer {
            Viewer::Passive | Viewer::Markup if !is_attachment => Self {
                outcome: Outcome::Shown,
                essence: content.essence,
                runs_script: runs_script && has_body,
            },
            Viewer::Refusal if !is_attachment || content.essence.is_none() => Self::ERROR,
            _ if may_save => Self { outcome: Outcome::Saved, essence: content.essence, runs_script: false },
            _ => Self::ERROR,
        })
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
        let listed = (Habits::of(profile).codings)(head);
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
        let without_script = |body| Ok(Self { runs_script: false, ..Self::open(profile, head, body)? });
        match (Habits::of(profile).if_undecodable)(coding) {
            Undecodable::Error => Ok(Self::ERROR),
            Undecodable::Empty => without_script(Prefix::complete(b"")),
            Undecodable::SniffedOnly => without_script(input),
            Undecodable::Passed => Self::open(profile, head, input),
        }
    }

    /// Whether the response is shown, saved or neither.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The type under which it is shown or saved, in lower case. Browsers take malformed types too, so this
    /// may hold any Latin-1 character, controls included.
    pub fn essence(&self) -> Option<&str> {
        self.essence.as_deref()
    }

    /// Whether script in the body would run. The body is not searched for any, and doubt counts as yes.
    ///
    /// A `Content-Security-Policy` counts if it forbids all script: by a `sandbox` without `allow-scripts`,
    /// or by allowing no source at all.
    pub fn runs_script(&self) -> bool {
        self.runs_script
    }
}

/// Whether the status says that there is nothing to open here. A `Location` that is not plainly a web
/// address may leave the body on show.
fn has_no_page(head: &Head<'_>) -> bool {
    let is_address = |line: &[u8]| ["/", "http://", "https://"].iter().any(|start| has_prefix(line, start));
    match (head.status, head.location.lines()) {
        (204 | 205, _) => true,
        (301 | 302 | 303 | 307 | 308, [line]) => is_address(line),
        _ => false,
    }
}
