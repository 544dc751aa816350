//! Sends a request to its origin, and once more where that is safe.
//!
//! An origin may be closing a pooled connection just as a request goes out on it. Then the request is sent
//! again over a new connection, if none of it went out or if it is idempotent.

use std::{
    rc::Rc,
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::future::LocalBoxFuture;
use http::{Request, Response};
use http_body::Body;
use tower::{BoxError, Service};

use super::replay::ReplayBody;
use crate::upstream::{self, Origin, Reuse, UpstreamBody, UpstreamError};

#[derive(Clone)]
pub struct Retry {
    origin: Rc<Origin>,
}

impl Retry {
    pub fn new(origin: Rc<Origin>) -> Self {
        Self { origin }
    }
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static> Service<Request<B>> for Retry {
    type Response = Response<UpstreamBody>;
    type Error = UpstreamError;
    type Future = LocalBoxFuture<'static, Result<Self::Response, UpstreamError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), UpstreamError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let origin = Rc::clone(&self.origin);
        let (mut head, body) = request.into_parts();
        let is_idempotent = head.method.is_idempotent();
        let body = ReplayBody::new(body, is_idempotent);
        Box::pin(async move {
            let mut outcome = upstream::send(&origin, &mut head, body.clone(), Reuse::Allowed).await;
            if let Err(UpstreamError::Stale { was_sent }) = outcome
                && (is_idempotent || !was_sent)
                && let Some(body) = body.rewind()
            {
                outcome = Box::pin(upstream::send(&origin, &mut head, body, Reuse::Never)).await;
            }
            outcome.inspect_err(|error| origin.report(error))
        })
    }
}
