//! One upstream server as a worker sees it: sending it a request, and what the outcome says of its health.

use std::{cell::Cell, rc::Rc, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{Response, StatusCode, request::Parts};
use http_body::Body;
use sniffgate_policy::is_event_stream;
use sniffgate_transport::{
    InFlight,
    net::{Connector, Endpoint, descriptors},
    upstream::{self, Origin, Pool, Reuse, UpstreamBody, UpstreamError},
};
use tokio::time::Instant;
use tower::BoxError;
use tower_sniffgate::Refusal;

use super::{
    health::{Evidence, Health, HealthBoard, Kind},
    replay::ReplayBody,
};
use crate::{
    config::{Config, Timeouts, Upstream},
    rejection::Rejection,
    telemetry::Metrics,
    text::Printable,
};

/// A client that has sent none of its upload for this long may have used up a server's patience.
const STALL: Duration = Duration::from_millis(250);

/// An upstream under one configuration.
pub struct Node {
    pub endpoint: Endpoint,
    pub(super) origin: Rc<Origin>,
    pub(super) health: Health,
    pub(super) timeouts: Timeouts,
    pub(super) watch: Watch,
    metrics: Arc<Metrics>,
}

/// What one worker keeps to [watch](super::watch) a node that is in a list.
#[derive(Default)]
pub(super) struct Watch {
    pub is_probing: Cell<bool>,
    /// When it first had a whole request to answer, after its last answer.
    pub quiet_since: Cell<Option<Instant>>,
    /// How many reads it has been sent since it last answered one.
    pub unanswered_reads: Cell<usize>,
    /// How many requests of each [`Kind`] it has answered.
    pub answers: [Cell<u64>; 2],
}

/// One worker's pools. They outlive a configuration, so a reload neither strands a connection nor resets a limit.
pub struct Pools {
    pools: Vec<(Upstream, Rc<Pool>)>,
    connector: Box<dyn Fn(&Upstream) -> Connector>,
    in_flight: InFlight,
}

impl Pools {
    /// `connector` gives the way to reach an upstream. Uploads count as `in_flight`.
    pub fn new(connector: impl Fn(&Upstream) -> Connector + 'static, in_flight: InFlight) -> Self {
        Self { pools: Vec::new(), connector: Box::new(connector), in_flight }
    }

    /// A node for each of the configuration's upstreams, in their order.
    pub fn nodes(&mut self, config: &Config, health: &HealthBoard, metrics: &Arc<Metrics>) -> Vec<Rc<Node>> {
        let mut old = std::mem::take(&mut self.pools);
        for upstream in &config.upstreams {
            let kept = old.iter().position(|(before, _)| before.is_same_as(upstream));
            let pool =
                kept.map_or_else(|| Pool::new(self.in_flight.clone()), |index| old.swap_remove(index).1);
            // The authorities that vouched for its connections may have changed on disk.
            if upstream.tls.is_some() {
                pool.retire_connections();
            }
            self.pools.push((upstream.clone(), pool));
        }
        old.iter().for_each(|(_, pool)| pool.retire_connections());

        let node = |(upstream, pool): &(Upstream, _)| {
            let endpoint = upstream.endpoint.clone();
            let health = health.of(&endpoint.to_string());
            let origin = Origin::new(
                (self.connector)(upstream),
                Rc::clone(pool),
                config.limits.into(),
                config.timeouts.into(),
                on_late_failure(endpoint.clone(), health.clone(), Arc::clone(metrics)),
            );
            let (timeouts, metrics) = (config.timeouts, Arc::clone(metrics));
            Rc::new(Node { endpoint, origin, health, timeouts, watch: Watch::default(), metrics })
        };
        self.pools.iter().map(node).collect()
    }
}

fn on_late_failure(endpoint: Endpoint, health: Health, metrics: Arc<Metrics>) -> impl Fn(&UpstreamError) {
    move |error| match upload_refusal(error) {
        Some(refusal) => {
            let reason = refusal.reason();
            metrics.count_upload_refusal(reason);
            tracing::warn!(upstream = %endpoint, %reason, "refused an upload that the origin had already answered");
        }
        None => {
            report(&endpoint, &metrics, error);
            if let Some(evidence) = evidence(error, Kind::Read) {
                health.note(evidence);
            }
        }
    }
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
        let kind = kind_of(head, &body);
        let answers_before = self.answers(kind);
        let mut outcome = upstream::send(&self.origin, head, body.clone(), Reuse::Allowed).await;
        if let Err(UpstreamError::Stale { was_sent }) = outcome
            && (head.method.is_idempotent() || !was_sent)
            && let Some(body) = body.clone().rewind()
        {
            outcome = Box::pin(upstream::send(&self.origin, head, body, Reuse::Never)).await;
        }
        match &mut outcome {
            Ok(response) if is_unavailable(response) => self.health.note(Evidence::Suspect(kind)),
            Ok(response) => {
                self.note_answer(Some(kind));
                if response.body().is_arriving() && is_event_stream(response.headers()) {
                    response.body_mut().allow_long_silence();
                }
            }
            // The upload check answers in the origin's place, and that answer is counted.
            Err(error) if upload_refusal(error).is_some() => {}
            Err(error) => {
                report(&self.endpoint, &self.metrics, error);
                let is_excused = match error {
                    // A well server hangs up on a client that stalls.
                    UpstreamError::Closed(_) => {
                        body.awaits_client() && body.waited().is_some_and(|waited| waited >= STALL)
                    }
                    // It is the request that is slow, if the node has answered others meanwhile.
                    UpstreamError::HeadTimeout => self.answers(kind) > answers_before,
                    _ => false,
                };
                if !is_excused && let Some(evidence) = evidence(error, kind) {
                    self.health.note(evidence);
                }
            }
        }
        outcome
    }

    pub(super) fn answers(&self, kind: Kind) -> u64 {
        self.watch.answers[kind as usize].get()
    }

    /// See [`Health::note_answer`].
    pub(super) fn note_answer(&self, kind: Option<Kind>) {
        if self.health.note_answer(kind) {
            tracing::info!(upstream = %self.endpoint, "the origin is back");
        }
    }
}

