use std::{
    sync::Arc,
    task::{Context, Poll},
};

use bytes::Bytes;
use http::{Request, Response};
use http_body::Body;
use tower::Service;

use crate::{NoProbe, Policy, ResponseFuture, SniffBody, probe::Probe};

/// A service whose responses are sniffed. [`SniffLayer`](crate::SniffLayer) makes one.
#[derive(Clone, Debug)]
pub struct Sniff<S, P = NoProbe> {
    pub(crate) inner: S,
    pub(crate) policy: Arc<Policy>,
    pub(crate) probe: P,
}

impl<S, P, ReqBody, B> Service<Request<ReqBody>> for Sniff<S, P>
where
    S: Service<Request<ReqBody>, Response = Response<B>>,
    P: Probe<S, ReqBody>,
    B: Body<Data = Bytes>,
{
    type Response = Response<SniffBody<B>>;
    type Error = S::Error;
    type Future = ResponseFuture<S::Future, B, P::Future>;

    #[inline]
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<ReqBody>) -> Self::Future {
        self.policy.prepare(&mut request);
        let method = request.method().clone();
        let probe = self.probe.prepare(&self.inner, &request, &self.policy);
        ResponseFuture::new(self.inner.call(request), method, Arc::clone(&self.policy), probe)
    }
}

/// A response extension that exempts the response: the layer passes it on untouched.
///
/// It is for pages that the application itself writes, never for anything that a user uploaded.
///
/// ```
/// use axum::{Extension, Router, response::Html, routing::get};
/// use tower_sniffgate::{SniffLayer, Trusted};
///
/// let index = || async { (Extension(Trusted), Html("<h1>Your files</h1>")) };
/// let uploads: Router = Router::new().route("/", get(index)).layer(SniffLayer::guard());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trusted;
