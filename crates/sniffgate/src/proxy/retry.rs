//! Sends a request to one origin, and once more where that is safe.
//!
//! An origin may be closing a pooled connection just as a request goes out on it. Then the request is sent
//! again over a new connection, if none of it went out or if it is idempotent.

use std::rc::Rc;

use bytes::Bytes;
use http::{Response, request::Parts};
use http_body::Body;
use tower::BoxError;

use super::replay::ReplayBody;
use crate::upstream::{self, Origin, Reuse, UpstreamBody, UpstreamError};

pub async fn send<B>(
    origin: &Rc<Origin>,
    head: &mut Parts,
    body: ReplayBody<B>,
) -> Result<Response<UpstreamBody>, UpstreamError>
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
{
    let mut outcome = upstream::send(origin, head, body.clone(), Reuse::Allowed).await;
    if let Err(UpstreamError::Stale { was_sent }) = outcome
        && (head.method.is_idempotent() || !was_sent)
        && let Some(body) = body.rewind()
    {
        outcome = Box::pin(upstream::send(origin, head, body, Reuse::Never)).await;
    }
    match &outcome {
        Ok(_) => origin.note_answer(),
        Err(error) => origin.report(error),
    }
    outcome
}
