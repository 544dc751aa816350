//! The generic types of `tower-sniffgate` 0.1, each under the weakest bounds that the release accepted.

use std::{
    fmt::Debug,
    panic::{RefUnwindSafe, UnwindSafe},
};

use bytes::Bytes;
use http::{Request, Response};
use http_body::Body;
use tower::{Layer, Service};
use tower_sniffgate::{NoProbe, RangeProbe, ResponseFuture, Sniff, SniffBody, SniffLayer};

/// The layer and the service have each of these traits whenever their parameters do.
macro_rules! passed_through {
    ($($bound:ident),+) => {$(
        implements!([P: $bound] SniffLayer<P>: $bound);
        implements!([S: $bound, P: $bound] Sniff<S, P>: $bound);
    )+};
}
passed_through!(Clone, Debug, Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);

implements!([B: Body] SniffBody<B>: Debug);
implements!([B: Body + Default] SniffBody<B>: Default);
implements!([B: Body + Unpin] SniffBody<B>: Unpin);
implements!([B: Body<Error: Send> + Send] SniffBody<B>: Send);
implements!([B: Body<Error: Sync> + Sync] SniffBody<B>: Sync);
implements!([B: Body<Error: UnwindSafe> + UnwindSafe] SniffBody<B>: UnwindSafe);
implements!([B: Body<Error: RefUnwindSafe> + RefUnwindSafe] SniffBody<B>: RefUnwindSafe);

implements!([F, B: Body, P] ResponseFuture<F, B, P>: Debug);
implements!([F: Unpin, B: Body + Unpin, P] ResponseFuture<F, B, P>: Unpin);
implements!([F: Send, B: Body<Error: Send> + Send, P: Send] ResponseFuture<F, B, P>: Send);
implements!([F: Sync, B: Body<Error: Sync> + Sync, P: Sync] ResponseFuture<F, B, P>: Sync);

fn default_parameters<S, F, B: Body>(
    these: (SniffLayer, Sniff<S>, ResponseFuture<F, B>),
) -> (SniffLayer<NoProbe>, Sniff<S, NoProbe>, ResponseFuture<F, B, F>) {
    these
}

fn body<B: Body<Data = Bytes>>(this: SniffBody<B>) -> impl Body<Data = Bytes, Error = B::Error> {
    this
}

fn layer<S, P: Clone>(this: SniffLayer<P>) -> impl Layer<S, Service = Sniff<S, P>> {
    this
}

fn future<F, B, P, E>(
    this: ResponseFuture<F, B, P>,
) -> impl Future<Output = Result<Response<SniffBody<B>>, E>>
where
    F: Future<Output = Result<Response<B>, E>>,
    P: Future<Output = Result<Response<B>, E>>,
    B: Body<Data = Bytes>,
{
    this
}

fn service<S, R, B>(
    this: Sniff<S>,
) -> impl Service<
    Request<R>,
    Response = Response<SniffBody<B>>,
    Error = S::Error,
    Future = ResponseFuture<S::Future, B>,
>
where
    S: Service<Request<R>, Response = Response<B>>,
    B: Body<Data = Bytes>,
{
    this
}

#[allow(clippy::type_complexity, reason = "spelling the types out is the check")]
fn probing_service<S, R: Default, B>(
    this: Sniff<S, RangeProbe>,
) -> impl Service<
    Request<R>,
    Response = Response<SniffBody<B>>,
    Error = S::Error,
    Future = ResponseFuture<S::Future, B, tower::util::Oneshot<S, Request<R>>>,
>
where
    S: Service<Request<R>, Response = Response<B>> + Clone,
    B: Body<Data = Bytes>,
{
    this
}
