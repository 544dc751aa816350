//! The forwarding service: a request goes to the origin, in HTTP/1.1, and its response comes back.
//!
//! An origin's connection has no task of its own. The request's future polls it, then the response's
//! body does, which saves two wake-ups for each request and closes it when the client goes away.

mod connection;
mod download;
mod failure;
mod pool;
mod upload;

use std::{
    convert::Infallible,
    pin::Pin,
    rc::Rc,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

use bytes::Bytes;
use http::{Request, Response, StatusCode, Version, header, request::Parts};
use hyper::body::Incoming;
use tower::Service;

use self::{
    connection::{Connection, Unanswered},
    failure::Failure,
    pool::Pool,
};
pub use self::{download::Download, upload::Upload};
use super::{fields, metrics::Tally};
use crate::{
    config::{Config, Timeouts, Upstream},
    net::Stream,
};

/// One worker's way to one origin.
pub struct Origin {
    upstream: Upstream,
    timeouts: Timeouts,
    head_size: usize,
    pool: Pool,
    tally: Rc<Tally>,
}

/// An origin as a service. A failure becomes a response, which the layer treats like any other.
#[derive(Clone)]
pub struct Forward(pub Rc<Origin>);

impl Service<Request<Upload>> for Forward {
    type Response = Response<Download>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>>>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Upload>) -> Self::Future {
        let (origin, (head, upload)) = (Rc::clone(&self.0), request.into_parts());
        let may_switch = head.headers.contains_key(header::UPGRADE);
        let Some(connection) = origin.pool.take() else {
            return Box::pin(async move { Ok(origin.forward_afresh(head, upload, may_switch).await) });
        };
        // The origin may be closing this connection just now, unknown to us.
        let spare = head.method.is_idempotent().then(|| Box::new(head.clone()));
        if spare.is_some() {
            upload.keep_a_copy();
        }
        let exchange = connection.exchange(head, upload.clone(), &origin.timeouts);
        Box::pin(async move {
            let (head, upload) = match exchange.await {
                Ok(answered) => return Ok(origin.relay(answered, upload, may_switch)),
                Err(Unanswered::Unsent(head)) => (head, upload),
                Err(Unanswered::Failed(failure)) => match spare.zip(upload.rewound()) {
                    Some(again) if failure.may_be_stale() => again,
                    _ => return Ok(origin.fail(&failure)),
                },
            };
            Ok(Box::pin(origin.forward_afresh(*head, upload, may_switch)).await)
        })
    }
}

impl Origin {
    pub fn new(upstream: &Upstream, config: &Config, tally: &Rc<Tally>) -> Rc<Self> {
        Rc::new(Self {
            upstream: upstream.clone(),
            timeouts: config.timeouts,
            head_size: config.limits.head_size,
            pool: Pool::default(),
            tally: Rc::clone(tally),
        })
    }

    /// Closes the idle connections that the origin has dropped or that have waited too long.
    pub fn sweep(&self) {
        self.pool.sweep(self.timeouts.idle);
    }

    /// Forwards over a new connection, where a failure is final.
    async fn forward_afresh(
        self: &Rc<Self>,
        head: Parts,
        upload: Upload,
        may_switch: bool,
    ) -> Response<Download> {
        let connection = match Connection::open(self).await {
            Ok(connection) => connection,
            Err(failure) => return self.fail(&failure),
        };
        match connection.exchange(head, upload.clone(), &self.timeouts).await {
            Ok(answered) => self.relay(answered, upload, may_switch),
            Err(Unanswered::Unsent(_)) => self.fail(&Failure::Invalid("it closed the connection at once")),
            Err(Unanswered::Failed(failure)) => self.fail(&failure),
        }
    }

    fn relay(
        self: &Rc<Self>,
        (response, connection): (Response<Incoming>, Box<Connection>),
        upload: Upload,
        may_switch: bool,
    ) -> Response<Download> {
        let (mut head, body) = response.into_parts();
        let hop = fields::take_hop(&mut head.headers);
        if hop.has_foreign_coding {
            return self.fail(&Failure::Invalid("it used a transfer coding other than chunked"));
        }
        head.version = Version::HTTP_11;
        if head.status != StatusCode::SWITCHING_PROTOCOLS {
            let download = Download::new(&head, body, connection, upload, self);
            return Response::from_parts(head, download);
        }
        let protocol = hop.upgrade.filter(|protocol| may_switch && fields::is_safe_upgrade(protocol));
        let (Some(protocol), Some(switched)) = (protocol, connection.into_switched()) else {
            return self.fail(&Failure::Invalid("it switched to a protocol that was not asked for"));
        };
        fields::put_hop(&mut head.headers, Some(protocol), false);
        head.extensions.insert(Tunnel(Arc::new(Mutex::new(Some(switched)))));
        Response::from_parts(head, Download::from(""))
    }

    fn fail(&self, failure: &Failure) -> Response<Download> {
        failure.report(self);
        failure.response()
    }
}

/// An origin's connection after a 101.
pub struct Switched {
    pub stream: Stream,
    /// What came right behind the head.
    pub ahead: Bytes,
}

/// Carries a [`Switched`] out through the layer, in the form that an extension must have.
#[derive(Clone)]
pub struct Tunnel(Arc<Mutex<Option<Box<Switched>>>>);

impl Tunnel {
    pub fn take(self) -> Option<Box<Switched>> {
        self.0.lock().ok()?.take()
    }
}
