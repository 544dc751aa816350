//! The state machine that guards one response. Every host drives it, and none has a step of its own.
//!
//! ```text
//!  begin
//!    |                  a 1xx head
//!  Forward <----------------------------> Pass
//!    | the final head
//!    +----------------------------------> Refuse, if a browser asks for XSLT
//!    v        the file's start is missing,           about the same file,
//!  Read ------------------------------------> Probe ----------------------> ReadProbe
//!    |          and a probe was prepared        |     and bytes are wanted      |
//!    | enough bytes, their end, an error,       | any other answer, none,       | as for Read
//!    | or the time is up                        | or the time is up             |
//!    v                                          |                               |
//!  Send <---------------------------------------+-------------------------------+
//! ```
//!
//! A step that has nothing to wait for is passed through at once, so most heads lead straight to `Send`. The
//! machine has no clock and does no I/O: that is why the same code runs under Tokio, Envoy and JavaScript, and
//! why its tests need none of them. What to send is in [`decide`]; this file knows only what to wait for.

use http::{HeaderMap, Method, Request, Response, StatusCode};

use crate::{
    decide::{self, Decision, ProbeOutcome, ResponseInfo},
    evidence::{PrefixReader, SkipReason},
    header::{Decoding, Edit, ResponseFields},
    policy::Policy,
    request::{self, RequestInfo},
};

/// One request and its response, on their way through a [`Policy`].
///
/// Do what [`step`](Self::step) says, report what came of it, and ask again. An event that does not belong to
/// the step is ignored, and the outcome is the same however a body is cut into pieces.
///
/// ```
/// use http::{HeaderMap, Request, StatusCode};
/// use sniffgate_policy::{Exchange, Mode, Policy, Step};
///
/// let mut request = Request::get("/avatar").body(())?;
/// let (mut exchange, _) = Exchange::begin(&Policy::new(Mode::Guard), &mut request);
///
/// let mut headers = HeaderMap::new();
/// exchange.response(StatusCode::OK, &headers);
/// assert_eq!(exchange.step(), Step::Read);
/// exchange.feed(b"<html><script>alert(1)</script>");
/// assert_eq!(exchange.step(), Step::Send);
///
/// exchange.decide().apply(&mut headers);
/// assert_eq!(headers["content-disposition"], "attachment");
/// # Ok::<(), http::Error>(())
/// ```
#[derive(Debug)]
pub struct Exchange {
    policy: Policy,
    request: RequestInfo,
    /// Whether the host has a probe to send.
    can_probe: bool,
    /// Whether the file is in a coding that a probe's answer could be read through.
    is_readable: bool,
    decoding: Decoding,
    /// Whether the response's body has come with its coding undone.
    is_decoded: bool,
    state: State,
    /// From the final head on. It is boxed because a host moves the exchange several times before that.
    response: Option<Box<ResponseInfo>>,
    /// Why the response's own body left a question open, or that the time ran out during the probe.
    missing: Option<SkipReason>,
}

/// What a host does next for an [`Exchange`].
///
/// `Read`, `Probe` and `ReadProbe` share one limit, [`Policy::wait`]. When it has passed, call
/// [`time_out`](Exchange::time_out).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Send the request to the origin, and report the head of its [`response`](Exchange::response).
    Forward,
    /// Send this 1xx head on untouched. If another head follows, report that too.
    Pass,
    /// Hold the head and the body back, and [`feed`](Exchange::feed) the body until it [ends](Exchange::end) or
    /// [fails](Exchange::fail).
    Read,
    /// Send the [probe](Exchange::prepare_probe), and report that it was [answered](Exchange::probe_answered) or
    /// has [failed](Exchange::probe_failed).
    Probe,
    /// As `Read`, with the body of the probe's answer, which nobody else gets.
    ReadProbe,
    /// Apply the [decision](Exchange::decide) to the head, and send it with all that was held.
    Send,
    /// Drop the response, and send the [refusal](Exchange::refusal) in its place.
    Refuse,
}

/// The [`Step`], with what it needs.
#[derive(Debug)]
enum State {
    Forward,
    Pass,
    Read(PrefixReader),
    Probe,
    ReadProbe(PrefixReader),
    Send,
    Refuse,
}

