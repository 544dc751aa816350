//! The service: begins an exchange, calls the inner service, and hands over to the future.

use std::task::{Context, Poll};

use http::{Request, Response};
use http_body::Body;
use sniffgate_policy::{Exchange, Policy};
use tower::Service;

use super::{
    future::ResponseFuture,
    predicate::Predicate,
    probe::{NoProbe, Probe},
};
use crate::body::SniffBody;

/// A service whose responses are sniffed. [`SniffLayer`](crate::SniffLayer) makes one.
#[derive(Clone, Debug)]
pub struct Sniff<S, P = NoProbe> {
    pub(super) inner: S,
    pub(super) policy: Policy,
    pub(super) predicate: Option<Predicate>,
    pub(super) probe: P,
}

impl<S, P> Sniff<S, P> {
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
        let (mut exchange, _) = Exchange::begin(&self.policy, &mut request);
        let probe = self.probe.prepare(&self.inner, &request, &mut exchange);
        ResponseFuture::new(self.inner.call(request), exchange, probe, self.predicate.clone())
    }
}
