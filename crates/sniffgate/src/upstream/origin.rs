//! An origin as one worker sees it: its settings, its pool, and opening connections to it.

use std::{cell::Cell, io, pin::Pin, rc::Rc};

use tokio::time::timeout;

use super::{
    error::UpstreamError,
    pool::{Connection, Pool, Slot},
};
use crate::{
    config::{Config, Limits, Timeouts, Upstream},
    net::{Deadline, Socket, descriptors},
    telemetry::{LocalMetrics, OriginState},
    text::Printable,
};

/// How often a connection is tried while descriptors are short.
const ATTEMPTS: usize = 5;

/// Opens a connection. Tests give one that stays in memory.
pub type Connector = Box<dyn Fn() -> Pin<Box<dyn Future<Output = io::Result<Socket>>>>>;

/// An origin under one configuration.
pub struct Origin {
    name: String,
    connector: Connector,
    pub(super) timeouts: Timeouts,
    pub(super) head_size: usize,
    pub(super) pool: Rc<Pool>,
    generation: u64,
    state: OriginState,
    /// Whether this worker is asking it whether it is back.
    pub(super) is_watched: Cell<bool>,
    metrics: Rc<LocalMetrics>,
}

impl Origin {
    pub(super) fn new(
        name: String,
        connector: Connector,
        pool: Rc<Pool>,
        (limits, timeouts): (Limits, Timeouts),
        metrics: Rc<LocalMetrics>,
    ) -> Rc<Self> {
        pool.configure(limits.origin_connections, timeouts.idle);
        let generation = pool.generation();
        Rc::new(Self {
            state: metrics.origin_state(&name),
            is_watched: Cell::new(false),
            name,
            connector,
            timeouts,
            head_size: limits.head_size,
            pool,
            generation,
            metrics,
        })
    }

    /// For when every slot is in use.
    pub(super) async fn wait_for_slot(&self) -> Result<Slot, UpstreamError> {
        timeout(self.timeouts.connect, self.pool.slot())
            .await
            .ok()
            .flatten()
            .ok_or(UpstreamError::TooManyConnections)
    }

    pub(super) async fn connect(&self) -> Result<Connection, UpstreamError> {
        let connecting = async {
            for failures in 1..ATTEMPTS {
                match (self.connector)().await {
                    Err(error) if descriptors::is_shortage(&error) => descriptors::make_room(failures).await,
                    outcome => return outcome,
                }
            }
            (self.connector)().await
        };
        let socket =
            timeout(self.timeouts.connect, connecting).await.map_err(|_| UpstreamError::ConnectTimeout)?;
        Ok(Connection { socket: socket.map_err(UpstreamError::Connect)?, deadline: Deadline::new() })
    }

    /// Gives back a connection that can carry another request.
    pub(super) fn keep(&self, connection: Connection) {
        self.pool.put(connection, self.generation);
    }

    pub fn is_up(&self) -> bool {
        self.state.is_up()
    }

    /// The state is shared, so it is written only when it changes.
    pub fn note_answer(&self) {
        if !self.is_up() {
            self.state.set(true);
            tracing::info!(upstream = %self.name, "the origin is back");
        }
    }

    /// Counts a failure, and logs it if it is the origin's.
    pub fn report(&self, error: &UpstreamError) {
        match error {
            UpstreamError::Client(rejection) => return self.metrics.count_rejection(*rejection),
            // The upload check answers in the origin's place, and that answer is counted.
            UpstreamError::Disallowed(_) => return,
            _ => {}
        }
        if error.shows_origin_down() {
            self.state.set(false);
        }
        self.metrics.count_origin_error(error.kind());
        let cause = Printable(error.to_string());
        tracing::warn!(upstream = %self.name, kind = error.kind(), %cause, "the origin failed");
    }

    /// As [`report`](Self::report), once the origin's head is on its way to the client and nothing can replace it.
    pub fn report_after_head(&self, error: &UpstreamError) {
        let UpstreamError::Disallowed(reason) = *error else { return self.report(error) };
        self.metrics.count_upload_refusal(reason);
        tracing::warn!(upstream = %self.name, %reason, "refused an upload that the origin had already answered");
    }
}

/// One worker's pools. They outlive a configuration, so a reload neither strands a connection nor resets a limit.
#[derive(Default)]
pub struct Origins(Vec<(Upstream, Rc<Pool>)>);

impl Origins {
    /// An origin for each of the configuration's upstreams, in their order.
    pub fn configure(&mut self, config: &Config, metrics: &Rc<LocalMetrics>) -> Vec<Rc<Origin>> {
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

        let settings = (config.limits, config.timeouts);
        let origins = self.0.iter().map(|(upstream, pool)| {
            let name = upstream.endpoint.to_string();
            Origin::new(name, connector(upstream.clone()), Rc::clone(pool), settings, Rc::clone(metrics))
        });
        origins.collect()
    }
}

fn connector(upstream: Upstream) -> Connector {
    let upstream = Rc::new(upstream);
    Box::new(move || {
        let upstream = Rc::clone(&upstream);
        Box::pin(async move { upstream.endpoint.connect(upstream.tls.as_ref()).await.map(Socket::new) })
    })
}
