//! The service: edits the request, calls the inner service, and hands over to the future.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use http::{Request, Response};
use http_body::Body;
use tower::Service;

use super::{
    future::ResponseFuture,
    predicate::ScopedPolicy,
    probe::{NoProbe, Probe},
};
use crate::body::SniffBody;

/// A service whose responses are sniffed. [`SniffLayer`](crate::SniffLayer) makes one.
#[derive(Clone, Debug)]
pub struct Sniff<S, P = NoProbe> {
    inner: S,
    scoped: Arc<ScopedPolicy>,
    probe: P,
}

impl<S, P> Sniff<S, P> {
    pub(super) fn new(inner: S, scoped: ScopedPolicy, probe: P) -> Self {
        Self { inner, scoped: Arc::new(scoped), probe }
    }

    /// The inner service.
    pub fn get_ref(&self) -> &S {
        &self.inner
    }

    /// The inner service, mutably.
    pub fn get_mut(&mut self) -> &mut S {
        &mut self.inner
    }

    /// Gives the inner service back.
    pub fn into_inner(self) -> S {
        self.inner
    }
}

impl<S, P, ReqBody, B> Service<Request<ReqBody>> for Sniff<S, P>
where
    S: Service<Request<ReqBody>, Response = Response<B>>,
    P: Probe<S, ReqBody>,
    B: Body,
{
    type Response = Response<SniffBody<B>>;
    type Error = S::Error;
    type Future = ResponseFuture<S::Future, B, P::Future>;

    #[inline]
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<ReqBody>) -> Self::Future {
        let request_info = self.scoped.policy.prepare(&mut request);
        let probe = self.probe.prepare(&self.inner, &request, &self.scoped.policy);
        ResponseFuture::new(self.inner.call(request), request_info, Arc::clone(&self.scoped), probe)
    }
}
