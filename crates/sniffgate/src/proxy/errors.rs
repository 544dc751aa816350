//! Turns a failure to reach an origin into the response that the client gets.

use std::{
    convert::Infallible,
    task::{Context, Poll},
};

use futures_util::{FutureExt, future::Map};
use http::{Response, StatusCode};
use sniffgate_transport::{message::plain_text, upstream::UpstreamError};
use tower::Service;

use super::origin_body::OriginBody;

type Outcome<E> = Result<Response<OriginBody>, E>;

#[derive(Clone)]
pub struct ErrorsToResponses<S>(pub S);

impl<S, R> Service<R> for ErrorsToResponses<S>
where
    S: Service<R, Response = Response<OriginBody>, Error = UpstreamError>,
{
    type Response = Response<OriginBody>;
    type Error = Infallible;
    type Future = Map<S::Future, fn(Outcome<UpstreamError>) -> Outcome<Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: R) -> Self::Future {
        self.0.call(request).map(|outcome| Ok(outcome.unwrap_or_else(response_for)))
    }
}

fn response_for(error: UpstreamError) -> Response<OriginBody> {
    if let Some(rejection) = error.rejection() {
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
