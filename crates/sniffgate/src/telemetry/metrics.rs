//! Prometheus metrics. Every label's value is a constant of ours or a route's name.

use std::{cell::RefCell, time::Duration};

use http::StatusCode;
use prometheus::{
    Histogram, HistogramOpts, IntCounterVec, IntGauge, Opts, Registry, TextEncoder,
    core::Collector,
    local::{LocalHistogram, LocalIntCounterVec},
};
use tower_sniffgate::{Decision, Mode, RefusalReason};

use crate::message::Rejection;

const SECONDS: [f64; 12] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];

/// The whole process's figures.
pub struct Metrics {
    registry: Registry,
    open_connections: IntGauge,
    requests: IntCounterVec,
    latency: Histogram,
    peek_time: Histogram,
    decisions: IntCounterVec,
    skipped: IntCounterVec,
    previews: IntCounterVec,
    origin_errors: IntCounterVec,
    rejections: IntCounterVec,
    reloads: IntCounterVec,
    upload_refusals: IntCounterVec,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        fn register<C: Collector + Clone + 'static>(registry: &Registry, metric: C) -> prometheus::Result<C> {
            registry.register(Box::new(metric.clone())).map(|()| metric)
        }
        let registry = Registry::new_custom(Some("sniffgate".to_owned()), None)?;
        let counter = |name: &str, labels: &[&str], help: &str| {
            register(&registry, IntCounterVec::new(Opts::new(name, help), labels)?)
        };
        let histogram = |name: &str, help: &str| {
            register(
                &registry,
                Histogram::with_opts(HistogramOpts::new(name, help).buckets(SECONDS.to_vec()))?,
            )
        };
        let upload_refusals =
            counter("upload_refusals_total", &["reason"], "Uploads that the check refused.")?;
        // A body that stalls or breaks is counted among the other refusals.
        let is_own = |reason: &&_| !matches!(reason, RefusalReason::Timeout | RefusalReason::Broken);
        for reason in RefusalReason::ALL.iter().filter(is_own) {
            upload_refusals.with_label_values(&[reason.name()]);
        }
        Ok(Self {
            upload_refusals,
            open_connections: register(
                &registry,
                IntGauge::new("open_connections", "Connections from clients.")?,
            )?,
            requests: counter(
                "requests_total",
                &["route", "status"],
                "Requests answered, by class of status.",
            )?,
            latency: histogram("request_duration_seconds", "Time from a request's head to its response's.")?,
            peek_time: histogram("peek_duration_seconds", "Time that a head was held back for bytes.")?,
            decisions: counter(
                "decisions_total",
                &["route", "mode", "rule", "action"],
                "Responses decided.",
            )?,
            skipped: counter("skipped_total", &["reason"], "Decisions made without wanted bytes.")?,
            previews: counter(
                "guard_previews_total",
                &["route", "action"],
                "What the guard would do if switched on.",
            )?,
            origin_errors: counter("origin_errors_total", &["kind"], "Failures of origins.")?,
            rejections: counter("refusals_total", &["reason"], "Requests and connections turned away.")?,
            reloads: counter("reloads_total", &["outcome"], "Attempts to reload the configuration.")?,
            registry,
        })
    }

    pub fn count_rejection(&self, rejection: Rejection) {
        self.rejections.with_label_values(&[rejection.name()]).inc();
    }

    pub fn count_reload(&self, succeeded: bool) {
        self.reloads.with_label_values(&[if succeeded { "success" } else { "failure" }]).inc();
    }

    pub fn render(&self, open_connections: usize) -> String {
        self.open_connections.set(open_connections as i64);
        TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }
}

/// One worker's counts since the last scrape, kept without locks or atomics.
pub struct LocalMetrics {
    requests: Counter,
    latency: LocalHistogram,
    peek_time: LocalHistogram,
    decisions: Counter,
    skipped: Counter,
    previews: Counter,
    origin_errors: Counter,
    rejections: Counter,
    upload_refusals: IntCounterVec,
}

struct Counter(RefCell<LocalIntCounterVec>);

impl Counter {
    fn new(shared: &IntCounterVec) -> Self {
        Self(RefCell::new(shared.local()))
    }

    fn count(&self, labels: &[&str]) {
        self.0.borrow_mut().with_label_values(labels).inc();
    }
}

impl LocalMetrics {
    pub fn new(metrics: &Metrics) -> Self {
        Self {
            requests: Counter::new(&metrics.requests),
            latency: metrics.latency.local(),
            peek_time: metrics.peek_time.local(),
            decisions: Counter::new(&metrics.decisions),
            skipped: Counter::new(&metrics.skipped),
            previews: Counter::new(&metrics.previews),
            origin_errors: Counter::new(&metrics.origin_errors),
            rejections: Counter::new(&metrics.rejections),
            upload_refusals: metrics.upload_refusals.clone(),
        }
    }

    /// `route` is a route's name, or empty.
    pub fn count_response(&self, route: &str, status: StatusCode, latency: Duration) {
        const CLASSES: [&str; 5] = ["1xx", "2xx", "3xx", "4xx", "5xx"];
        let class = CLASSES.get(usize::from(status.as_u16() / 100 - 1)).unwrap_or(&"other");
        self.requests.count(&[route, class]);
        self.latency.observe(latency.as_secs_f64());
    }

    pub fn count_decision(&self, route: &str, mode: Mode, decision: &Decision) {
        self.decisions.count(&[route, mode.name(), decision.rule().name(), decision.action().name()]);
        self.peek_time.observe(decision.waited().as_secs_f64());
        if let Some(skipped) = decision.skipped() {
            self.skipped.count(&[skipped.name()]);
        }
    }

    pub fn count_preview(&self, route: &str, decision: &Decision) {
        self.previews.count(&[route, decision.action().name()]);
    }

    pub fn count_origin_error(&self, kind: &'static str) {
        self.origin_errors.count(&[kind]);
    }

    pub fn count_rejection(&self, rejection: Rejection) {
        self.rejections.count(&[rejection.name()]);
    }

    pub fn count_upload_refusal(&self, reason: RefusalReason) {
        self.upload_refusals.with_label_values(&[reason.name()]).inc();
    }

    /// Adds the counts to the process's.
    pub fn flush(&self) {
        let Self {
            requests,
            latency,
            peek_time,
            decisions,
            skipped,
            previews,
            origin_errors,
            rejections,
            ..
        } = self;
        for counter in [requests, decisions, skipped, previews, origin_errors, rejections] {
            counter.0.borrow().flush();
        }
        latency.flush();
        peek_time.flush();
    }
}
