//! The callbacks of one stream: the request's head, then the response's head, body and trailers.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use proxy_wasm::{
    traits::{Context, HttpContext},
    types::{Action, MapType},
};

use crate::{
    config::Config,
    head::{self, Head},
    stream::Stream,
};

/// What the streams of one plugin share with it.
pub(crate) struct Shared {
    pub(crate) config: Config,
    /// The streams whose response's head has not left. They are kept here because only the plugin has a clock.
    pub(crate) streams: RefCell<HashMap<u32, Stream>>,
}

impl Shared {
    /// Reports an `event` to the current stream, which is `id`, and acts on it. `None` if its head has left.
    pub(crate) fn report(&self, id: u32, event: impl FnOnce(&mut Stream)) -> Option<Action> {
        let mut streams = self.streams.borrow_mut();
        let stream = streams.get_mut(&id)?;
        event(stream);
        let action = stream.act();
        if stream.is_over() {
            streams.remove(&id);
        }
        Some(action)
    }
}

pub(crate) struct Filter {
    pub(crate) id: u32,
    pub(crate) shared: Rc<Shared>,
}

impl Filter {
    fn report(&self, event: impl FnOnce(&mut Stream)) -> Action {
        self.shared.report(self.id, event).unwrap_or(Action::Continue)
    }
}

impl HttpContext for Filter {
    fn on_http_request_headers(&mut self, _: usize, _: bool) -> Action {
        let (stream, edits) = Stream::begin(&self.shared.config, Head::read(MapType::HttpRequestHeaders));
        head::apply(edits, MapType::HttpRequestHeaders);
        self.shared.streams.borrow_mut().insert(self.id, stream);
        Action::Continue
    }

    fn on_http_response_headers(&mut self, _: usize, has_ended: bool) -> Action {
        // An earlier filter may answer a request that this one never saw.
        let unseen = || Stream::begin(&self.shared.config, Head::default()).0;
        self.shared.streams.borrow_mut().entry(self.id).or_insert_with(unseen);
        self.report(|stream| stream.on_head(&Head::read(MapType::HttpResponseHeaders), has_ended))
    }

    fn on_http_response_body(&mut self, length: usize, has_ended: bool) -> Action {
        self.report(|stream| stream.on_body(length, has_ended))
    }

    fn on_http_response_trailers(&mut self, _: usize) -> Action {
        self.report(Stream::on_trailers)
    }
}

impl Context for Filter {
    fn on_http_call_response(&mut self, _: u32, _: usize, length: usize, _: usize) {
        let answered = |stream: &mut Stream| {
            stream.on_probe_answer(&Head::read(MapType::HttpCallResponseHeaders), length)
        };
        if self.shared.report(self.id, answered) == Some(Action::Continue) {
            self.resume_http_response();
        }
    }
}

/// The client may leave while its response is held.
impl Drop for Filter {
    fn drop(&mut self) {
        self.shared.streams.borrow_mut().remove(&self.id);
    }
}
