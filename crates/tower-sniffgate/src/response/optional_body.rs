//! A request body that can be empty, so that a probe can be made where the real body has no `Default`.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use http::Request;
use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;

pin_project! {
    /// A client's request body, or the empty body of a [probe](crate::SniffLayer::probe).
    ///
    /// Only hyper can make an `Incoming`, so on a bare hyper server the inner service takes this instead:
    ///
    /// ```
    /// use http::{Request, Response};
    /// use hyper::body::Incoming;
    /// use hyper_util::service::TowerToHyperService;
    /// use tower::ServiceBuilder;
    /// use tower_sniffgate::{OptionalBody, SniffLayer};
    ///
    /// async fn file(_: Request<OptionalBody<Incoming>>) -> std::io::Result<Response<String>> {
    ///     Ok(Response::new("Hello".to_owned()))
    /// }
    ///
    /// let guard = SniffLayer::guard();
    /// let service = ServiceBuilder::new().map_request(OptionalBody::<Incoming>::wrap).layer(guard).service_fn(file);
    /// let service = TowerToHyperService::new(service);
    /// ```
    #[derive(Debug)]
    pub struct OptionalBody<B> {
        #[pin]
        body: Option<B>,
    }
}

/// A request's extension that tells the layer how to make an empty body of that request's type.
pub(super) struct MakeEmpty<B>(pub(super) fn() -> B);

impl<B> Clone for MakeEmpty<B> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<B> OptionalBody<B> {
    /// Wraps the body of a client's request. It is made for `ServiceBuilder::map_request`.
    pub fn wrap(mut request: Request<B>) -> Request<Self>
    where
        B: 'static,
    {
        request.extensions_mut().insert(MakeEmpty(Self::default));
        request.map(|body| Self { body: Some(body) })
    }

    /// The client's body. A probe has none.
    pub fn into_inner(self) -> Option<B> {
        self.body
    }
}

impl<B> Default for OptionalBody<B> {
    fn default() -> Self {
        Self { body: None }
    }
}

impl<B: Body> Body for OptionalBody<B> {
    type Data = B::Data;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<B::Data>, B::Error>>> {
        self.project().body.as_pin_mut().map_or(Poll::Ready(None), |body| body.poll_frame(cx))
    }

    fn is_end_stream(&self) -> bool {
        self.body.as_ref().is_none_or(B::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.as_ref().map_or(SizeHint::with_exact(0), B::size_hint)
    }
}
