//! `/healthz`, `/readyz` and `/metrics`.

use std::{collections::VecDeque, convert::Infallible, time::Duration};

use futures_util::future::join_all;
use http::{HeaderValue, Method, Request, Response, StatusCode, header};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    sync::watch,
    task::{JoinHandle, spawn_blocking},
    time::timeout,
};

use super::{phase::Phase, port::Port, workers::Shared};
use crate::rejection::plain_text;

/// Past this the oldest connection is closed, so that a crowd of silent ones cannot keep a health check out.
const MAX_CONNECTIONS: usize = 256;
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a process that was replaced stays for the checks that it had accepted.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Admin {
    pub phase: watch::Receiver<Phase>,
    pub shared: Shared,
}

impl Admin {
    /// Accepts connections until the process is replaced, and then gives them a moment to finish.
    pub async fn serve(self, port: Port) {
        let mut phase = self.phase.clone();
        let mut connections: VecDeque<JoinHandle<()>> = VecDeque::new();
        loop {
            let (socket, _) = tokio::select! {
                accepted = port.accept() => accepted,
                _ = phase.wait_for(|&phase| phase == Phase::Replaced) => break,
            };
            connections.retain(|task| !task.is_finished());
            if connections.len() == MAX_CONNECTIONS {
                connections.pop_front().inspect(JoinHandle::abort);
            }
            let admin = self.clone();
            connections.push_back(tokio::spawn(async move {
                let service = service_fn(|request| admin.answer(request));
                let mut builder = http1::Builder::new();
                builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT);
                let _ = builder.serve_connection(TokioIo::new(socket), service).await;
            }));
        }
        drop(port);
        let _ = timeout(GRACE, join_all(connections)).await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Response<String>, Infallible> {
        let mut response = self.response_to(request).await;
        // A monitor that keeps its connection should get to the successor.
        if *self.phase.borrow() == Phase::Replaced {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response)
    }

    async fn response_to(&self, request: Request<Incoming>) -> Response<String> {
        let is_draining = *self.phase.borrow() == Phase::Draining;
        let text = |status, text: &str| plain_text(status, text.to_owned());
        // HAProxy's health checks use OPTIONS unless told otherwise.
        if !matches!(*request.method(), Method::GET | Method::HEAD | Method::OPTIONS) {
            let mut response = text(StatusCode::METHOD_NOT_ALLOWED, "use GET\n");
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("GET, HEAD, OPTIONS"));
            return response;
        }
        match request.uri().path() {
            "/healthz" => text(StatusCode::OK, "ok\n"),
            "/readyz" if is_draining => text(StatusCode::SERVICE_UNAVAILABLE, "draining\n"),
            "/readyz" => text(StatusCode::OK, "ready\n"),
            "/metrics" => {
                let mut response = Response::new(self.scrape().await);
                response
                    .headers_mut()
                    .insert(header::CONTENT_TYPE, HeaderValue::from_static(prometheus::TEXT_FORMAT));
                response
            }
            _ => text(StatusCode::NOT_FOUND, "try /healthz, /readyz or /metrics\n"),
        }
    }

    /// With thousands of routes the text takes long to make, and this thread must go on accepting clients.
    async fn scrape(&self) -> String {
        let Shared { workers, open, health, metrics, reporting } = self.shared.clone();
        let turn = reporting.lock_owned().await;
        // A task of its own keeps the turn, even if the scraper leaves.
        let scraping = tokio::spawn(async move {
            let _turn = turn;
            workers.flush().await;
            spawn_blocking(move || metrics.render(open.count(), health.snapshot())).await
        });
        scraping.await.ok().and_then(Result::ok).unwrap_or_default()
    }
}
