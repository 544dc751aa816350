//! The outcome for one response: what was found, and the edits to its head.

use std::time::Duration;

use http::HeaderMap;
use sniffgate_engine::{Answer, Computed, Prefix, Profile, Rule, format::Format};

use super::{
    content_type::essence_value,
    guard::{Action, Caching, GuardDecision, Witness},
    mislabelled,
    rewrite::Rewrite,
};
use crate::{
    evidence::Skipped,
    header::{Edit, Editor, SNIFF_STATUS, SNIFFED_TYPE, sniff_status::SniffStatus},
    settings::{Mode, Settings},
    types::Essence,
};

/// What was found out about one response, and what is done to its head. Types are given as essences.
///
/// A layer leaves it in the response's extensions:
///
/// ```
/// use sniffgate_policy::{Action, Decision};
///
/// fn was_defused<B>(response: &http::Response<B>) -> bool {
///     response.extensions().get::<Decision>().is_some_and(|decision| decision.action() == Action::Download)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Decision {
    pub(super) profile: Profile,
    pub(super) rule: Rule,
    pub(super) supplied: Option<Essence>,
    pub(super) computed: Computed,
    /// What `observe` or `rewrite` found. The guard keeps its own.
    pub(super) format: Option<Format>,
    pub(super) skipped: Option<Skipped>,
    pub(super) changes: Changes,
    pub(super) annotate: bool,
    pub(super) waited: Duration,
}

/// What each mode changes, beside the annotations.
#[derive(Clone, Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "the large one is the usual one, and a box would cost it an allocation"
)]
pub(super) enum Changes {
    Observe,
    Rewrite(Rewrite),
    Guard(GuardDecision),
}

impl Decision {
    /// Edits the headers that this decision was made on.
    pub fn apply(&self, headers: &mut HeaderMap) {
        // The map grows at most once, and not at all if it has room.
        let _ = headers.try_reserve(self.new_fields());
        self.edit(headers);
    }

