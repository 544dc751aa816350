//! The process's Prometheus metrics. Every label's value is a constant of ours or comes from the configuration.
//!
//! Each series exists at zero before its first event. `increase()` cannot see a step from nothing to one.

use std::{
    collections::{HashMap, HashSet},
    time::UNIX_EPOCH,
};

use prometheus::{
    Histogram, HistogramOpts, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, TextEncoder,
    core::Collector,
};
use sniffgate_engine::Rule;
use sniffgate_transport::upstream::UpstreamError;
use tower_sniffgate::{Action, Mode, RefusalReason, Skipped};

use crate::{rejection::Rejection, tls::Validity};

const SECONDS: [f64; 12] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];
/// A status's class is found by its first digit. The last stands for 600 and above.
pub(super) const STATUS_CLASSES: [&str; 6] = ["1xx", "2xx", "3xx", "4xx", "5xx", "other"];
/// The `route` of a request that has none.
pub(super) const NO_ROUTE: &str = "";

/// The whole process's figures.
pub struct Metrics {
    registry: Registry,
    open_connections: IntGauge,
    max_connections: IntGauge,
    certificate_expiry: IntGaugeVec,
    reloads: IntCounterVec,
    last_reload_succeeded: IntGauge,
    origin_up: IntGaugeVec,
    pub(super) requests: IntCounterVec,
    pub(super) request_bytes: IntCounterVec,
    pub(super) response_bytes: IntCounterVec,
    pub(super) latency: Histogram,
    pub(super) peek_time: Histogram,
    pub(super) decisions: IntCounterVec,
    pub(super) skipped: IntCounterVec,
    pub(super) previews: IntCounterVec,
    origin_errors: IntCounterVec,
    rejections: IntCounterVec,
    upload_refusals: IntCounterVec,
    dry_run_refusals: IntCounterVec,
}

impl Metrics {
    pub fn new() -> prometheus::Result<Self> {
        let metrics = Self::register()?;
        declare(&metrics.origin_errors, UpstreamError::KINDS.iter().map(|&kind| [kind]));
        declare(&metrics.rejections, Rejection::ALL.iter().map(|rejection| [rejection.name()]));
        declare(&metrics.skipped, Skipped::ALL.iter().map(|skipped| [skipped.name()]));
        // A body that stalls or breaks is counted among the other refusals.
        let is_own = |reason: &&_| !matches!(reason, RefusalReason::Timeout | RefusalReason::Broken);
        for refusals in [&metrics.upload_refusals, &metrics.dry_run_refusals] {
            declare(refusals, RefusalReason::ALL.iter().filter(is_own).map(|reason| [reason.name()]));
        }
        declare(&metrics.reloads, [["success"], ["failure"]]);
        metrics.declare_traffic(NO_ROUTE);
        metrics.last_reload_succeeded.set(1);
        Ok(metrics)
    }

