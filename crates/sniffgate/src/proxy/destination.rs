//! The innermost service of a route: one origin, a list of origins, a private bucket or a directory.

use std::{
    convert::Infallible,
    rc::Rc,
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::future::LocalBoxFuture;
use http::{Request, Response, StatusCode};
use http_body::Body;
use sniffgate_transport::upstream::UpstreamError;
use tower::{BoxError, Service};

use super::{
    bucket::Bucket,
    failover::{Addressing, Failover},
    node::Node,
    origin_body::OriginBody,
    replay::ReplayBody,
    resume,
};
use crate::{
    config::Config,
    directory::Directory,
    rejection::{Rejection, plain_text, status_text},
    route::{Route, SentHost},
};

#[derive(Clone)]
pub enum Destination {
    Origin(Rc<Node>),
    Origins(Rc<Failover>),
    Bucket(Rc<Bucket>),
    Directory(Rc<Directory>),
}

impl Destination {
    /// `origins` has one for each of the configuration's upstreams.
    pub fn new(config: &Config, route: &Route, origins: &[Rc<Node>]) -> Self {
        let failover = |addressing| {
            let nodes = route.upstreams.iter().map(|&index| Rc::clone(&origins[index]));
            Rc::new(Failover::new(nodes.collect(), addressing))
        };
        if let Some(root) = &route.root {
            let closed = config.closed_to(route).cloned().collect();
            return Self::Directory(Rc::new(Directory::new(root, closed, config.timeouts.origin_head)));
        }
        if let Some(signer) = &route.s3 {
            return Self::Bucket(Rc::new(Bucket {
                route: route.name.clone(),
                prefix: route.mapping.as_ref().map_or("", |mapping| mapping.to()).to_owned(),
                provider: signer.provider().clone(),
                stores: failover(Addressing::Signed(signer.clone())),
            }));
        }
        match route.upstreams[..] {
            [only] => Self::Origin(Rc::clone(&origins[only])),
            _ if route.sent_host != SentHost::Client => Self::Origins(failover(Addressing::ByName)),
            _ => Self::Origins(failover(Addressing::AsItCame)),
        }
    }
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static> Service<Request<B>> for Destination {
    type Response = Response<OriginBody>;
    type Error = Infallible;
    type Future = LocalBoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    /// Each kind has a future of its own, so that none pays for the size of another's.
    fn call(&mut self, request: Request<B>) -> Self::Future {
        match self.clone() {
            Self::Origin(origin) => {
                let (mut head, body) = request.into_parts();
                let body = ReplayBody::new(body, head.method.is_idempotent());
                Box::pin(async move {
                    let outcome = origin.send(&mut head, body).await;
                    Ok(outcome
                        .map_or_else(response_for, |found| found.map(|body| OriginBody::Remote(body.into()))))
                })
            }
            Self::Origins(origins) => Box::pin(async move {
                let outcome = resume::send(&origins, request).await;
                Ok(outcome.map_or_else(response_for, |found| found.map(OriginBody::Remote)))
            }),
            Self::Bucket(bucket) => {
                Box::pin(async move { Ok(bucket.read(request.map(drop)).await.unwrap_or_else(response_for)) })
            }
            Self::Directory(directory) => Box::pin(async move {
                let body = |file: Option<_>| file.map_or(OriginBody::Omitted, OriginBody::File);
                Ok(directory.read(request.map(drop)).await.map_or_else(status_text, |found| found.map(body)))
            }),
        }
    }
}

/// What the client gets in place of the origin's answer.
fn response_for(error: UpstreamError) -> Response<OriginBody> {
    if let Some(rejection) = Rejection::of(&error) {
        return rejection.response();
    }
    let (status, text) = match error {
        UpstreamError::ConnectTimeout | UpstreamError::HeadTimeout | UpstreamError::UploadTimeout => {
            (StatusCode::GATEWAY_TIMEOUT, "The origin took too long.\n")
        }
        UpstreamError::TooManyConnections => {
            (StatusCode::SERVICE_UNAVAILABLE, "The origin is busy. Try again.\n")
        }
        UpstreamError::Connect(_) => (StatusCode::BAD_GATEWAY, "The origin could not be reached.\n"),
        _ => (StatusCode::BAD_GATEWAY, "The origin gave no valid response.\n"),
    };
    plain_text(status, OriginBody::Text(text.into()))
}