pub(super) fn kind_of<B>(head: &Parts, body: &ReplayBody<B>) -> Kind {
    if head.method.is_safe() && body.is_absent() { Kind::Read } else { Kind::Write }
}

/// A store says so while it starts or stops.
pub(super) fn is_unavailable<B>(response: &Response<B>) -> bool {
    response.status() == StatusCode::SERVICE_UNAVAILABLE
}

/// The upload check's reason, if it was the check that broke the request's body off.
fn upload_refusal(error: &UpstreamError) -> Option<&Refusal> {
    if let UpstreamError::BrokenUpload(cause) = error { cause.downcast_ref() } else { None }
}

/// Counts a failure. If it is the origin's, it is also logged.
fn report(endpoint: &Endpoint, metrics: &Metrics, error: &UpstreamError) {
    if let Some(rejection) = Rejection::of(error) {
        return metrics.count_rejection(rejection);
    }
    metrics.count_origin_error(error.kind());
    let cause = Printable(error.to_string());
    tracing::warn!(upstream = %endpoint, kind = error.kind(), %cause, "the origin failed");
}

/// What the failure of a request of this kind says of the node.
pub(super) fn evidence(error: &UpstreamError, kind: Kind) -> Option<Evidence> {
    use UpstreamError::*;
    match error {
        Connect(cause) if descriptors::is_shortage(cause) => None,
        Connect(_) | ConnectTimeout => Some(Evidence::Unreachable),
        Closed(_) | HeadTimeout => Some(Evidence::Failed(kind)),
        UploadTimeout => Some(Evidence::Failed(Kind::Write)),
        Invalid(_) | Body(_) | BodyTimeout => Some(Evidence::Suspect(kind)),
        // A well server may close a kept connection, or want no more of an upload.
        Stale { .. } | UploadCut => None,
        TooManyConnections | BadTarget | SlowUpload | BrokenUpload(_) => None,
    }
}
