//! Follows one request into the metrics, and into the access log once it is over, however it ends.

use std::{net::IpAddr, rc::Rc, sync::Arc};

use http::{Method, Request, Response, StatusCode, header, request::Parts};
use ipnet::IpNet;
use sniffgate_transport::message::Rejection;
use tokio::time::Instant;
use tower_sniffgate::{Decision, Peeker, Refusal, RefusalReason, RequestInfo};

use super::real_client::real_client;
use crate::{
    config::Config,
    route::Route,
    telemetry::{ACCESS, LocalMetrics, RouteMetrics},
    text::Printable,
};

/// The most bytes that are logged of a path, and of a method or a host. Lines wait in memory for their reader.
const MAX_PATH: usize = 4096;
const MAX_NAME: usize = 260;

/// What the logs of one worker's requests share.
pub struct LogContext {
    config: Arc<Config>,
    metrics: Rc<LocalMetrics>,
    /// One for each route, in the same order.
    routes: Vec<Rc<RouteMetrics>>,
    unrouted: Rc<RouteMetrics>,
}

impl LogContext {
    pub fn new(config: Arc<Config>, metrics: Rc<LocalMetrics>) -> Rc<Self> {
        let routes =
            config.routes.iter().map(|route| metrics.route(&route.name, route.policy.mode())).collect();
        Rc::new(Self { routes, unrouted: metrics.unrouted(), config, metrics })
    }
}

pub struct RequestLog {
    context: Rc<LogContext>,
    route: Option<usize>,
    began: Instant,
    pub is_head: bool,
    preview: Option<Box<Preview>>,
    line: Option<Box<Line>>,
}

/// On an observed route, finds what the guard would do. It watches the body go by and holds nothing back.
enum Preview {
    AwaitsHead(RequestInfo),
    Peeks(Box<Peeker>),
}

/// The access log's fields. Queries, cookies and credentials are never among them.
struct Line {
    client: IpAddr,
    real_client: IpAddr,
    method: Method,
    host: String,
    path: String,
    status: Option<StatusCode>,
    bytes: u64,
    is_complete: bool,
    rejection: Option<Rejection>,
    upload_refusal: Option<Refusal>,
    decision: Option<Decision>,
    preview: Option<Decision>,
}

impl RequestLog {
    pub fn begin(context: &Rc<LogContext>, client: IpAddr, head: &Parts) -> Self {
        let config = &context.config;
        let line = config.access_log.then(|| Box::new(Line::new(client, head, &config.trusted_proxies)));
        Self {
            context: Rc::clone(context),
            route: None,
            began: Instant::now(),
            is_head: head.method == Method::HEAD,
            preview: None,
            line,
        }
    }

    pub fn set_route(&mut self, index: usize) {
        self.route = Some(index);
    }

    /// For the request as the route's layers get it.
    pub fn note_request<B>(&mut self, request: &Request<B>) {
        if self.route().is_some_and(|route| route.preview.is_some()) {
            self.preview = Some(Box::new(Preview::AwaitsHead(RequestInfo::of(request))));
        }
    }

    pub fn route(&self) -> Option<&Route> {
        self.route.map(|index| &self.context.config.routes[index])
    }

    pub fn route_metrics(&self) -> &Rc<RouteMetrics> {
        self.route.map_or(&self.context.unrouted, |index| &self.context.routes[index])
    }

    pub fn note_rejection(&mut self, rejection: Rejection) {
        self.context.metrics.count_rejection(rejection);
        if let Some(line) = &mut self.line {
            line.rejection = Some(rejection);
        }
    }

    fn note_upload_refusal(&mut self, refusal: &Refusal) {
        // A body that stalls or breaks counts the same before its verdict as after it.
        match refusal.reason() {
            RefusalReason::Timeout => return self.note_rejection(Rejection::SlowUpload),
            RefusalReason::Broken => return self.note_rejection(Rejection::BrokenUpload),
            reason => self.context.metrics.count_upload_refusal(reason),
        }
        if let Some(line) = &mut self.line {
            line.upload_refusal = Some(refusal.clone());
        }
    }

