//! The steps of an [`Exchange`] one by one, for code that only watches a response, or that has its request and
//! its response in different places.

use http::{HeaderMap, Request, StatusCode};

use crate::{
    decide::Decision,
    exchange::Exchange,
    header::Edit,
    policy::Policy,
    request::{self, RequestInfo},
};

/// An exchange that was [joined at its response](Policy::peek_response).
pub type Peeker = Exchange;

impl Policy {
    /// Edits a request as [`Exchange::begin`] does, and reads what its response's decision will need.
    pub fn prepare<B>(&self, request: &mut Request<B>) -> RequestInfo {
        request::prepare(&self.settings, request).0
    }

    /// The edits of [`prepare`](Self::prepare), without making them.
    pub fn request_edits<B>(&self, request: &Request<B>) -> Vec<Edit> {
        request::edits(&self.settings, request, &RequestInfo::of(request))
    }

    /// The request that [`Exchange::prepare_probe`] gives.
    pub fn probe_request<B>(&self, request: &Request<B>) -> Option<Request<()>> {
        request::probe(&self.settings, request)
    }

    /// Joins an exchange at the head of its response. If it comes to want a probe, you may decide without one.
    pub fn peek_response(&self, request: &RequestInfo, status: StatusCode, headers: &HeaderMap) -> Peeker {
        Exchange::join(self, request.clone(), status, headers)
    }

    /// As [`Exchange::probe_answered`].
    pub fn peek_probe(&self, peeker: &mut Peeker, status: StatusCode, headers: &HeaderMap) {
        peeker.probe_answered(status, headers);
    }

    /// As [`Exchange::decide`]. An exchange that was begun in another mode, or under laxer settings, is not
    /// believed: a guard then knows nothing of the file, and makes it a sandboxed download.
    pub fn decide(&self, peeker: &Peeker) -> Decision {
        if peeker.policy().mode() == self.mode() && peeker.policy().covers(self) {
            return peeker.decide();
        }
        let (without_response, _) = Exchange::begin(self, &mut Request::new(()));
        without_response.decide()
    }
}
