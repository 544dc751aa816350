//! `tower_sniffgate`'s upload check, with its refusals in the proxy's own response body.

use std::{
    task::{Context, Poll},
    time::Duration,
};

use futures_util::{TryFutureExt, future::MapOk};
use http::{Request, Response};
use tower::{Layer, Service};
use tower_sniffgate::{Upload, UploadLayer, UploadPolicy, UploadResponseBody};

use super::origin_body::OriginBody;

type Checked<B> = Response<UploadResponseBody<OriginBody, B>>;

#[derive(Clone)]
pub struct CheckUploads<S>(Upload<S>);

impl<S> CheckUploads<S> {
    /// `timeout` is for a body that stalls before its verdict. From then on the exchange with the origin times it.
    pub fn new(inner: S, policy: &UploadPolicy, timeout: Duration) -> Self {
        // A client's connection waits by itself for a client that is still sending.
        Self(UploadLayer::from(policy.clone()).timeout(timeout).linger(Duration::ZERO).layer(inner))
    }
}

impl<S, B> Service<Request<B>> for CheckUploads<S>
where
    Upload<S>: Service<Request<B>, Response = Checked<B>>,
{
    type Response = Response<OriginBody>;
    type Error = <Upload<S> as Service<Request<B>>>::Error;
    type Future = MapOk<<Upload<S> as Service<Request<B>>>::Future, fn(Checked<B>) -> Self::Response>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.0.poll_ready(cx)
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        self.0
            .call(request)
            .map_ok(|response| response.map(|body| body.into_inner().unwrap_or_else(Into::into)))
    }
}
