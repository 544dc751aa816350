//! Asking for the start of a file when a 206 shows only its middle.

use std::pin::Pin;

use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode, header, response::Parts};
use tower::{Service, util::Oneshot};

use crate::{Mode, Policy, field};

/// Marks a [`SniffLayer`](crate::SniffLayer) that calls its service once for each request. The default.
#[derive(Clone, Copy, Debug)]
pub struct NoProbe(pub(crate) ());

/// Marks a [`SniffLayer`](crate::SniffLayer) that [probes ranges](crate::SniffLayer::probe_ranges).
#[derive(Clone, Copy, Debug)]
pub struct RangeProbe(pub(crate) ());

/// Keeps the bounds that a probe needs off the layers that never make one. Not exported, so sealed.
pub trait Probe<S: Service<Request<B>>, B> {
    /// Does nothing until it is polled.
    type Future: Future<Output = Result<S::Response, S::Error>>;

    /// The probe for `request`, in case its response should need one.
    fn prepare(&self, service: &S, request: &Request<B>, policy: &Policy) -> Option<Pin<Box<Self::Future>>>;
}

impl<S: Service<Request<B>>, B> Probe<S, B> for NoProbe {
    type Future = S::Future;

    fn prepare(&self, _: &S, _: &Request<B>, _: &Policy) -> Option<Pin<Box<S::Future>>> {
        None
    }
}

/// Fields that describe the client's request rather than its right to the file.
const NOT_FOR_A_PROBE: [HeaderName; 8] = [
    header::CONTENT_LENGTH,
    header::EXPECT,
    header::IF_MODIFIED_SINCE,
    header::IF_NONE_MATCH,
    header::IF_RANGE,
    header::TRAILER,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

impl<S: Service<Request<B>> + Clone, B: Default> Probe<S, B> for RangeProbe {
    type Future = Oneshot<S, Request<B>>;

    fn prepare(&self, service: &S, request: &Request<B>, policy: &Policy) -> Option<Pin<Box<Self::Future>>> {
        let is_ranged = request.method() == Method::GET && request.headers().contains_key(header::RANGE);
        if policy.mode != Mode::Guard || !is_ranged {
            return None;
        }
        let mut probe = Request::new(B::default());
        *probe.uri_mut() = request.uri().clone();
        *probe.version_mut() = request.version();
        *probe.extensions_mut() = request.extensions().clone();
        let headers = probe.headers_mut();
        headers.clone_from(request.headers());
        for name in NOT_FOR_A_PROBE {
            headers.remove(name);
        }
        headers.insert(header::RANGE, field::value(format!("bytes=0-{}", policy.window.get() - 1)));
        Some(Box::pin(Oneshot::new(service.clone(), probe)))
    }
}

/// The response's strong entity tag. A date cannot tell two versions of one second apart, so it is none.
pub(crate) fn validator(headers: &HeaderMap) -> Option<&HeaderValue> {
    field::only(headers, header::ETAG).filter(|tag| !tag.is_empty() && !tag.as_bytes().starts_with(b"W/"))
}

/// Whether the answer to a probe holds bytes of the very file that `original` is a part of.
pub(crate) fn is_same_file(original: &Parts, answer: &Parts) -> bool {
    matches!(answer.status, StatusCode::OK | StatusCode::PARTIAL_CONTENT)
        && validator(&original.headers).is_some_and(|tag| validator(&answer.headers) == Some(tag))
}
