//! One exchange, as Envoy reports it: the request's head, then the response's head, body and trailers.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use proxy_wasm::{
    traits::{Context, HttpContext},
    types::{Action, MapType},
};
use sniffgate_policy::{Policy, RequestInfo};

use crate::{
    head::{self, Head},
    held::{HeldResponse, Progress},
    probe::Probe,
    settings::Settings,
};

/// What the streams of one plugin share with it.
pub(crate) struct Shared {
    pub(crate) settings: Settings,
    /// The responses that are held back, by stream. They are kept here because only the plugin has a clock.
    pub(crate) held: RefCell<HashMap<u32, HeldResponse>>,
}

pub(crate) struct Filter {
    stream: u32,
    shared: Rc<Shared>,
    request: Option<RequestInfo>,
    probe: Option<Box<Probe>>,
}

impl Filter {
    pub(crate) fn new(stream: u32, shared: Rc<Shared>) -> Self {
        Self { stream, shared, request: None, probe: None }
    }

    /// Takes a `step` with this stream's response, if it is still held, and edits its head once it is ready.
    fn advance(&self, step: impl FnOnce(&mut HeldResponse, &Policy) -> Progress) -> Option<Progress> {
        let mut held = self.shared.held.borrow_mut();
        let progress = step(held.get_mut(&self.stream)?, &self.shared.settings.policy);
        if progress == Progress::Ready {
            held.remove(&self.stream)?.finish(&self.shared.settings.policy);
        }
        Some(progress)
    }
}

impl HttpContext for Filter {
    fn on_http_request_headers(&mut self, _: usize, _: bool) -> Action {
        let policy = &self.shared.settings.policy;
        let client_head = Head::read(MapType::HttpRequestHeaders);
        let request = client_head.to_request();
        head::apply(policy.request_edits(&request), MapType::HttpRequestHeaders);
        self.request = Some(RequestInfo::of(&request));
        self.probe = Probe::prepare(&self.shared.settings, &request, client_head);
        Action::Continue
    }

    fn on_http_response_headers(&mut self, _: usize, has_ended: bool) -> Action {
        let head = Head::read(MapType::HttpResponseHeaders);
        let status = head.status().unwrap_or_default();
        if status.is_informational() {
            return Action::Continue;
        }
        let request = self.request.get_or_insert_with(|| RequestInfo::new(&http::Method::GET, ""));
        let peeker = self.shared.settings.policy.peek_response(request, status, &head.fields());
        self.shared.held.borrow_mut().insert(self.stream, HeldResponse::new(peeker, self.probe.take()));
        action(self.advance(|response, policy| response.on_body(policy, 0, has_ended)))
    }

    /// While the filter pauses, Envoy keeps the body, so `length` counts from its first byte.
    fn on_http_response_body(&mut self, length: usize, has_ended: bool) -> Action {
        action(self.advance(|response, policy| response.on_body(policy, length, has_ended)))
    }

    fn on_http_response_trailers(&mut self, _: usize) -> Action {
        action(self.advance(HeldResponse::on_trailers))
    }
}

impl Context for Filter {
    fn on_http_call_response(&mut self, _: u32, _: usize, length: usize, _: usize) {
        let progress = self.advance(|response, policy| {
            response.on_probe_answer(policy, &Head::read(MapType::HttpCallResponseHeaders), length)
        });
        if progress == Some(Progress::Ready) {
            self.resume_http_response();
        }
    }
}

/// The client may leave while its response is held.
impl Drop for Filter {
    fn drop(&mut self) {
        self.shared.held.borrow_mut().remove(&self.stream);
    }
}

fn action(progress: Option<Progress>) -> Action {
    if progress == Some(Progress::Waiting) { Action::Pause } else { Action::Continue }
}
