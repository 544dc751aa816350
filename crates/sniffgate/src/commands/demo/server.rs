//! The small HTTP server under the app and the upload host: one request a connection,
//! with bounds on their number and their time.

use std::{convert::Infallible, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::Full;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use sniffgate_transport::net;
use tokio::{
    io,
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::timeout,
};

pub const MAX_CONNECTIONS: usize = 256;
const MAX_CONNECTION_TIME: Duration = Duration::from_secs(30);
const MAX_HEAD: usize = 64 << 10;

pub type HttpResult = Result<Response<Bytes>, HttpError>;

/// An error response: its status, and the reason in a sentence for the user.
pub struct HttpError {
    status: StatusCode,
    reason: String,
}

impl HttpError {
    pub fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self { status, reason: reason.into() }
    }

    fn into_response(self) -> Response<Bytes> {
        let mut response = own_response("text/plain; charset=utf-8", self.reason + "\n");
        *response.status_mut() = self.status;
        response
    }
}

/// A response of the demo's own, which runs only its own script and which no other page can embed.
pub fn own_response(content_type: &'static str, body: impl Into<Bytes>) -> Response<Bytes> {
    let policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
        base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
    let mut response = Response::new(body.into());
    for (name, value) in [
        (header::CONTENT_TYPE, content_type),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::CACHE_CONTROL, "no-store"),
        (header::HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
        (header::HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub async fn serve<F>(listener: TcpListener, answer: impl Fn(Request<Incoming>) -> F + Send + Sync + 'static)
where
    F: Future<Output = HttpResult> + Send + 'static,
{
    let answer = Arc::new(answer);
    let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
        let (socket, _) = net::accept(&listener).await;
        let answer = Arc::clone(&answer);
        tokio::spawn(async move {
            let _ = timeout(MAX_CONNECTION_TIME, serve_connection(socket, &*answer)).await;
            drop(slot);
        });
    }
}

async fn serve_connection<F: Future<Output = HttpResult>>(
    mut socket: TcpStream,
    answer: impl Fn(Request<Incoming>) -> F,
) {
    let service = service_fn(|request| {
        let outcome = answer(request);
        async { Ok::<_, Infallible>(outcome.await.unwrap_or_else(HttpError::into_response).map(Full::new)) }
    });
    let mut builder = http1::Builder::new();
    builder.keep_alive(false).max_buf_size(MAX_HEAD);
    let _ = builder.serve_connection(TokioIo::new(&mut socket), service).await;
    // Closing on a refused upload's unread bytes would reset the connection, and lose the refusal.
    let _ = io::copy(&mut socket, &mut io::sink()).await;
}
