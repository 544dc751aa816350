//! On an observed route, finds what the guard would do. It watches the body go by and holds nothing back.

use http::{Request, Response};
use sniffgate_policy::{Decision, Peeker, Policy, RequestInfo};

/// Each step returns the decision as soon as there is one. Then the preview is over.
pub struct Preview {
    request: RequestInfo,
    /// From the response's head on.
    peeker: Option<Peeker>,
}

impl Preview {
    pub fn new<B>(request: &Request<B>) -> Self {
        Self { request: RequestInfo::of(request), peeker: None }
    }

    pub fn see_head<B>(&mut self, guard: &Policy, response: &Response<B>) -> Option<Decision> {
        self.peeker = Some(guard.peek_response(&self.request, response.status(), response.headers()));
        self.decision(guard)
    }

    pub fn see_data(&mut self, guard: &Policy, data: &[u8]) -> Option<Decision> {
        self.peeker.as_mut()?.feed(data);
        self.decision(guard)
    }

    pub fn see_end(&mut self, guard: &Policy) -> Option<Decision> {
        self.peeker.as_mut()?.end();
        self.decision(guard)
    }

    fn decision(&self, guard: &Policy) -> Option<Decision> {
        self.peeker.as_ref().filter(|peeker| !peeker.wants_bytes()).map(|peeker| guard.decide(peeker))
    }
}