    /// What [`apply`](Self::apply) does, in order, for a host that keeps the headers itself.
    pub fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.edit(&mut edits);
        edits
    }

    /// The mode of the policy that decided.
    pub fn mode(&self) -> Mode {
        match self.changes {
            Changes::Observe => Mode::Observe,
            Changes::Rewrite(_) => Mode::Rewrite,
            Changes::Guard(_) => Mode::Guard,
        }
    }

    /// The profile that computed [`sniffed_type`](Self::sniffed_type).
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// The profile's rule that decided, or that was left waiting for [skipped](Self::skipped) bytes.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// The origin's label, if the profile could read one.
    pub fn supplied_type(&self) -> Option<&str> {
        self.supplied.as_deref()
    }

    /// What the profile computes for the origin's response, if that can be known.
    pub fn sniffed_type(&self) -> Option<&str> {
        match self.computed {
            Computed::Sniffed(essence) => Some(essence),
            Computed::Supplied => self.supplied_type(),
            Computed::Undefined => None,
        }
    }

    /// The type that the client gets, if it gets one.
    pub fn served_type(&self) -> Option<&str> {
        match &self.changes {
            Changes::Observe | Changes::Rewrite(Rewrite::Leave) => self.supplied_type(),
            Changes::Rewrite(Rewrite::DropLabel) => None,
            Changes::Rewrite(Rewrite::Confirm(sent) | Rewrite::Replace(sent)) => Some(&sent.essence),
            Changes::Guard(guard) => guard.served_type(),
        }
    }

    /// The format that was found in the bytes: by the guard, or [on request](crate::PolicyBuilder::find_format).
    pub fn format(&self) -> Option<&'static str> {
        self.guard().map_or(self.format, |guard| guard.format).map(Format::essence)
    }

    /// What the guard took the served type from. `None` if it chose no type, and in the other modes.
    pub fn witness(&self) -> Option<Witness> {
        Some(self.guard()?.reason?.witness())
    }

    /// The guard's rule that chose the served type, as a clause for people to read. Its wording may change.
    pub fn reason(&self) -> Option<&'static str> {
        Some(self.guard()?.reason?.describe())
    }

    /// Why bytes that were wanted were not seen.
    pub fn skipped(&self) -> Option<Skipped> {
        self.skipped
    }

    /// The strongest thing that is done to the response.
    pub fn action(&self) -> Action {
        match &self.changes {
            Changes::Guard(guard) => guard.action,
            Changes::Rewrite(Rewrite::Replace(_)) => Action::Relabel,
            Changes::Observe | Changes::Rewrite(_) => Action::None,
        }
    }

    /// Whether the guard sends an attachment, by its own choice or the origin's. False in the other modes.
    pub fn is_attachment(&self) -> bool {
        self.guard().is_some_and(|guard| guard.headers.is_attachment)
    }

    /// Whether the guard forbids caching: it lacked evidence, or the answer is for this request alone. Nothing
    /// after it may change a caching field.
    pub fn is_no_store(&self) -> bool {
        self.guard().is_some_and(|guard| guard.headers.caching != Caching::AsTheOriginSays)
    }

    /// Whether the guard found that a server in front is to send the file, as `X-Accel-Redirect` asks. That server
    /// drops the sandbox, so the type and the disposition were chosen to be safe alone.
    pub fn is_delegated(&self) -> bool {
        self.guard().is_some_and(|guard| guard.is_delegated)
    }

    /// Whether the label says nothing about the file: it is absent, unparsable or somebody's default.
    pub fn has_vague_label(&self) -> bool {
        mislabelled::supplied_type(self.supplied_type()).class.is_vague()
    }

    /// What the file really is, if the label contradicts or hides that. It is for the guard's decisions, and
    /// `prefix` is that of the response's [`Evidence`](crate::Evidence).
    ///
    /// A misspelt label is not wrong, and neither is a vague one on a file that is saved under any label,
    /// unless that is a program with a name such as `photo.jpg`.
    pub fn mislabelled_as(&self, prefix: Prefix<'_>) -> Answer<Option<&'static str>> {
        match self.guard() {
            Some(guard) => mislabelled::true_type(self.supplied_type(), guard, prefix),
            None => Ok(None),
        }
    }

    /// Whether `headers` have the type, the `nosniff` and the security policy that this decision of the
    /// guard sends. A response that has them before it is edited has been through a guard already.
    pub fn is_applied_to(&self, headers: &HeaderMap) -> bool {
        self.guard().is_some_and(|guard| guard.headers.are_in(headers))
    }

    /// How long the head was held back. Zero if all that was needed came with it.
    pub fn waited(&self) -> Duration {
        self.waited
    }

    /// Records how long the head was held back. The policy has no clock, so its caller measures that.
    #[must_use]
    pub fn with_waited(self, waited: Duration) -> Self {
        Self { waited, ..self }
    }

    /// Whether a policy with these `settings`, further from the origin, has nothing to add to this decision.
    pub(crate) fn satisfies(&self, settings: &Settings, headers: &HeaderMap) -> bool {
        self.guard().is_some_and(|guard| settings.mode != Mode::Guard || guard.satisfies(settings, headers))
    }

    fn guard(&self) -> Option<&GuardDecision> {
        if let Changes::Guard(guard) = &self.changes { Some(guard) } else { None }
    }

    fn edit(&self, head: &mut impl Editor) {
        match &self.changes {
            Changes::Observe => {}
            Changes::Rewrite(rewrite) => rewrite.edit(head),
            Changes::Guard(guard) => guard.headers.edit(head),
        }
        // The origin's own fields of these names never get through.
        let sniffed = match self.computed {
            Computed::Sniffed(essence) if self.annotate => Some(essence_value(&essence.into())),
            Computed::Supplied if self.annotate => self.supplied.as_ref().map(essence_value),
            _ => None,
        };
        head.set_or_unset(SNIFFED_TYPE, sniffed);
        head.set_or_unset(SNIFF_STATUS, self.annotate.then(|| self.status().serialize()));
    }

    /// How many fields are added, if the origin sent none of them but a label.
    fn new_fields(&self) -> usize {
        let label = usize::from(self.supplied.is_none() && self.served_type().is_some());
        2 * usize::from(self.annotate)
            + match &self.changes {
                Changes::Observe => 0,
                Changes::Rewrite(_) => label + 1,
                Changes::Guard(guard) => label + guard.headers.fields_beside_the_type(),
            }
    }

    fn status(&self) -> SniffStatus<'_> {
        SniffStatus {
            profile: self.profile.name(),
            rule: self.rule.name(),
            supplied: self.supplied_type(),
            skipped: self.skipped.map(Skipped::name),
            format: self.format(),
            action: self.action().name(),
            witness: self.witness().map(Witness::name),
        }
    }
}
