//! On an observed route, finds what the guard would do. It watches the body go by and holds nothing back.

use http::{Request, Response};
use sniffgate_policy::{Decision, Exchange, Policy, RequestInfo};

/// Each step returns the decision as soon as there is one. Then the preview is over.
pub struct Preview {
    request: RequestInfo,
    /// From the response's head on.
    exchange: Option<Exchange>,
}

impl Preview {
    pub fn new<B>(request: &Request<B>) -> Self {
        Self { request: RequestInfo::of(request), exchange: None }
    }

    pub fn see_head<B>(&mut self, guard: &Policy, response: &Response<B>) -> Option<Decision> {
        self.exchange = Some(guard.peek_response(&self.request, response.status(), response.headers()));
        self.decision()
    }

    pub fn see_data(&mut self, data: &[u8]) -> Option<Decision> {
        self.exchange.as_mut()?.feed(data);
        self.decision()
    }

    pub fn see_end(&mut self) -> Option<Decision> {
        self.exchange.as_mut()?.end();
        self.decision()
    }

    fn decision(&self) -> Option<Decision> {
        self.exchange.as_ref().filter(|exchange| !exchange.wants_bytes()).map(Exchange::decide)
    }
}
