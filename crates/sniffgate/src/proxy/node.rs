//! One upstream server as a worker sees it: sending it a request, and keeping track of whether it is up.

use std::{
    cell::Cell,
    rc::{Rc, Weak},
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, header, request::Parts};
use http_body::Body;
use http_body_util::Empty;
use sniffgate_policy::is_event_stream;
use sniffgate_transport::{
    net::Endpoint,
    upstream::{self, Origin, Pool, Reuse, UpstreamBody, UpstreamError},
};
use tokio::{
    task::spawn_local,
    time::{sleep, timeout},
};
use tower::BoxError;
use tower_sniffgate::Refusal;

use super::{
    health::{Health, HealthBoard},
    replay::ReplayBody,
};
use crate::{
    config::{Config, Upstream},
    rejection::Rejection,
    telemetry::Metrics,
    text::Printable,
};

/// Between two questions to a node that is down.
const WATCH_PAUSE: Duration = Duration::from_secs(1);

/// An upstream under one configuration.
pub struct Node {
    pub endpoint: Endpoint,
    origin: Rc<Origin>,
    health: Health,
    /// Whether this worker is asking it whether it is back, and how long it waits for each answer.
    is_watched: Cell<bool>,
    watch_timeout: Duration,
    metrics: Arc<Metrics>,
}

/// One worker's pools. They outlive a configuration, so a reload neither strands a connection nor resets a limit.
#[derive(Default)]
pub struct Pools(Vec<(Upstream, Rc<Pool>)>);

impl Pools {
    /// A node for each of the configuration's upstreams, in their order.
    pub fn nodes(&mut self, config: &Config, health: &HealthBoard, metrics: &Arc<Metrics>) -> Vec<Rc<Node>> {
        let mut old = std::mem::take(&mut self.0);
        for upstream in &config.upstreams {
            let kept = old.iter().position(|(before, _)| before.is_same_as(upstream));
            let pool = kept.map_or_else(Pool::new, |index| old.swap_remove(index).1);
            // The authorities that vouched for its connections may have changed on disk.
            if upstream.tls.is_some() {
                pool.retire_connections();
            }
            self.0.push((upstream.clone(), pool));
        }
        old.iter().for_each(|(_, pool)| pool.retire_connections());

        let node = |(upstream, pool): &(Upstream, _)| Node {
            endpoint: upstream.endpoint.clone(),
            origin: origin(upstream, Rc::clone(pool), config, Arc::clone(metrics)),
            health: health.of(&upstream.endpoint.to_string()),
            is_watched: Cell::new(false),
            watch_timeout: config.timeouts.connect,
            metrics: Arc::clone(metrics),
        };
        self.0.iter().map(node).map(Rc::new).collect()
    }
}

fn origin(upstream: &Upstream, pool: Rc<Pool>, config: &Config, metrics: Arc<Metrics>) -> Rc<Origin> {
    let endpoint = upstream.endpoint.clone();
    let on_late_failure = move |error: &_| match upload_refusal(error) {
        Some(refusal) => {
            let reason = refusal.reason();
            metrics.count_upload_refusal(reason);
            tracing::warn!(upstream = %endpoint, %reason, "refused an upload that the origin had already answered");
        }
        None => report(&endpoint, &metrics, error),
    };
    let connect = upstream.endpoint.connector(upstream.tls.clone());
    Origin::new(connect, pool, config.limits.into(), config.timeouts.into(), on_late_failure)
}

impl Node {
    /// Sends a request, and once more where that is safe.
    ///
    /// A server may be closing a pooled connection just as a request goes out on it. Then the request is sent
    /// again over a new connection, if none of it went out or if it is idempotent.
    pub async fn send<B>(
        &self,
        head: &mut Parts,
        body: ReplayBody<B>,
    ) -> Result<Response<UpstreamBody>, UpstreamError>
    where
        B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
    {
        let mut outcome = upstream::send(&self.origin, head, body.clone(), Reuse::Allowed).await;
        if let Err(UpstreamError::Stale { was_sent }) = outcome
            && (head.method.is_idempotent() || !was_sent)
            && let Some(body) = body.rewind()
        {
            outcome = Box::pin(upstream::send(&self.origin, head, body, Reuse::Never)).await;
        }
        match &mut outcome {
            Ok(response) => {
                self.note_answer();
                if response.body().is_arriving() && is_event_stream(response.headers()) {
                    response.body_mut().allow_long_silence();
                }
            }
            // The upload check answers in the origin's place, and that answer is counted.
            Err(error) if upload_refusal(error).is_some() => {}
            Err(error) => {
                if error.shows_origin_down() {
                    self.health.set(false);
                }
                report(&self.endpoint, &self.metrics, error);
            }
        }
        outcome
    }

    pub fn is_up(&self) -> bool {
        self.health.is_up()
    }

    /// The state is shared, so it is written only when it changes.
    fn note_answer(&self) {
        if !self.is_up() {
            self.health.set(true);
            tracing::info!(upstream = %self.endpoint, "the origin is back");
        }
    }

    /// Asks the node for `OPTIONS /` until it answers, unless that is under way.
    ///
    /// A client's request would have to wait out a timeout to learn the same. A bare connection would not
    /// tell, since a frozen process and a forwarded port both accept one.
    pub fn watch_if_down(self: &Rc<Self>) {
        if !self.is_up() && !self.is_watched.replace(true) {
            spawn_local(watch(Rc::downgrade(self)));
        }
    }

    async fn answers(&self) -> bool {
        let (mut head, body) = Request::new(Empty::<Bytes>::new()).into_parts();
        head.method = Method::OPTIONS;
        head.headers.insert(header::HOST, self.endpoint.host_field());
        let outcome =
            timeout(self.watch_timeout, upstream::send(&self.origin, &mut head, body, Reuse::Never));
        matches!(outcome.await, Ok(Ok(response)) if response.status() != StatusCode::SERVICE_UNAVAILABLE)
    }
}

/// It also ends once a reload has replaced the node.
async fn watch(node: Weak<Node>) {
    loop {
        sleep(WATCH_PAUSE).await;
        let Some(node) = node.upgrade() else { return };
        if node.is_up() || node.answers().await {
            node.note_answer();
            return node.is_watched.set(false);
        }
    }
}

/// The upload check's reason, if it was the check that broke the request's body off.
fn upload_refusal(error: &UpstreamError) -> Option<&Refusal> {
    if let UpstreamError::BrokenUpload(cause) = error { cause.downcast_ref() } else { None }
}

/// Counts a failure, and logs it if it is the origin's.
fn report(endpoint: &Endpoint, metrics: &Metrics, error: &UpstreamError) {
    if let Some(rejection) = Rejection::of(error) {
        return metrics.count_rejection(rejection);
    }
    metrics.count_origin_error(error.kind());
    let cause = Printable(error.to_string());
    tracing::warn!(upstream = %endpoint, kind = error.kind(), %cause, "the origin failed");
}