    fn register() -> prometheus::Result<Self> {
        fn register<C: Collector + Clone + 'static>(registry: &Registry, metric: C) -> prometheus::Result<C> {
            registry.register(Box::new(metric.clone())).map(|()| metric)
        }
        let registry = Registry::new_custom(Some("sniffgate".to_owned()), None)?;
        let counter = |name: &str, labels: &[&str], help: &str| {
            register(&registry, IntCounterVec::new(Opts::new(name, help), labels)?)
        };
        let gauge = |name: &str, help: &str| register(&registry, IntGauge::new(name, help)?);
        let gauges = |name: &str, labels: &[&str], help: &str| {
            register(&registry, IntGaugeVec::new(Opts::new(name, help), labels)?)
        };
        let histogram = |name: &str, help: &str| {
            let options = HistogramOpts::new(name, help).buckets(SECONDS.to_vec());
            register(&registry, Histogram::with_opts(options)?)
        };
        gauges("build_info", &["version"], "Always 1. The label is the program's version.")?
            .with_label_values(&[env!("CARGO_PKG_VERSION")])
            .set(1);
        Ok(Self {
            open_connections: gauge("open_connections", "Connections from clients.")?,
            max_connections: gauge("max_connections", "The limit on connections from clients.")?,
            certificate_expiry: gauges(
                "certificate_expiry_timestamp_seconds",
                &["file"],
                "When a certificate that is in use expires.",
            )?,
            reloads: counter("reloads_total", &["outcome"], "Attempts to reload the configuration.")?,
            last_reload_succeeded: gauge("last_reload_succeeded", "0 after a failed reload, or else 1.")?,
            requests: counter(
                "requests_total",
                &["route", "status"],
                "Requests answered, by class of status.",
            )?,
            request_bytes: counter("request_bytes_total", &["route"], "Bytes of requests' bodies.")?,
            response_bytes: counter("response_bytes_total", &["route"], "Bytes of responses' bodies.")?,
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
            origin_up: gauges(
                "origin_up",
                &["origin"],
                "0 from a failure to answer until the next answer, or else 1.",
            )?,
            origin_errors: counter("origin_errors_total", &["kind"], "Failures of origins.")?,
            rejections: counter("refusals_total", &["reason"], "Requests and connections turned away.")?,
            upload_refusals: counter(
                "upload_refusals_total",
                &["reason"],
                "Uploads that the check refused.",
            )?,
            dry_run_refusals: counter(
                "upload_dry_run_refusals_total",
                &["reason"],
                "Uploads that the check would have refused.",
            )?,
            registry,
        })
    }

    /// Makes a route's series. Those that it already has keep their counts.
    pub fn declare_route(&self, route: &str, mode: Mode) {
        self.declare_traffic(route);
        let actions = match mode {
            Mode::Observe => &[Action::None],
            Mode::Rewrite => &[Action::None, Action::Relabel][..],
            _ => Action::ALL,
        };
        for action in actions {
            let labels = Rule::ALL.iter().map(|rule| [route, mode.name(), rule.name(), action.name()]);
            declare(&self.decisions, labels);
        }
        if mode == Mode::Observe {
            declare(&self.previews, Action::ALL.iter().map(|action| [route, action.name()]));
        }
    }

    /// Removes the series of routes with other names.
    pub fn keep_routes(&self, names: &HashSet<&str>) {
        for counters in
            [&self.requests, &self.request_bytes, &self.response_bytes, &self.decisions, &self.previews]
        {
            for series in counters.collect().iter().flat_map(|family| family.get_metric()) {
                let labels: HashMap<_, _> =
                    series.get_label().iter().map(|label| (label.name(), label.value())).collect();
                if labels.get("route").is_some_and(|&route| route != NO_ROUTE && !names.contains(route)) {
                    let _ = counters.remove(&labels);
                }
            }
        }
    }

    fn declare_traffic(&self, route: &str) {
        declare(&self.requests, STATUS_CLASSES.map(|class| [route, class]));
        declare(&self.request_bytes, [[route]]);
        declare(&self.response_bytes, [[route]]);
    }

    pub fn set_max_connections(&self, limit: usize) {
        self.max_connections.set(limit as i64);
    }

    pub fn set_certificates<'a>(&self, certificates: impl Iterator<Item = &'a Validity>) {
        self.certificate_expiry.reset();
        for Validity { file, not_after, .. } in certificates {
            let seconds = not_after.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
            self.certificate_expiry.with_label_values(&[file.to_string_lossy()]).set(seconds as i64);
        }
    }

    pub fn count_rejection(&self, rejection: Rejection) {
        self.rejections.with_label_values(&[rejection.name()]).inc();
    }

    pub fn count_origin_error(&self, kind: &'static str) {
        self.origin_errors.with_label_values(&[kind]).inc();
    }

    pub fn count_upload_refusal(&self, reason: RefusalReason) {
        self.upload_refusals.with_label_values(&[reason.name()]).inc();
    }

    pub fn count_dry_run_refusal(&self, reason: RefusalReason) {
        self.dry_run_refusals.with_label_values(&[reason.name()]).inc();
    }

    pub fn count_reload(&self, succeeded: bool) {
        self.reloads.with_label_values(&[if succeeded { "success" } else { "failure" }]).inc();
        self.last_reload_succeeded.set(succeeded.into());
    }

    /// `origins` has each origin's name, and whether it is up.
    pub fn render(&self, open_connections: usize, origins: Vec<(String, bool)>) -> String {
        self.origin_up.reset();
        for (name, is_up) in origins {
            self.origin_up.with_label_values(&[name]).set(is_up.into());
        }
        self.open_connections.set(open_connections as i64);
        TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }
}

/// Makes the series with these labels, at zero.
fn declare<'a, const N: usize>(counters: &IntCounterVec, series: impl IntoIterator<Item = [&'a str; N]>) {
    for labels in series {
        counters.with_label_values(&labels);
    }
}
