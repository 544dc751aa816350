//! One worker's counts since the last scrape.
//!
//! What every request counts goes into plain arrays. Labels are looked up only when a scrape collects it.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use http::StatusCode;
use prometheus::{IntCounterVec, local::LocalHistogram};
use sniffgate_engine::Rule;
use tokio::task::yield_now;
use tower_sniffgate::{Action, Decision, Mode, Skipped};

use super::metrics::{Metrics, NO_ROUTE, STATUS_CLASSES};

/// How many routes are flushed before the worker's requests get a turn.
const ROUTES_AT_ONCE: usize = 64;

pub struct LocalMetrics {
    /// Failures are rare enough to be counted here at once.
    pub shared: Arc<Metrics>,
    /// By name and mode. They outlive a reload, as the requests in flight do.
    routes: RefCell<HashMap<(String, Mode), Rc<RouteMetrics>>>,
    latency: LocalHistogram,
    peek_time: LocalHistogram,
    skipped: [Count; Skipped::ALL.len()],
}

/// An enum's value is its index in these arrays.
#[derive(Default)]
pub struct RouteMetrics {
    requests: [Count; STATUS_CLASSES.len()],
    request_bytes: Count,
    response_bytes: Count,
    decisions: [[Count; Action::ALL.len()]; Rule::ALL.len()],
    previews: [Count; Action::ALL.len()],
}

impl LocalMetrics {
    pub fn new(shared: &Arc<Metrics>) -> Self {
        Self {
            shared: Arc::clone(shared),
            routes: RefCell::default(),
            latency: shared.latency.local(),
            peek_time: shared.peek_time.local(),
            skipped: Default::default(),
        }
    }

    pub fn route(&self, name: &str, mode: Mode) -> Rc<RouteMetrics> {
        Rc::clone(self.routes.borrow_mut().entry((name.to_owned(), mode)).or_default())
    }

    /// Forgets the routes of other names. What their last requests count is never flushed.
    pub fn keep_routes(&self, names: &HashSet<&str>) {
        self.routes.borrow_mut().retain(|(name, _), _| name == NO_ROUTE || names.contains(&**name));
    }

    /// For the requests that have no route.
    pub fn unrouted(&self) -> Rc<RouteMetrics> {
        // They are never decided, so their mode never shows.
        self.route(NO_ROUTE, Mode::Observe)
    }

    pub fn count_response(&self, route: &RouteMetrics, status: StatusCode, latency: Duration) {
        let class = usize::from(status.as_u16() / 100).min(STATUS_CLASSES.len());
        route.requests[class - 1].add(1);
        self.latency.observe(latency.as_secs_f64());
    }

    pub fn count_decision(&self, route: &RouteMetrics, decision: &Decision) {
        route.decisions[decision.rule() as usize][decision.action() as usize].add(1);
        self.peek_time.observe(decision.waited().as_secs_f64());
        if let Some(skipped) = decision.skipped() {
            self.skipped[skipped as usize].add(1);
        }
    }

    /// Adds the counts to the process's.
    pub async fn flush(self: Rc<Self>) {
        let routes: Vec<_> = self.routes.borrow().clone().into_iter().collect();
        for some in routes.chunks(ROUTES_AT_ONCE) {
            some.iter().for_each(|((name, mode), route)| route.flush(&self.shared, name, *mode));
            yield_now().await;
        }
        for (count, skipped) in self.skipped.iter().zip(Skipped::ALL) {
            count.flush(&self.shared.skipped, &[skipped.name()]);
        }
        self.latency.flush();
        self.peek_time.flush();
    }
}

impl RouteMetrics {
    pub fn count_request_bytes(&self, bytes: usize) {
        self.request_bytes.add(bytes as u64);
    }

    pub fn count_response_bytes(&self, bytes: usize) {
        self.response_bytes.add(bytes as u64);
    }

    pub fn count_preview(&self, decision: &Decision) {
        self.previews[decision.action() as usize].add(1);
    }

    fn flush(&self, shared: &Metrics, route: &str, mode: Mode) {
        for (count, class) in self.requests.iter().zip(STATUS_CLASSES) {
            count.flush(&shared.requests, &[route, class]);
        }
        self.request_bytes.flush(&shared.request_bytes, &[route]);
        self.response_bytes.flush(&shared.response_bytes, &[route]);
        for (counts, rule) in self.decisions.iter().zip(Rule::ALL) {
            for (count, action) in counts.iter().zip(Action::ALL) {
                count.flush(&shared.decisions, &[route, mode.name(), rule.name(), action.name()]);
            }
        }
        for (count, action) in self.previews.iter().zip(Action::ALL) {
            count.flush(&shared.previews, &[route, action.name()]);
        }
    }
}

#[derive(Default)]
struct Count(Cell<u64>);

impl Count {
    fn add(&self, amount: u64) {
        self.0.set(self.0.get() + amount);
    }

    fn flush(&self, shared: &IntCounterVec, labels: &[&str]) {
        let amount = self.0.take();
        if amount > 0 {
            shared.with_label_values(labels).inc_by(amount);
        }
    }
}
