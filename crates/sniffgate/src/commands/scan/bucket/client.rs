//! Sends requests to a store, on connections that are kept, and tries a read again after a passing failure.

use std::{rc::Rc, thread, time::Duration};

use anyhow::anyhow;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, header, request};
use http_body_util::{BodyExt, Full};
use sniffgate_transport::{
    InFlight,
    net::Endpoint,
    upstream::{self, Origin, Pool, Reuse, UpstreamError},
};
use tokio::{
    sync::{mpsc, oneshot},
    task::{LocalSet, spawn_local},
};

use super::reply::Reply;
use crate::{
    config::{Limits, Timeouts},
    duration,
    inspect::{Fetcher, TimeLimit},
    server,
};

/// The pause before each further attempt. Stores fail a request now and then, and expect it to be sent again.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(200), Duration::from_secs(1)];

/// Room for any document about one object.
const MAX_DOCUMENT: usize = 256 << 10;

const USER_AGENT: &str = concat!("sniffgate/", env!("CARGO_PKG_VERSION"));

/// It follows no redirect, since a signature holds for one server alone.
///
/// The transport's connections stay on one thread, so it has a thread of its own, which ends when it is dropped.
pub struct Client(mpsc::UnboundedSender<(Job, Answer)>);

type Answer = oneshot::Sender<anyhow::Result<Reply>>;

struct Job {
    store: Endpoint,
    head: request::Parts,
    body: Bytes,
    limit: usize,
    extra_time: Duration,
}

/// A request about an object, or with an empty `key` about the bucket itself.
pub struct Call<'a> {
    pub method: Method,
    pub key: &'a [u8],
    /// Empty, or with its `?`.
    pub query: &'a str,
    pub fields: HeaderMap,
    pub body: Bytes,
    /// How many bytes of the answer's body are read at most.
    pub limit: usize,
    /// How much longer than `--timeout` it may take.
    pub extra_time: Duration,
}

impl<'a> Call<'a> {
    pub fn new(method: Method, key: &'a [u8]) -> Self {
        Self {
            method,
            key,
            query: "",
            fields: HeaderMap::new(),
            body: Bytes::new(),
            limit: MAX_DOCUMENT,
            extra_time: Duration::ZERO,
        }
    }
}

impl Client {
    pub fn start(fetcher: Fetcher) -> anyhow::Result<Self> {
        let (sender, mut inbox) = mpsc::unbounded_channel::<(Job, Answer)>();
        let runtime = server::runtime()?;
        let mut serve = async move || {
            let mut latest = None;
            while let Some((job, answer)) = inbox.recv().await {
                match origin(&job.store, &fetcher, &mut latest) {
                    Ok(origin) => drop(spawn_local(job.answer(origin, fetcher.time_limit(), answer))),
                    Err(error) => drop(answer.send(Err(error))),
                }
            }
        };
        thread::Builder::new().spawn(move || LocalSet::new().block_on(&runtime, serve()))?;
        Ok(Self(sender))
    }

    /// Reads at most `limit` bytes of the body. The time limit covers all attempts.
    pub async fn send(
        &self,
        store: &Endpoint,
        mut head: request::Parts,
        body: Bytes,
        limit: usize,
        extra_time: Duration,
    ) -> anyhow::Result<Reply> {
        head.headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        let (answer, reply) = oneshot::channel();
        // If the thread is gone, the wait for its reply says so.
        let _ = self.0.send((Job { store: store.clone(), head, body, limit, extra_time }, answer));
        reply.await?
    }
}

/// Only the `latest` store's connections are kept, so that many buckets take no more descriptors than one.
fn origin(
    store: &Endpoint,
    fetcher: &Fetcher,
    latest: &mut Option<(Endpoint, Rc<Pool>)>,
) -> anyhow::Result<Rc<Origin>> {
    if let Some((_, pool)) = latest.take_if(|(latest, _)| latest != store) {
        pool.retire_connections();
    }
    let (_, pool) = latest.get_or_insert_with(|| (store.clone(), Pool::new(InFlight::default())));
    let connect = store.connector(fetcher.tls(store)?.cloned());
    // Only --timeout is to end a wait.
    let never = duration::MAX;
    let timeouts = Timeouts { connect: never, origin_head: never, body: never, ..Timeouts::default() };
    Ok(Origin::new(connect, Rc::clone(pool), Limits::default().into(), timeouts.into(), |_| {}))
}

impl Job {
    async fn answer(self, origin: Rc<Origin>, time_limit: TimeLimit, to: Answer) {
        let attempts = async {
            let mut outcome = self.attempt(&origin).await;
            // Only the caller can tell whether a write is still wanted.
            let pauses: &[_] = if self.head.method.is_safe() { &PAUSES } else { &[] };
            for &pause in pauses {
                if outcome.as_ref().is_ok_and(|reply| !reply.may_pass()) {
                    break;
                }
                tokio::time::sleep(pause).await;
                outcome = self.attempt(&origin).await;
            }
            Ok(outcome)
        };
        let outcome = time_limit.extended(self.extra_time).enforce(attempts).await;
        let _ = to.send(outcome.unwrap_or_else(|late| Err(late.into())));
    }

    async fn attempt(&self, origin: &Rc<Origin>) -> anyhow::Result<Reply> {
        let body = Full::new(self.body.clone());
        let response = upstream::send(origin, &mut self.head.clone(), body, Reuse::Allowed).await;
        let response = response.map_err(|error| match error {
            UpstreamError::Connect(_) => anyhow!("{}: cannot connect: {error}", self.store),
            _ => anyhow!("no answer in HTTP from {}: {error}", self.store),
        });
        let (head, mut incoming) = response?.into_parts();

        let mut body = Vec::new();
        while body.len() <= self.limit
            && let Some(frame) = incoming.frame().await
        {
            body.extend_from_slice(&frame?.into_data().unwrap_or_default());
        }
        let is_cut = body.len() > self.limit;
        body.truncate(self.limit);
        Ok(Reply { head, body, is_cut })
    }
}
