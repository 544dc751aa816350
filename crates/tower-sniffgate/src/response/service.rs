//! The service: begins an exchange, calls the inner service, and hands over to the future.

use std::{
    marker::PhantomData,
    task::{Context, Poll},
};

use http::{Request, Response};
use http_body::Body;
use sniffgate_policy::{Exchange, Policy};
use tower::Service;

use super::{
    future::ResponseFuture,
    lending::{BorrowedCall, Lender},
    predicate::Predicate,
    probe::{DefaultProbe, Probe},
};
use crate::body::SniffBody;

/// A service whose responses are sniffed. [`SniffLayer`](crate::SniffLayer) makes one.
#[derive(Clone, Debug)]
pub struct Sniff<S, P = DefaultProbe> {
    pub(super) inner: Lender<S>,
    pub(super) policy: Policy,
    pub(super) predicate: Option<Predicate>,
    pub(super) probe: PhantomData<P>,
}

impl<S, P> Sniff<S, P> {
    /// The inner service.
    pub fn get_ref(&self) -> &S {
        self.inner.get()
    }

    /// The inner service, mutably.
    pub fn get_mut(&mut self) -> &mut S {
        self.inner.get_mut()
    }

    /// Gives the inner service back.
    pub fn into_inner(self) -> S {
        self.inner.into_inner()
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
    type Future = ResponseFuture<S::Future, B, BorrowedCall<S, Request<ReqBody>>>;

    #[inline]
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.get_mut().poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<ReqBody>) -> Self::Future {
        let (mut exchange, _) = Exchange::begin(&self.policy, &mut request);
        let probe = P::empty_body(&request).and_then(|body| {
            let probe = exchange.prepare_probe(&request)?.map(|()| body);
            Some(Box::pin(BorrowedCall::new(P::shelf(&mut self.inner), probe)))
        });
        ResponseFuture::new(self.inner.call(request), exchange, probe, self.predicate.clone())
    }
}
