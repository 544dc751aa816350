//! The check on one request: what its head allows, and then its body, piece by piece.

use std::sync::Arc;

use super::{
    head::Head,
    judge::FoundFile,
    protocol,
    reader::Reader,
    refusal::{Refusal, RefusalReason, Wording},
    rules::{Protocol, Rules},
};

/// Reads one request's body, and says how much of it may be passed on. It keeps no more than it must parse.
///
/// [`UploadPolicy::check`](crate::UploadPolicy::check) makes one. [`feed`](Self::feed) it each piece of the
/// body, and pass on only the [`cleared`](Self::cleared) bytes: then a refused upload never arrives whole, and
/// no byte of a file arrives before the verdict on its type. Under 400 KiB are ever waiting to be cleared.
#[derive(Debug)]
pub struct UploadCheck {
    rules: Arc<Rules>,
    state: State,
    wording: Wording,
    length: Option<u64>,
    fed: u64,
    found: Vec<FoundFile>,
}

#[derive(Debug)]
enum State {
    Reading(Box<dyn Reader>),
    Accepted,
    Refused(Refusal),
}

impl UploadCheck {
    /// Refuses what the head shows to be wrong. Gives `None` if there is no body to check.
    pub(super) fn start(rules: &Arc<Rules>, head: Head<'_>) -> Result<Option<Self>, Refusal> {
        let Some(reading) = protocol::read(rules, head).transpose() else { return Ok(None) };
        let wording = match rules.protocol() {
            Protocol::S3 => Wording::S3,
            _ if head.asks_for_json() => Wording::Problem,
            _ => Wording::Text,
        };
        let mut check = Self {
            rules: Arc::clone(rules),
            state: State::Accepted,
            wording,
            length: head.length,
            fed: 0,
            found: Vec::new(),
        };
        let opened = reading.map(|reader| check.state = State::Reading(reader));
        check.settle(opened)?;
        if head.is_bodiless() {
            check.end()?;
        }
        Ok(Some(check))
    }

    /// Whether the request should wait for more of its body before its head is passed on.
    ///
    /// If this is false from the start, leave it to the origin to ask for the body.
    pub fn wants_bytes(&self) -> bool {
        self.rules.checks_types() && self.held_from() == Some(0)
    }

    /// Takes the next bytes of the body, as they came. With the last byte of a known length, the body has ended.
    ///
    /// # Errors
    ///
    /// If the upload is refused, now or earlier. The verdict does not depend on how the body is cut.
    pub fn feed(&mut self, data: &[u8]) -> Result<(), Refusal> {
        self.fed += data.len() as u64;
        let outcome = match &mut self.state {
            State::Refused(refusal) => Err(refusal.clone()),
            _ if data.is_empty() => Ok(()),
            State::Reading(reader) => reader.feed(&self.rules, data, &mut self.found),
            State::Accepted => Err(Refusal::malformed("upload", "it is longer than it said")),
        };
        self.settle(outcome)?;
        if self.length == Some(self.fed) { self.end() } else { Ok(()) }
    }

    /// Says that the body has ended, whole. If the upload is not refused, all of it is cleared.
    ///
    /// # Errors
    ///
    /// If the upload is refused, now or earlier.
    pub fn end(&mut self) -> Result<(), Refusal> {
        let outcome = match std::mem::replace(&mut self.state, State::Accepted) {
            State::Refused(refusal) => Err(refusal),
            State::Reading(mut reader) => reader.end(&self.rules, &mut self.found),
            State::Accepted => Ok(()),
        };
        self.settle(outcome)
    }

    /// How many bytes, from the start of the body, may be passed on. After a refusal it is 0.
    pub fn cleared(&self) -> u64 {
        match self.state {
            State::Refused(_) if !self.rules.dry_run => 0,
            _ => self.held_from().unwrap_or(self.fed),
        }
    }

    /// The files that have passed so far, in their order.
    pub fn found(&self) -> &[FoundFile] {
        &self.found
    }

    /// In a [dry run](crate::UploadPolicy::dry_run), the refusal that was not made. Nothing after it is read.
    pub fn would_refuse(&self) -> Option<&Refusal> {
        match &self.state {
            State::Refused(refusal) if self.rules.dry_run => Some(refusal),
            _ => None,
        }
    }

    /// The refusal of a body that stalled while the check [wanted bytes](Self::wants_bytes).
    pub fn stalled(&self) -> Refusal {
        Refusal::new(RefusalReason::Timeout, "The request's body stalled.").worded(self.wording)
    }

    /// The refusal of a body that broke off while the check [wanted bytes](Self::wants_bytes).
    pub fn broke_off(&self) -> Refusal {
        Refusal::new(RefusalReason::Broken, "The request's body broke off.").worded(self.wording)
    }

    fn held_from(&self) -> Option<u64> {
        match &self.state {
            State::Reading(reader) if !self.rules.dry_run => reader.held_from(),
            _ => None,
        }
    }

    /// Remembers a refusal, and passes it on unless this is a dry run.
    fn settle(&mut self, outcome: Result<(), Refusal>) -> Result<(), Refusal> {
        let Err(refusal) = outcome.map_err(|refusal| refusal.worded(self.wording)) else { return Ok(()) };
        self.state = State::Refused(refusal.clone());
        if self.rules.dry_run { Ok(()) } else { Err(refusal) }
    }
}
