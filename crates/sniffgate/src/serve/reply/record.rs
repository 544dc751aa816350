use std::rc::Rc;

use http::{Method, Response, StatusCode, header, request::Parts};
use tokio::time::Instant;
use tower_sniffgate::{Decision, Peeker};

use crate::{
    config::Route,
    logging::ACCESS,
    serve::{
        client::{Busy, Client},
        gateway::Site,
        refusal::Refusal,
    },
    text::Printable,
};

/// Follows one request into the metrics, and into the access log once it is over, however it ends.
pub struct Record {
    pub route: Option<usize>,
    busy: Busy,
    site: Rc<Site>,
    method: Method,
    began: Instant,
    /// On an observed route, what the guard would do. It watches the body go by and holds nothing back.
    preview: Option<Box<Peeker>>,
    line: Option<Box<Line>>,
}

/// The access log's fields. Queries, cookies and credentials are never among them.
#[derive(Default)]
struct Line {
    host: String,
    path: String,
    status: Option<StatusCode>,
    bytes: u64,
    is_complete: bool,
    refusal: Option<Refusal>,
    decision: Option<Decision>,
    preview: Option<Decision>,
}

impl Record {
    pub fn begin(client: &Rc<Client>, site: &Rc<Site>, head: &Parts) -> Self {
        let line = site.config.access_log.then(|| {
            let host =
                head.uri.host().or_else(|| head.headers.get(header::HOST)?.to_str().ok()).unwrap_or_default();
            let host = host.rsplit('@').next().unwrap_or_default().to_owned();
            Box::new(Line { host, path: Printable(head.uri.path()).to_string(), ..Line::default() })
        });
        let (busy, site, method) = (client.begin(head.version), Rc::clone(site), head.method.clone());
        Self { route: None, busy, site, method, began: Instant::now(), preview: None, line }
    }

    pub fn client(&self) -> &Client {
        self.busy.client()
    }

    fn route(&self) -> Option<&Route> {
        self.route.map(|index| &self.site.config.routes[index])
    }

    pub(super) fn refusal(&mut self, refusal: Refusal) {
        self.client().worker.tally.count_refusal(refusal);
        if let Some(line) = &mut self.line {
            line.refusal = Some(refusal);
        }
    }

    pub(super) fn head<B>(&mut self, response: &Response<B>) {
        let (tally, status) = (&self.client().worker.tally, response.status());
        tally.count_response(self.route(), status, self.began.elapsed());
        let decision = response.extensions().get::<Decision>();
        if let (Some(route), Some(decision)) = (self.route(), decision) {
            tally.count_decision(route, decision);
            let peeker = route
                .preview
                .as_ref()
                .map(|guard| guard.policy().peek(&self.method, status, response.headers()));
            self.preview = peeker.map(Box::new);
            self.advance_preview(|_| {});
        }
        if let Some(line) = &mut self.line {
            line.status = Some(status);
            line.is_complete = self.method == Method::HEAD;
            line.decision = decision.cloned();
        }
    }

    pub(super) fn data(&mut self, data: &[u8]) {
        self.advance_preview(|peeker| peeker.feed(data));
        if let Some(line) = &mut self.line {
            line.bytes += data.len() as u64;
        }
    }

    pub(super) fn end(&mut self) {
        self.advance_preview(Peeker::end);
        if let Some(line) = &mut self.line {
            line.is_complete = true;
        }
    }

    fn advance_preview(&mut self, step: impl FnOnce(&mut Peeker)) {
        let Some(peeker) = &mut self.preview else { return };
        step(peeker);
        if let Some(peeker) = self.preview.take_if(|peeker| !peeker.wants_bytes())
            && let Some(route @ Route { preview: Some(guard), .. }) = self.route()
        {
            let decision = guard.policy().decide(&peeker);
            self.client().worker.tally.count_preview(route, &decision);
            if let Some(line) = &mut self.line {
                line.preview = Some(decision);
            }
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let Some(line) = &self.line else { return };
        let (decision, preview) = (line.decision.as_ref(), line.preview.as_ref());
        tracing::info!(
            target: ACCESS,
            client = %self.client().ip,
            method = self.method.as_str(),
            host = line.host,
            path = line.path,
            route = self.route().map(|route| route.name.as_str()),
            status = line.status.map(|status| status.as_u16()),
            bytes = line.bytes,
            complete = line.is_complete,
            duration_ms = self.began.elapsed().as_micros() as f64 / 1000.0,
            refusal = line.refusal.map(Refusal::name),
            supplied = decision.and_then(Decision::supplied_type),
            sniffed = decision.and_then(Decision::sniffed_type),
            served = decision.and_then(Decision::served_type),
            rule = decision.map(|decision| decision.rule().name()),
            skipped = decision.and_then(Decision::skipped).map(|skipped| skipped.name()),
            action = decision.map(|decision| decision.action().name()),
            guard_served = preview.and_then(Decision::served_type),
            guard_action = preview.map(|decision| decision.action().name()),
            "request",
        );
    }
}
