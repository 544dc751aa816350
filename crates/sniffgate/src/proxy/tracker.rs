//! Follows one request to its end, however it ends, and tells those who watch: the metrics, the access log
//! and the preview.

use std::{net::IpAddr, rc::Rc, sync::Arc};

use http::{Extensions, Method, Request, Response, request::Parts};
use sniffgate_policy::{Decision, Policy};
use sniffgate_transport::downstream::RequestBody;
use tokio::time::Instant;
use tower_sniffgate::{Refusal, RefusalReason, WouldRefuse};

use super::{access_log::Line, preview::Preview};
use crate::{
    config::Config,
    rejection::Rejection,
    route::Route,
    telemetry::{LocalMetrics, RouteMetrics},
};

/// What the trackers of one worker's requests share.
pub struct TrackerContext {
    config: Arc<Config>,
    metrics: Rc<LocalMetrics>,
    /// One for each route, in the same order.
    routes: Vec<Rc<RouteMetrics>>,
    unrouted: Rc<RouteMetrics>,
}

impl TrackerContext {
    pub fn new(config: Arc<Config>, metrics: Rc<LocalMetrics>) -> Rc<Self> {
        let routes =
            config.routes.iter().map(|route| metrics.route(&route.name, route.policy.mode())).collect();
        Rc::new(Self { routes, unrouted: metrics.unrouted(), config, metrics })
    }
}

pub struct Tracker {
    context: Rc<TrackerContext>,
    route: Option<usize>,
    began: Instant,
    pub is_head: bool,
    preview: Option<Box<Preview>>,
    line: Option<Box<Line>>,
}

impl Tracker {
    pub fn begin(context: &Rc<TrackerContext>, client: IpAddr, head: &Parts) -> Self {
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

    /// The route's origin has named a file of the route with this index, which the response then counts for.
    pub fn note_redirect(&mut self, index: usize) {
        if let (Some(line), Some(application)) = (&mut self.line, self.route) {
            line.redirected_by = Some(self.context.config.routes[application].name.clone());
        }
        self.route = Some(index);
        self.preview = None;
    }

    /// For the request as the route's layers get it.
    pub fn note_request(&mut self, request: &mut Request<RequestBody>) {
        let metrics = Rc::clone(self.route_metrics());
        request.body_mut().on_data(move |length| metrics.count_request_bytes(length));
        if self.route().is_some_and(|route| route.preview.is_some()) {
            self.preview = Some(Box::new(Preview::new(request)));
        }
    }

    pub fn route(&self) -> Option<&Route> {
        self.route.map(|index| &self.context.config.routes[index])
    }

    pub fn config(&self) -> &Config {
        &self.context.config
    }

    fn route_metrics(&self) -> &Rc<RouteMetrics> {
        self.route.map_or(&self.context.unrouted, |index| &self.context.routes[index])
    }

    pub fn note_rejection(&mut self, rejection: Rejection) {
        self.context.metrics.shared.count_rejection(rejection);
        if let Some(line) = &mut self.line {
            line.rejection = Some(rejection);
        }
    }

    fn note_upload_refusal(&mut self, refusal: &Refusal) {
        // A body that stalls or breaks counts the same before its verdict as after it.
        match refusal.reason() {
            RefusalReason::Timeout => return self.note_rejection(Rejection::SlowUpload),
            RefusalReason::Broken => return self.note_rejection(Rejection::BrokenUpload),
            reason => self.context.metrics.shared.count_upload_refusal(reason),
        }
        if let Some(line) = &mut self.line {
            line.upload_refusal = Some(refusal.clone());
        }
    }

    /// Notes what the upload check has left among a response's extensions.
    pub fn note_upload(&mut self, extensions: &Extensions) {
        if let Some(refusal) = extensions.get() {
            self.note_upload_refusal(refusal);
        } else if let Some(WouldRefuse(refusal)) = extensions.get() {
            self.context.metrics.shared.count_dry_run_refusal(refusal.reason());
            if let Some(line) = &mut self.line {
                line.dry_run_refusal = Some(refusal.clone());
            }
        }
    }

    pub fn note_head<B>(&mut self, response: &Response<B>) {
        self.note_upload(response.extensions());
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
        // What the route does not decide on, the guard would not either.
        self.preview.take_if(|_| decision.is_none());
        self.show_preview(|preview, guard| preview.see_head(guard, response));
    }

    /// Whether the body's next bytes must be shown to [`note_data`](Self::note_data), and not just counted.
    pub fn wants_data(&self) -> bool {
        self.preview.is_some()
    }

    pub fn note_data(&mut self, data: &[u8]) {
        self.show_preview(|preview, _| preview.see_data(data));
        self.count_bytes(data.len());
    }

    pub fn count_bytes(&mut self, count: usize) {
        self.route_metrics().count_response_bytes(count);
        if let Some(line) = &mut self.line {
            line.bytes += count as u64;
        }
    }

    pub fn note_end(&mut self) {
        self.show_preview(|preview, _| preview.see_end());
        if let Some(line) = &mut self.line {
            line.is_complete = true;
        }
    }

    /// Shows the preview more, and takes note of its decision if that was enough.
    fn show_preview(&mut self, step: impl FnOnce(&mut Preview, &Policy) -> Option<Decision>) {
        let (Some(preview), Some(route)) = (&mut self.preview, self.route) else { return };
        let guard = self.context.config.routes[route].preview.as_ref();
        let Some(decision) = guard.and_then(|guard| step(preview, guard)) else { return };
        self.preview = None;
        self.route_metrics().count_preview(&decision);
        if let Some(line) = &mut self.line {
            line.preview = Some(decision);
        }
    }
}

impl Drop for Tracker {
    fn drop(&mut self) {
        if let Some(line) = &self.line {
            line.write(self.route().map(|route| route.name.as_str()), self.began.elapsed());
        }
    }
}
