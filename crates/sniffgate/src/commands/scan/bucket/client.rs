//! Sends GETs to a store, on connections that are kept, and tries again after a passing failure.

use std::{io, sync::Mutex, time::Duration};

use anyhow::Context;
use bytes::Bytes;
use http::{HeaderValue, Request, StatusCode, header, request, response};
use http_body_util::{BodyExt, Empty};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use sniffgate_transport::net::Endpoint;

use crate::inspect::Fetcher;

/// The pause before each further attempt. Stores fail a request now and then, and expect it to be sent again.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(200), Duration::from_secs(1)];

const USER_AGENT: &str = concat!("sniffgate/", env!("CARGO_PKG_VERSION"));

type Connection = SendRequest<Empty<Bytes>>;

/// It follows no redirect, since a request's target holds its signature.
pub struct Client {
    fetcher: Fetcher,
    /// Never more than were once in use at the same time.
    idle: Mutex<Vec<(Endpoint, Connection)>>,
}

/// A response with the start of its body.
pub struct Reply {
    pub head: response::Parts,
    pub body: Vec<u8>,
    /// Whether the body went on past the limit.
    pub is_cut: bool,
}

impl Client {
    pub fn new(fetcher: Fetcher) -> Self {
        Self { fetcher, idle: Mutex::default() }
    }

    /// Reads at most `limit` bytes of the body. The time limit covers all attempts.
    pub async fn get(&self, store: &Endpoint, head: &request::Parts, limit: usize) -> anyhow::Result<Reply> {
        let attempts = async {
            let mut outcome = self.attempt(store, head, limit).await;
            for pause in PAUSES {
                if outcome.as_ref().is_ok_and(|reply| !may_pass(reply.head.status)) {
                    break;
                }
                tokio::time::sleep(pause).await;
                outcome = self.attempt(store, head, limit).await;
            }
            io::Result::Ok(outcome)
        };
        self.fetcher.time_limit().enforce(attempts).await?
    }

    async fn attempt(&self, store: &Endpoint, head: &request::Parts, limit: usize) -> anyhow::Result<Reply> {
        let mut request = Request::from_parts(head.clone(), Empty::new());
        request.headers_mut().insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        let mut connection = self.connection(store).await?;
        let response = connection.send_request(request).await;
        let (head, mut incoming) =
            response.with_context(|| format!("no answer in HTTP from {store}"))?.into_parts();

        let mut body = Vec::new();
        while let Some(frame) = incoming.frame().await {
            body.extend_from_slice(&frame.context("the answer breaks off")?.into_data().unwrap_or_default());
            if body.len() > limit {
                body.truncate(limit);
                return Ok(Reply { head, body, is_cut: true });
            }
        }
        self.idle.lock().expect("no holder panics").push((store.clone(), connection));
        Ok(Reply { head, body, is_cut: false })
    }

    async fn connection(&self, store: &Endpoint) -> anyhow::Result<Connection> {
        let idle = self.idle.lock().expect("no holder panics").pop();
        if let Some((_, mut connection)) = idle.filter(|(server, _)| server == store)
            && connection.ready().await.is_ok()
        {
            return Ok(connection);
        }
        let stream = self.fetcher.connect(store).await.with_context(|| store.to_string())?;
        let (connection, driver) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(driver);
        Ok(connection)
    }
}

fn may_pass(status: StatusCode) -> bool {
    matches!(status.as_u16(), 429 | 500 | 502..=504)
}