    pub fn note_head<B>(&mut self, response: &Response<B>) {
        if let Some(refusal) = response.extensions().get() {
            self.note_upload_refusal(refusal);
        }
        let metrics = &self.context.metrics;
        metrics.count_response(self.route_metrics(), response.status(), self.began.elapsed());
        let decision = response.extensions().get::<Decision>();
        if let Some(decision) = decision {
            metrics.count_decision(self.route_metrics(), decision);
        }
        if let Some(line) = &mut self.line {
            line.status = Some(response.status());
            line.is_complete = self.is_head;
            line.decision = decision.cloned();
        }
        if let Some(preview) = self.preview.take().filter(|_| decision.is_some())
            && let Preview::AwaitsHead(request) = *preview
            && let Some(Route { preview: Some(guard), .. }) = self.route()
        {
            let peeker = guard.peek_response(&request, response.status(), response.headers());
            self.preview = Some(Box::new(Preview::Peeks(Box::new(peeker))));
            self.advance_preview(|_| {});
        }
    }

    /// Whether the body's next bytes must be shown to [`note_data`](Self::note_data), and not just counted.
    pub fn wants_data(&self) -> bool {
        self.preview.is_some()
    }

    pub fn note_data(&mut self, data: &[u8]) {
        self.advance_preview(|peeker| peeker.feed(data));
        self.count_bytes(data.len());
    }

    pub fn count_bytes(&mut self, count: usize) {
        self.route_metrics().count_response_bytes(count);
        if let Some(line) = &mut self.line {
            line.bytes += count as u64;
        }
    }

    pub fn note_end(&mut self) {
        self.advance_preview(Peeker::end);
        if let Some(line) = &mut self.line {
            line.is_complete = true;
        }
    }

    /// Shows the preview's peeker more, and counts its decision if that was enough.
    fn advance_preview(&mut self, step: impl FnOnce(&mut Peeker)) {
        let Some(Preview::Peeks(peeker)) = self.preview.as_deref_mut() else { return };
        step(peeker);
        if peeker.wants_bytes() {
            return;
        }
        let route = self.route.map(|index| &self.context.config.routes[index]);
        if let Some(Route { preview: Some(guard), .. }) = route {
            let decision = guard.decide(peeker);
            self.route_metrics().count_preview(&decision);
            if let Some(line) = &mut self.line {
                line.preview = Some(decision);
            }
        }
        self.preview = None;
    }
}

impl Line {
    fn new(client: IpAddr, head: &Parts, trusted: &[IpNet]) -> Self {
        let host =
            head.uri.host().or_else(|| head.headers.get(header::HOST)?.to_str().ok()).unwrap_or_default();
        let without_credentials = host.rsplit('@').next().unwrap_or_default();
        Self {
            client,
            real_client: real_client(client, &head.headers, trusted),
            method: head.method.clone(),
            host: shortened(without_credentials, MAX_NAME).to_owned(),
            path: Printable(shortened(head.uri.path(), MAX_PATH)).to_string(),
            status: None,
            bytes: 0,
            is_complete: false,
            rejection: None,
            upload_refusal: None,
            decision: None,
            preview: None,
        }
    }
}

fn shortened(text: &str, max: usize) -> &str {
    (max..text.len()).find_map(|end| text.get(..end)).unwrap_or(text)
}

impl Drop for RequestLog {
    fn drop(&mut self) {
        let Some(line) = &self.line else { return };
        let decision = line.decision.as_ref();
        let preview = line.preview.as_ref();
        let upload = line.upload_refusal.as_ref();
        tracing::info!(
            target: ACCESS,
            client = %line.client,
            real_client = %line.real_client,
            method = shortened(line.method.as_str(), MAX_NAME),
            host = line.host,
            path = line.path,
            route = self.route().map(|route| route.name.as_str()),
            status = line.status.map(|status| status.as_u16()),
            bytes = line.bytes,
            complete = line.is_complete,
            duration_ms = self.began.elapsed().as_micros() as f64 / 1000.0,
            refusal = line.rejection.map(Rejection::name).or(upload.map(|_| "upload")),
            upload_reason = upload.map(|refusal| refusal.reason().name()),
            upload_type = upload.and_then(Refusal::essence),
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
