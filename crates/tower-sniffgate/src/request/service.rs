//! The service: judges the request's head, and hands over to the future.

use std::{
    mem,
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use http::{Request, Response, header};
use http_body::Body;
use sniffgate_policy::UploadPolicy;
use tower::{BoxError, Service};

use super::{
    body::{Refused, UploadBody},
    found::FoundFiles,
    future::{Options, UploadFuture},
    gate::Gate,
    response_body::UploadResponseBody,
};

/// A service whose uploads are checked. [`UploadLayer`](crate::UploadLayer) makes one.
#[derive(Clone, Debug)]
pub struct Upload<S> {
    inner: S,
    policy: UploadPolicy,
    options: Options,
}

impl<S> Upload<S> {
    pub(super) fn new(inner: S, policy: UploadPolicy, options: Options) -> Self {
        Self { inner, policy, options }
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

impl<S, R, B> Service<Request<R>> for Upload<S>
where
    S: Service<Request<UploadBody<R>>, Response = Response<B>> + Clone,
    R: Body<Data = Bytes, Error: Into<BoxError>>,
{
    type Response = Response<UploadResponseBody<B, R>>;
    type Error = S::Error;
    type Future = UploadFuture<S, R>;

    #[inline]
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<R>) -> Self::Future {
        let is_open = self.policy.is_open();
        let verdict = if is_open { Ok(None) } else { self.policy.check(&request, declared_length(&request)) };
        let check = match verdict {
            Ok(None) => {
                // Without the extension, any client could make a handler that extracts it fail with a 500.
                if !is_open || !request.method().is_safe() {
                    request.extensions_mut().get_or_insert_default::<FoundFiles>();
                }
                return UploadFuture::unchecked(&mut self.inner, request, self.options.clone());
            }
            Ok(Some(check)) => check,
            Err(refusal) => {
                let (head, body) = request.into_parts();
                // A client that waits for a 100 is not sending, and reading its body would ask it to.
                let is_waiting = head.headers.contains_key(header::EXPECT);
                let linger = if is_waiting { Duration::ZERO } else { self.options.linger };
                let refused = Refused { refusal, unread: Some(Box::pin(body)) };
                return UploadFuture::refusing(
                    refused,
                    head.version,
                    Options { linger, ..self.options.clone() },
                );
            }
        };
        let (head, body) = request.into_parts();
        let gate = Box::new(Gate::new(body, check));
        if !gate.check().wants_bytes() {
            return UploadFuture::calling(&mut self.inner, head, gate, self.options.clone());
        }
        // The future takes the service that `poll_ready` made ready, and leaves a clone.
        let clone = self.inner.clone();
        UploadFuture::reading(mem::replace(&mut self.inner, clone), head, gate, self.options.clone())
    }
}

/// The body's own word counts first: a layer outside this one may have replaced the body.
fn declared_length(request: &Request<impl Body>) -> Option<u64> {
    let (body, headers) = (request.body(), request.headers());
    if body.is_end_stream() {
        return Some(0);
    }
    body.size_hint().exact().or_else(|| {
        let field =
            headers.get(header::CONTENT_LENGTH).filter(|_| !headers.contains_key(header::TRANSFER_ENCODING));
        // A body that may go on is never taken for empty, which would leave it unchecked.
        field?.to_str().ok()?.parse().ok().filter(|&length| length > 0)
    })
}
