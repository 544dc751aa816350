//! Sends GETs to a store, on connections that are kept, and tries again after a passing failure.

use std::{rc::Rc, thread, time::Duration};

use anyhow::anyhow;
use http::{HeaderValue, StatusCode, header, request, response};
use http_body_util::{BodyExt, Empty};
use sniffgate_transport::{
    InFlight,
    net::Endpoint,
    upstream::{self, Origin, Pool, Reuse, UpstreamError},
};
use tokio::{
    sync::{mpsc, oneshot},
    task::{LocalSet, spawn_local},
};

use crate::{
    config::{Limits, Timeouts},
    duration,
    inspect::{Fetcher, TimeLimit},
    server,
};

/// The pause before each further attempt. Stores fail a request now and then, and expect it to be sent again.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(200), Duration::from_secs(1)];

const USER_AGENT: &str = concat!("sniffgate/", env!("CARGO_PKG_VERSION"));

/// It follows no redirect, since a signature holds for one server alone.
///
/// The transport's connections stay on one thread, so it has a thread of its own, which ends when it is dropped.
pub struct Client(mpsc::UnboundedSender<(Get, Answer)>);

type Answer = oneshot::Sender<anyhow::Result<Reply>>;

struct Get {
    store: Endpoint,
    head: request::Parts,
    limit: usize,
}

/// A response with the start of its body.
pub struct Reply {
    pub head: response::Parts,
    pub body: Vec<u8>,
    /// Whether the body went on past the limit.
    pub is_cut: bool,
}

impl Client {
    pub fn start(fetcher: Fetcher) -> anyhow::Result<Self> {
        let (sender, mut inbox) = mpsc::unbounded_channel::<(Get, Answer)>();
        let runtime = server::runtime()?;
        let mut serve = async move || {
            let mut latest = None;
            while let Some((get, answer)) = inbox.recv().await {
                match origin(&get.store, &fetcher, &mut latest) {
                    Ok(origin) => drop(spawn_local(get.answer(origin, fetcher.time_limit(), answer))),
                    Err(error) => drop(answer.send(Err(error))),
                }
            }
        };
        thread::Builder::new().spawn(move || LocalSet::new().block_on(&runtime, serve()))?;
        Ok(Self(sender))
    }

    /// Reads at most `limit` bytes of the body. The time limit covers all attempts.
    pub async fn get(
        &self,
        store: &Endpoint,
        mut head: request::Parts,
        limit: usize,
    ) -> anyhow::Result<Reply> {
        head.headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        let (answer, reply) = oneshot::channel();
        // If the thread is gone, the wait for its reply says so.
        let _ = self.0.send((Get { store: store.clone(), head, limit }, answer));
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

impl Get {
    async fn answer(self, origin: Rc<Origin>, time_limit: TimeLimit, to: Answer) {
        let attempts = async {
            let mut outcome = self.attempt(&origin).await;
            for pause in PAUSES {
                if outcome.as_ref().is_ok_and(|reply| !may_pass(reply.head.status)) {
                    break;
                }
                tokio::time::sleep(pause).await;
                outcome = self.attempt(&origin).await;
            }
            Ok(outcome)
        };
        let _ = to.send(time_limit.enforce(attempts).await.unwrap_or_else(|late| Err(late.into())));
    }

    async fn attempt(&self, origin: &Rc<Origin>) -> anyhow::Result<Reply> {
        let response = upstream::send(origin, &mut self.head.clone(), Empty::new(), Reuse::Allowed).await;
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

fn may_pass(status: StatusCode) -> bool {
    matches!(status.as_u16(), 429 | 500 | 502..=504)
}
