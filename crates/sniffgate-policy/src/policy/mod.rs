//! `Policy`, the crate's main type: the settings, with a method for each step of an exchange.

mod builder;
#[cfg(feature = "serde")]
mod file;

use std::time::Duration;

use http::{HeaderMap, Method, Request, StatusCode};
use sniffgate_engine::{Profile, Window};

pub use self::builder::PolicyBuilder;
use crate::{
    decide::{self, Decision},
    evidence::{Evidence, PrefixReader},
    header::Edit,
    peeker::Peeker,
    request::{self, RequestInfo},
    settings::{Active, DefaultCharset, Mode, Settings},
};

/// Decides how responses are served, in plain function calls.
///
/// ```
/// use http::{HeaderMap, Method, StatusCode};
/// use sniffgate_policy::{Mode, Policy};
///
/// let policy = Policy::new(Mode::Guard);
/// let mut headers = HeaderMap::new();
///
/// let mut peeker = policy.peek(&Method::GET, StatusCode::OK, &headers);
/// peeker.feed(b"<html><script>alert(1)</script>");
/// peeker.end();
/// let decision = policy.decide(&peeker);
/// decision.apply(&mut headers);
///
/// assert_eq!(decision.sniffed_type(), Some("text/html"));
/// assert_eq!(headers["content-type"], "application/octet-stream");
/// assert_eq!(headers["content-disposition"], "attachment");
/// ```
#[derive(Clone, Debug)]
pub struct Policy {
    settings: Settings,
}

/// Making one.
impl Policy {
    /// A policy with the default settings, each of which is the safe one.
    pub fn new(mode: Mode) -> Self {
        Self { settings: Settings::new(mode) }
    }

    /// Starts from the default settings.
    pub fn builder(mode: Mode) -> PolicyBuilder {
        Self::new(mode).to_builder()
    }

    /// Starts from this policy's settings. The new policy shares its decoder budget.
    pub fn to_builder(&self) -> PolicyBuilder {
        PolicyBuilder { settings: self.settings.clone() }
    }
}

/// The steps of an exchange, in their order.
impl Policy {
    /// Edits a request before it goes to the origin, and reads what its response's decision will need.
    pub fn prepare<B>(&self, request: &mut Request<B>) -> RequestInfo {
        for edit in self.request_edits(request) {
            edit.apply(request.headers_mut());
        }
        RequestInfo::of(request)
    }

    /// The edits of [`prepare`](Self::prepare), for a host that keeps the headers itself. There are none
    /// unless [`revalidate`](PolicyBuilder::revalidate) is off.
    pub fn request_edits<B>(&self, request: &Request<B>) -> Vec<Edit> {
        request::edits(&self.settings, request)
    }

    /// The request to send if the response to `request` [wants a probe](Peeker::wants_probe): a GET for the
    /// window alone, with the client's own credentials. `None` if it cannot want one.
    pub fn probe_request<B>(&self, request: &Request<B>) -> Option<Request<()>> {
        request::probe(&self.settings, request)
    }

    /// Reads the head of a response. Feed its body to the peeker while that
    /// [wants bytes](Peeker::wants_bytes), then [decide](Self::decide).
    pub fn peek_response(&self, request: &RequestInfo, status: StatusCode, headers: &HeaderMap) -> Peeker {
        Peeker::new(&self.settings, request, status, headers)
    }

    /// As [`peek_response`](Self::peek_response), where only the request's method is known. The guard then
    /// has a file's name only if `Content-Disposition` gives it.
    pub fn peek(&self, method: &Method, status: StatusCode, headers: &HeaderMap) -> Peeker {
        self.peek_response(&RequestInfo::new(method, ""), status, headers)
    }

    /// Reads the head of the answer to a probe. If `peeker` then wants bytes, they are that answer's.
    pub fn peek_probe(&self, peeker: &mut Peeker, status: StatusCode, headers: &HeaderMap) {
        peeker.probe_answered(&self.settings, status, headers);
    }

    /// Decides on what `peeker` has seen. If it still wants bytes, they timed out.
    ///
    /// The peeker should be this policy's. If a guard is given one from another mode, it knows nothing of
    /// the file and makes it a sandboxed download.
    pub fn decide(&self, peeker: &Peeker) -> Decision {
        decide::decide(&self.settings, peeker.response(), peeker.skip_reason())
    }

    /// Whether a response should pass untouched, because a guard nearer to the origin has made the `inner`
    /// decision on it.
    ///
    /// A guard defers only if `headers` are still as that decision left them, and if it would be no stricter.
    pub fn defers_to(&self, inner: &Decision, headers: &HeaderMap) -> bool {
        inner.satisfies(&self.settings, headers)
    }

    /// Starts to collect all the bytes of a response that this policy would accept as evidence.
    pub fn evidence(&self, method: &Method, status: StatusCode, headers: &HeaderMap) -> Evidence {
        Evidence::new(PrefixReader::for_response(&self.settings, method, status, headers), self.window())
    }
}

/// The settings. [`PolicyBuilder`] describes each.
impl Policy {
    /// Whether this policy allows nothing that `other` forbids. Of two policies, neither may cover the other.
    ///
    /// It compares meanings, so `image/jpg` and `image/jpeg` are one type. Settings that do not bear on
    /// safety, such as the window, do not count.
    pub fn covers(&self, other: &Self) -> bool {
        self.settings.covers(&other.settings)
    }

    /// What is done with a response.
    pub fn mode(&self) -> Mode {
        self.settings.mode
    }

    /// Whose sniffing is followed.
    pub fn profile(&self) -> Profile {
        self.settings.profile
    }

    /// How many decoded bytes count.
    pub fn window(&self) -> Window {
        self.settings.window
    }

    /// How long a head may be held back, in all.
    pub fn wait(&self) -> Duration {
        self.settings.wait
    }

    /// Whether `Sniffed-Type` and `Sniff-Status` are sent.
    pub fn annotates(&self) -> bool {
        self.settings.annotate
    }

    /// Whether `observe` and `rewrite` look for the file's format.
    pub fn finds_format(&self) -> bool {
        self.settings.find_format
    }

    /// How many bytes the waiting decoders of its budget may hold.
    pub fn decoder_memory(&self) -> usize {
        self.settings.decoder_memory
    }

    /// What the guard does with HTML and XML.
    pub fn active(&self) -> Active {
        self.settings.active
    }

    /// The directives that the guard sends as `Content-Security-Policy`, without the sandbox.
    pub fn security_policy(&self) -> &str {
        self.settings.security_policy.directives()
    }

    /// Whether the guard lets browsers revalidate their copies.
    pub fn revalidates(&self) -> bool {
        self.settings.revalidate
    }

    /// Whether a file's name is a witness.
    pub fn uses_names(&self) -> bool {
        self.settings.names
    }

    /// The charset of plain text that shows none.
    pub fn default_charset(&self) -> DefaultCharset {
        self.settings.default_charset
    }

    /// Whether the guard may probe.
    pub fn probes(&self) -> bool {
        self.settings.probe
    }

    /// The types that were added to the passive list, each under its usual name.
    pub fn trusted_types(&self) -> impl Iterator<Item = &str> {
        self.settings.passive.added()
    }

    /// The types that were taken off the passive list, each under its usual name.
    pub fn removed_types(&self) -> impl Iterator<Item = &str> {
        self.settings.passive.removed()
    }
}