/// The request.
impl Exchange {
    /// Edits `request` for the origin. The edits are also returned, for a host that keeps the real head itself.
    pub fn begin<B>(policy: &Policy, request: &mut Request<B>) -> (Self, Vec<Edit>) {
        let (request, edits) = request::prepare(&policy.settings, request);
        (Self::new(policy, request), edits)
    }

    fn new(policy: &Policy, request: RequestInfo) -> Self {
        Self {
            policy: policy.clone(),
            request,
            can_probe: false,
            is_readable: false,
            decoding: Decoding::Never,
            is_decoded: false,
            state: State::Forward,
            response: None,
            missing: None,
        }
    }

    /// Joins an exchange at its response's head, whatever the status. Whether to probe is then up to the caller.
    pub(crate) fn join(
        policy: &Policy,
        request: RequestInfo,
        status: StatusCode,
        headers: &HeaderMap,
    ) -> Self {
        let mut exchange = Self { can_probe: true, ..Self::new(policy, request) };
        exchange.read_head(status, headers);
        exchange
    }

    /// The request to keep for [`Step::Probe`]: a GET for the window alone, with the client's own credentials.
    ///
    /// Call it with the edited request, if you can send a second one. Unless it gives one, that step never comes.
    pub fn prepare_probe<B>(&mut self, request: &Request<B>) -> Option<Request<()>> {
        let probe = request::probe(&self.policy.settings, request);
        self.can_probe = probe.is_some();
        probe
    }

    /// Says that the bodies of the heads that are reported next may come decoded. To be wrong about that is to
    /// have wrong evidence, on which safety never rests.
    pub fn expect(&mut self, decoding: Decoding) {
        self.decoding = decoding;
    }
}

/// What is wanted.
impl Exchange {
    /// What to do next.
    #[inline]
    pub fn step(&self) -> Step {
        match self.state {
            State::Forward => Step::Forward,
            State::Pass => Step::Pass,
            State::Read(_) => Step::Read,
            State::Probe => Step::Probe,
            State::ReadProbe(_) => Step::ReadProbe,
            State::Send => Step::Send,
            State::Refuse => Step::Refuse,
        }
    }

    /// Whether the step is to read either body.
    #[inline]
    pub fn wants_bytes(&self) -> bool {
        matches!(self.step(), Step::Read | Step::ReadProbe)
    }

    /// Whether the step is to probe.
    pub fn wants_probe(&self) -> bool {
        self.step() == Step::Probe
    }

    /// The policy that it follows.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Whether the response's body has come [decoded](Self::expect), so that its `Content-Encoding` and its
    /// `Content-Length` are no longer true of it.
    pub fn is_body_decoded(&self) -> bool {
        self.is_decoded
    }

    /// What [`Step::Refuse`] sends: a 403 without a body, with its [`Decision`] applied and among its extensions.
    pub fn refusal(&self) -> Response<()> {
        let (mut refusal, decision) = (Response::new(()), self.decide());
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        decision.apply(refusal.headers_mut());
        refusal.extensions_mut().insert(decision);
        refusal
    }

    /// Decides on what has been seen. Before [`Step::Send`] that is less, and never less safe.
    pub fn decide(&self) -> Decision {
        let settings = &self.policy.settings;
        match &self.response {
            // The profile's question can stay open after a probe has answered the guard's, and the other way round.
            Some(response) if response.wants_evidence() => {
                decide::decide(settings, response, self.missing.or(Some(SkipReason::Partial)))
            }
            Some(response) => decide::decide(settings, response, None),
            None => {
                let no_fields = HeaderMap::new();
                let unseen = ResponseInfo::read(
                    settings,
                    &self.request,
                    &ResponseFields::read(StatusCode::OK, &no_fields),
                );
                decide::decide(settings, &unseen, Some(SkipReason::Error))
            }
        }
    }
}

