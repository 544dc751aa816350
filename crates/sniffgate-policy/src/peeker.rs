//! Gathers the evidence for one response: from its body, and from a probe if that is not enough.

use http::{HeaderMap, Method, StatusCode};

use crate::{
    decide::{ProbeOutcome, ResponseInfo},
    evidence::{PrefixReader, SkipReason},
    request::RequestInfo,
    settings::Settings,
};

/// Looks at the start of one response's body, and says when it has seen enough.
///
/// [`Policy::peek_response`](crate::Policy::peek_response) makes one, and
/// [`Policy::decide`](crate::Policy::decide) reads it. The outcome is the same however the body is cut
/// into pieces.
#[derive(Debug)]
pub struct Peeker {
    response: ResponseInfo,
    body: PrefixReader,
    /// Reads the answer to a probe. From then on it gets all that is fed.
    probe_body: Option<PrefixReader>,
    has_probe_timed_out: bool,
}

impl Peeker {
    pub(crate) fn new(
        settings: &Settings,
        request: &RequestInfo,
        status: StatusCode,
        headers: &HeaderMap,
    ) -> Self {
        let response = ResponseInfo::read(settings, request, status, headers);
        let body = if response.wants_evidence() {
            PrefixReader::for_response(settings, &request.method, status, headers)
        } else {
            PrefixReader::ANSWERED
        };
        Self { response, body, probe_body: None, has_probe_timed_out: false }
    }

    /// Whether more of the body could change the decision.
    #[inline]
    pub fn wants_bytes(&self) -> bool {
        self.probe_body.as_ref().unwrap_or(&self.body).wants_bytes()
    }

    /// Shows it the next bytes of the body, still in their content coding.
    pub fn feed(&mut self, data: &[u8]) {
        match &mut self.probe_body {
            None => self.body.feed(data, |prefix| self.response.examine(prefix)),
            Some(probe_body) => probe_body.feed(data, |prefix| self.response.examine_for_guard(prefix)),
        }
    }

    /// Says that the body has ended, whole.
    pub fn end(&mut self) {
        match &mut self.probe_body {
            None => self.body.end(|prefix| self.response.examine(prefix)),
            Some(probe_body) => probe_body.end(|prefix| self.response.examine_for_guard(prefix)),
        }
    }

    /// Says that the body broke off.
    pub fn fail(&mut self) {
        self.probe_body.as_mut().unwrap_or(&mut self.body).stop(SkipReason::Error);
    }

    /// Says that the wait is over, whether it was for the body or for a probe.
    pub fn time_out(&mut self) {
        if self.body.wants_bytes() {
            self.body.stop(SkipReason::Timeout);
        } else if self.wants_bytes() || self.wants_probe() {
            self.has_probe_timed_out = true;
            self.fail();
        }
        self.probe_failed();
    }

    /// Whether the guard lacks something that the answer to
    /// [`Policy::probe_request`](crate::Policy::probe_request) would give. Ask once no bytes are wanted.
    pub fn wants_probe(&self) -> bool {
        !self.body.wants_bytes()
            && self.response.guard().is_some_and(|guard| guard.wants_probe(self.body.skip_reason()))
    }

    /// Says that the probe was sent and got no answer.
    pub fn probe_failed(&mut self) {
        if self.wants_probe() {
            self.record_probe(ProbeOutcome::Failed);
        }
    }

    pub(crate) fn probe_answered(&mut self, settings: &Settings, status: StatusCode, headers: &HeaderMap) {
        if !self.wants_probe()
            || !self.response.guard().is_some_and(|guard| guard.accepts_probe(status, headers))
        {
            return self.probe_failed();
        }
        self.record_probe(ProbeOutcome::Answered);
        self.response.complete_from_probe(settings, headers);
        if self.response.guard().is_some_and(|guard| guard.wants_evidence()) {
            self.probe_body = Some(PrefixReader::for_response(settings, &Method::GET, status, headers));
        }
    }

    pub(crate) fn response(&self) -> &ResponseInfo {
        &self.response
    }

    /// Why bytes that are still wanted were not seen. To decide while they are awaited is to time out.
    pub(crate) fn skip_reason(&self) -> Option<SkipReason> {
        if !self.response.wants_evidence() {
            None
        } else if self.has_probe_timed_out {
            Some(SkipReason::Timeout)
        } else {
            self.body.skip_reason().or(Some(SkipReason::Partial))
        }
    }

    fn record_probe(&mut self, outcome: ProbeOutcome) {
        if let Some(guard) = self.response.guard_mut() {
            guard.record_probe(outcome);
        }
    }
}
