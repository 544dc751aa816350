//! The response to a refused upload: the policy's own, or what the application's hook makes of it.

use std::{
    fmt,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Response, Version, header};
use http_body::Body;
use http_body_util::BodyExt;
use sniffgate_policy::{Refusal, RefusalReason};

use super::{
    body::Refused,
    response_body::{Drain, UploadResponseBody},
};

/// HTTP/2 resets a stream that nobody reads right behind its response. Some clients, curl 7.88 among them, then
/// report the reset and not the response. They need only a moment to stop sending.
const HTTP2_LINGER: Duration = Duration::from_secs(1);

/// Gives a response with all of its body, whose last byte can then wait for the client.
type Shaping = Pin<Box<dyn Future<Output = Response<Bytes>> + Send>>;

/// Makes the response to a refusal.
#[derive(Clone)]
pub(super) struct Hook(Arc<dyn Fn(Refusal) -> Shaping + Send + Sync>);

impl Hook {
    pub(super) fn new<B>(shape: impl Fn(Refusal) -> Response<B> + Send + Sync + 'static) -> Self
    where
        B: Body<Data: Send> + Send + 'static,
    {
        Self(Arc::new(move |refusal| {
            let (mut head, body) = shape(refusal.clone()).into_parts();
            Box::pin(async move {
                let Ok(body) = body.collect().await else { return refusal.into_response().map(Bytes::from) };
                head.extensions.insert(refusal);
                Response::from_parts(head, body.to_bytes())
            })
        }))
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hook").finish_non_exhaustive()
    }
}

pub(super) struct Answer<R> {
    shaping: Shaping,
    response: Option<Response<Bytes>>,
    drain: Option<Drain<R>>,
    closes: bool,
}

impl<R: Body> Answer<R> {
    pub(super) fn new(refused: Refused<R>, version: Version, hook: &Hook, linger: Duration) -> Self {
        let Refused { refusal, unread } = refused;
        tracing::debug!(
            target: "tower_sniffgate",
            reason = refusal.reason().name(),
            essence = refusal.essence(),
            "refused an upload",
        );
        let is_sending = !matches!(refusal.reason(), RefusalReason::Broken | RefusalReason::Timeout);
        let unread = unread.filter(|body| !body.is_end_stream());
        let is_http1 = version < Version::HTTP_2;
        let linger = if is_http1 { linger } else { linger.min(HTTP2_LINGER) };
        Self {
            closes: is_http1 && unread.is_some(),
            drain: unread.filter(|_| is_sending && !linger.is_zero()).map(|body| Drain::new(body, linger)),
            shaping: hook.0(refusal),
            response: None,
        }
    }

    pub(super) fn poll<B>(&mut self, cx: &mut Context<'_>) -> Poll<Response<UploadResponseBody<B, R>>> {
        let mut response = match self.response.take() {
            Some(response) => response,
            None => ready!(self.shaping.as_mut().poll(cx)),
        };
        // Without a last byte to keep back, it is the head that must wait for the client.
        if let Some(drain) = self.drain.as_mut().filter(|_| response.body().is_empty()) {
            if drain.poll(cx).is_pending() {
                self.response = Some(response);
                return Poll::Pending;
            }
            self.drain = None;
        }
        if self.closes {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Poll::Ready(response.map(|text| UploadResponseBody::refusal(text, self.drain.take())))
    }
}
