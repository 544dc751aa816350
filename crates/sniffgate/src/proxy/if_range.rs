//! Makes `If-Range` hold where the origin ignores it, as MinIO and SeaweedFS do. Otherwise a resumed
//! download joins the start of one file to the rest of another (RFC 9110, 13.1.5).

use std::{
    convert::Infallible,
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::future::LocalBoxFuture;
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode, header};
use http_body::Body;
use http_body_util::Empty;
use sniffgate_policy::{Mode, strong_etag};
use tower::{BoxError, Service};

use super::{destination::Destination, origin_body::OriginBody};
use crate::route::Route;

#[derive(Clone)]
pub struct IfRange {
    inner: Destination,
    /// Before an origin, the modes other than `guard` promise to leave the exchange as it is.
    is_on: bool,
}

impl IfRange {
    pub fn new(inner: Destination, route: &Route) -> Self {
        Self { inner, is_on: route.only_reads() || route.policy.mode() == Mode::Guard }
    }
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static> Service<Request<B>> for IfRange {
    type Response = Response<OriginBody>;
    type Error = Infallible;
    type Future = LocalBoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let applies = self.is_on && request.method() == Method::GET && request.body().is_end_stream();
        let Some(known) = request.headers().get(header::IF_RANGE).filter(|_| applies).cloned() else {
            return self.inner.call(request);
        };
        let mut request = request.map(|_| Empty::<Bytes>::new());
        let mut inner = self.inner.clone();
        Box::pin(async move {
            let Ok(part) = inner.call(request.clone()).await;
            let may_be_of_another = match part.status() {
                StatusCode::PARTIAL_CONTENT => is_same_file(&known, part.headers()) == Some(false),
                // A store's error has no validator, and a client takes this one to mean that it has the whole file.
                StatusCode::RANGE_NOT_SATISFIABLE => is_same_file(&known, part.headers()) != Some(true),
                _ => false,
            };
            if !may_be_of_another {
                return Ok(part);
            }
            // A piece's body is let go first, since it may hold the only connection that the limit allows.
            let refusal = Some(part).filter(|part| part.status() == StatusCode::RANGE_NOT_SATISFIABLE);
            let refusal = refusal.map(without_body);
            request.headers_mut().remove(header::RANGE);
            request.headers_mut().remove(header::IF_RANGE);
            // If a signature covered those two, the store refuses, which is better than a wrong piece.
            let Ok(whole) = inner.call(request).await;
            let has_changed =
                whole.status() == StatusCode::OK && is_same_file(&known, whole.headers()) == Some(false);
            Ok(refusal.filter(|_| !has_changed).unwrap_or(whole))
        })
    }
}

/// Whether the response has the validator that the client knows. `None` if it has none of that kind.
fn is_same_file(known: &HeaderValue, response: &HeaderMap) -> Option<bool> {
    if known.as_bytes().ends_with(b" GMT") {
        return response.get(header::LAST_MODIFIED).map(|date| date == known);
    }
    response.contains_key(header::ETAG).then(|| strong_etag(response) == Some(known))
}

fn without_body(mut response: Response<OriginBody>) -> Response<OriginBody> {
    for name in [header::CONTENT_ENCODING, header::CONTENT_LENGTH, header::CONTENT_TYPE] {
        response.headers_mut().remove(name);
    }
    response.map(|_| Bytes::new().into())
}
