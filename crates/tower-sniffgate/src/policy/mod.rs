//! From settings, a head and evidence to a decision. Nothing here knows of futures or I/O.

mod annotate;
mod decision;
mod edit;
mod guard;
mod kind;
mod passive;
mod reading;
mod settings;

use std::time::Duration;

use http::{HeaderMap, Method, Request, StatusCode, header};
use sniffgate_engine::{Computed, Profile, Window};

pub(crate) use self::reading::Reading;
pub use self::{
    decision::{Action, Decision},
    passive::InvalidPassiveType,
    settings::{Active, Mode},
};
use self::{
    edit::{Edit, Served},
    passive::PassiveList,
    reading::Basis,
};
use crate::Peeker;

/// The layer's decision as plain function calls. [`SniffLayer::policy`](crate::SniffLayer::policy) gives one.
///
/// ```
/// use http::{HeaderMap, Method, StatusCode};
/// use tower_sniffgate::SniffLayer;
///
/// let layer = SniffLayer::guard();
/// let mut headers = HeaderMap::new();
///
/// let mut peeker = layer.policy().peek(&Method::GET, StatusCode::OK, &headers);
/// peeker.feed(b"<html><script>alert(1)</script>");
/// peeker.end();
/// let decision = layer.policy().decide(&peeker);
/// decision.apply(&mut headers);
///
/// assert_eq!(decision.sniffed_type(), Some("text/html"));
/// assert_eq!(headers["content-type"], "application/octet-stream");
/// assert_eq!(headers["content-disposition"], "attachment");
/// ```
#[derive(Clone, Debug)]
pub struct Policy {
    pub(crate) mode: Mode,
    pub(crate) profile: Profile,
    pub(crate) window: Window,
    pub(crate) wait: Duration,
    pub(crate) decoder_memory: usize,
    pub(crate) annotate: bool,
    pub(crate) active: Active,
    pub(crate) revalidate: bool,
    pub(crate) passive: PassiveList,
}

impl Policy {
    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            mode,
            profile: Profile::default(),
            window: Window::CLASSIC,
            wait: Duration::from_secs(1),
            decoder_memory: 64 << 20,
            annotate: true,
            active: Active::default(),
            revalidate: true,
            passive: PassiveList::default(),
        }
    }

    /// Reads the head of a response to a `method` request. Feed the body to the peeker while it
    /// [wants bytes](Peeker::wants_bytes), then [decide](Self::decide).
    pub fn peek(&self, method: &Method, status: StatusCode, headers: &HeaderMap) -> Peeker {
        let (reading, evidence) = Reading::new(self, method, status, headers);
        Peeker::new(self, reading, evidence, headers)
    }

    /// Decides on what `peeker`, made by this policy, has seen. If it still wants bytes, they timed out.
    pub fn decide(&self, peeker: &Peeker) -> Decision {
        let Peeker { reading, evidence, .. } = peeker;
        let verdict = evidence.verdict.found();
        let mut decision = Decision {
            profile: self.profile,
            rule: reading.rule,
            supplied: reading.supplied.clone(),
            computed: verdict.map_or(Computed::Undefined, |verdict| verdict.computed()),
            skipped: peeker.gap().map(Into::into),
            format: None,
            action: Action::None,
            edit: Edit::None,
            annotate: self.annotate && !reading.is_not_modified(),
            waited: Duration::ZERO,
        };
        match &reading.basis {
            Basis::Observe => {}
            Basis::Rewrite(label) => rewrite(&mut decision, reading, label.as_ref()),
            Basis::Guard(claim) => guard::decide(&mut decision, self, claim, peeker),
        }
        decision
    }

    /// The one change that is ever made to a request.
    pub(crate) fn prepare<B>(&self, request: &mut Request<B>) {
        if !self.revalidate
            && self.mode == Mode::Guard
            && matches!(*request.method(), Method::GET | Method::HEAD)
        {
            request.headers_mut().remove(header::IF_NONE_MATCH);
            request.headers_mut().remove(header::IF_MODIFIED_SINCE);
        }
    }
}

/// Pins the computed type. `label` is the supplied type with its parameters.
fn rewrite(decision: &mut Decision, reading: &Reading, label: Option<&Served>) {
    decision.edit = match (decision.computed, label) {
        // A shared cache would merge this label over the one that the bytes corrected.
        (Computed::Undefined, _) if reading.is_not_modified() => Edit::DropLabel,
        (Computed::Sniffed(essence), _) if decision.supplied_type() != Some(essence) => {
            decision.action = Action::Relabel;
            Edit::Pin(Served::new(essence.into(), None))
        }
        (Computed::Sniffed(_) | Computed::Supplied, Some(label)) => Edit::Pin(label.clone()),
        _ => Edit::None,
    };
}