/// The events.
impl Exchange {
    /// The origin has sent a head, which replaces any earlier one.
    pub fn response(&mut self, status: StatusCode, headers: &HeaderMap) {
        if status.is_informational() {
            self.state = State::Pass;
        } else {
            self.read_head(status, headers);
        }
    }

    /// The next bytes of the body that is being read have come, still in their content coding.
    pub fn feed(&mut self, data: &[u8]) {
        match (&mut self.state, &mut self.response) {
            (State::Read(body), Some(response)) => body.feed(data, |prefix| response.examine(prefix)),
            (State::ReadProbe(body), Some(response)) => {
                body.feed(data, |prefix| response.examine_probe(prefix))
            }
            _ => {}
        }
        self.advance();
    }

    /// That body has ended, whole.
    pub fn end(&mut self) {
        match (&mut self.state, &mut self.response) {
            (State::Read(body), Some(response)) => body.end(|prefix| response.examine(prefix)),
            (State::ReadProbe(body), Some(response)) => body.end(|prefix| response.examine_probe(prefix)),
            _ => {}
        }
        self.advance();
    }

    /// That body has broken off.
    pub fn fail(&mut self) {
        if let State::Read(body) | State::ReadProbe(body) = &mut self.state {
            body.stop(SkipReason::Error);
        }
        self.advance();
    }

    /// The head of the answer to the probe has come.
    pub fn probe_answered(&mut self, status: StatusCode, headers: &HeaderMap) {
        let (State::Probe, Some(response)) = (&self.state, &mut self.response) else { return };
        if !response.guard().is_some_and(|guard| guard.accepts_probe(status, headers)) {
            return self.probe_failed();
        }
        response.record_probe(ProbeOutcome::Answered);
        let fields = ResponseFields::read(status, headers);
        response.complete_from_probe(&self.policy.settings, &fields);
        let wants_bytes = response.guard_wants_evidence();
        self.state = State::ReadProbe(self.reader(wants_bytes, &Method::GET, &fields));
        self.advance();
    }

    /// The probe could not be sent, or got no answer.
    pub fn probe_failed(&mut self) {
        if let (State::Probe, Some(response)) = (&self.state, &mut self.response) {
            response.record_probe(ProbeOutcome::Failed);
            self.state = State::Send;
        }
    }

    /// The wait is over, or the host can hold no more.
    pub fn time_out(&mut self) {
        if self.wants_bytes() || self.wants_probe() {
            self.probe_failed();
            self.missing = Some(SkipReason::Timeout);
            self.state = State::Send;
        }
    }

    fn read_head(&mut self, status: StatusCode, headers: &HeaderMap) {
        let (settings, fields) = (&self.policy.settings, ResponseFields::read(status, headers));
        let response = ResponseInfo::read(settings, &self.request, &fields);
        self.state = if response.guard().is_some_and(|guard| guard.is_refused()) {
            self.missing = Some(SkipReason::NoBody);
            State::Refuse
        } else {
            State::Read(self.reader(response.wants_evidence(), &self.request.method, &fields))
        };
        self.is_readable = self.can_probe && PrefixReader::could_read(settings, &fields, self.decoding);
        self.is_decoded = self.decoding.has_undone(headers);
        self.response = Some(response);
        self.advance();
    }

    fn reader(&self, is_wanted: bool, method: &Method, fields: &ResponseFields<'_>) -> PrefixReader {
        if !is_wanted {
            return PrefixReader::ANSWERED;
        }
        PrefixReader::for_response(&self.policy.settings, method, fields).after(self.decoding, fields.all)
    }

    /// Leaves a step of reading, once its reader has an answer or can get none.
    fn advance(&mut self) {
        match &self.state {
            State::Read(body) => {
                self.missing = body.skip_reason();
                self.is_decoded |= body.found_decoded();
                if !body.wants_bytes() {
                    let guard = self.response.as_deref().and_then(ResponseInfo::guard);
                    let probes = self.can_probe
                        && guard.is_some_and(|guard| guard.wants_probe(self.missing, self.is_readable));
                    self.state = if probes { State::Probe } else { State::Send };
                }
            }
            State::ReadProbe(body) if !body.wants_bytes() => self.state = State::Send,
            _ => {}
        }
    }
}
