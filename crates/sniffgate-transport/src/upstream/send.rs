//! Sends one request over one connection, and waits for the response's head.

use std::{
    future::poll_fn,
    io::{self, IoSlice},
    mem,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll},
};

use bytes::Bytes;
use http::{HeaderMap, Response, StatusCode, header, request::Parts};
use http_body::Body;
use hyper::ext::ReasonPhrase;
use tokio::io::{AsyncRead, ReadBuf};

use super::{
    body::UpstreamBody,
    error::{BoxError, UpstreamError},
    exchange::Exchange,
    framing::{Framing, Head, HeadReader, Invalid, Parsed, request},
    origin::Origin,
    upload::{Upload, UploadState},
};
use crate::{
    message::{Upgraded, hop},
    net::{
        buffer::{self, Buffer},
        poll_write_all,
    },
};

/// Enough for a usual head and the default window. The rest of a large body stays in the socket, from where it
/// can be spliced. With twice this, a response of 64 KiB costs a twentieth more.
const HEAD_READ: usize = 2 << 10;

/// Whether a request may go over a connection from the pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reuse {
    /// It may.
    Allowed,
    /// It gets a new one.
    Never,
}

/// Sends a request whose target is a path, and waits for the response's head.
///
/// After an error of the kind [`UpstreamError::Stale`], `request` is as it was and can be sent again.
pub async fn send<B>(
    origin: &Rc<Origin>,
    request: &mut Parts,
    body: B,
    reuse: Reuse,
) -> Result<Response<UpstreamBody>, UpstreamError>
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
{
    // The waits that few requests meet are boxed, so that they do not make every request's future larger.
    let slot = match origin.pool.try_slot() {
        Some(slot) => slot,
        None => Box::pin(origin.wait_for_slot()).await?,
    };
    let pooled = if reuse == Reuse::Allowed { origin.pool.take() } else { None };
    let is_reused = pooled.is_some();
    let connection = match pooled {
        Some(connection) => connection,
        None => {
            origin.pool.close_oldest();
            Box::pin(origin.connect()).await?
        }
    };
    let mut exchange = Exchange::new(Rc::clone(origin), connection, slot);

    let length = body.size_hint().exact();
    let head = request::head(request, length);
    // Whether a request in the batch went out is not known, so it must be one that can be sent again.
    let mut may_wait = length == Some(0) && request.method.is_idempotent();
    let mut unsent = head.as_slice();
    let writing = poll_fn(|cx| {
        let socket = &mut exchange.connection.socket;
        if mem::take(&mut may_wait) && socket.write_in_batch(cx, &[IoSlice::new(unsent)]).is_some() {
            return Poll::Ready(Ok(()));
        }
        match poll_write_all(cx, socket, &mut unsent) {
            Poll::Ready(outcome) => Poll::Ready(outcome.map_err(UpstreamError::Closed)),
            Poll::Pending => exchange.poll_head_failure(cx).map(Err),
        }
    });
    match writing.await {
        Err(UpstreamError::Closed(_)) if is_reused => {
            return Err(UpstreamError::Stale { was_sent: unsent.len() < head.len() });
        }
        outcome => outcome?,
    }
    drop(head);
    if length != Some(0) {
        let socket = exchange.connection.socket.clone();
        exchange.upload =
            Some(Upload::start(socket, &request.headers, body, length, origin.pool.in_flight.begin()));
    }

    let may_switch = request.headers.contains_key(header::UPGRADE);
    let mut reader = HeadReader::new(&request.method, origin.head_size);
    match poll_fn(|cx| poll_head(cx, &mut exchange, &mut reader, &mut request.headers)).await {
        Ok(answer) if answer.head.status == StatusCode::SWITCHING_PROTOCOLS => {
            answer.switch(exchange, may_switch)
        }
        Ok(answer) => Ok(answer.stream(exchange)),
        Err(UpstreamError::Closed(_)) if is_reused && reader.is_untouched() => {
            Err(UpstreamError::Stale { was_sent: true })
        }
        Err(error) => Err(error),
    }
}

/// Reads up to the final head. What has arrived is read first, so an answer outlives a failed upload.
fn poll_head(
    cx: &mut Context<'_>,
    exchange: &mut Exchange,
    reader: &mut HeadReader,
    spare: &mut HeaderMap,
) -> Poll<Result<Answer, UpstreamError>> {
    loop {
        let (buffer, end) = match exchange.poll_read(cx, HEAD_READ) {
            Poll::Ready(Ok((_, 0))) => {
                return Poll::Ready(Err(UpstreamError::Closed(io::ErrorKind::UnexpectedEof.into())));
            }
            Poll::Ready(read) => read.map_err(UpstreamError::Closed)?,
            Poll::Pending => return exchange.poll_head_failure(cx).map(Err),
        };
        let mut start = 0;
        while start < end {
            match reader.read(&buffer[start..end], spare).map_err(UpstreamError::Invalid)? {
                Parsed::NeedMore => break,
                Parsed::Interim { status, used } => {
                    exchange.upload.iter_mut().for_each(|upload| upload.origin_answered(status));
                    start += used;
                }
                Parsed::Final { head, used } => {
                    exchange.upload.iter_mut().for_each(|upload| upload.origin_answered(head.status));
                    exchange.end_wait();
                    let mut answer = Answer { head, buffer, behind: start + used..end };
                    if end == HEAD_READ {
                        answer.top_up(cx, exchange);
                    }
                    return Poll::Ready(Ok(answer));
                }
            }
        }
    }
}

/// A final head, and the bytes that came with it.
struct Answer {
    head: Head,
    buffer: Buffer,
    behind: std::ops::Range<usize>,
}

impl Answer {
    /// Takes what has arrived of a body that may be small. If that is all of it, the connection is free again
    /// even if the body is never read to its end, as a probe's may not be.
    fn top_up(&mut self, cx: &mut Context<'_>, exchange: &mut Exchange) {
        let may_be_small = match self.head.framing {
            Framing::Length(length) => length > self.behind.len() as u64 && length < buffer::SMALL as u64,
            Framing::Chunked => true,
            // A reset that this read swallowed would pass for the body's end.
            Framing::UntilClose => false,
        };
        if may_be_small {
            let mut rest = ReadBuf::new(&mut self.buffer[self.behind.end..][..buffer::SMALL]);
            // A failure's cause is lost here. The body's own read then finds it cut short.
            let _ = Pin::new(&mut exchange.connection.socket).poll_read(cx, &mut rest);
            self.behind.end += rest.filled().len();
        }
    }

    fn stream(self, exchange: Exchange) -> Response<UpstreamBody> {
        let body = UpstreamBody::new(exchange, &self.head, self.buffer, self.behind);
        response(self.head, body)
    }

    fn switch(
        mut self,
        exchange: Exchange,
        may_switch: bool,
    ) -> Result<Response<UpstreamBody>, UpstreamError> {
        let is_expected = may_switch && exchange.upload_state() == UploadState::Sent;
        let Some(protocol) = self.head.upgrade.take().filter(|_| is_expected) else {
            return Err(UpstreamError::Invalid(Invalid::Because(
                "it switched to a protocol that was not asked for",
            )));
        };
        hop::put_upgrade(&mut self.head.fields, protocol);
        let (socket, slot) = exchange.into_tunnel();
        let upgraded = Upgraded { socket, ahead: self.buffer.freeze(self.behind), slot };
        Ok(response(self.head, UpstreamBody::upgraded(upgraded)))
    }
}

fn response(head: Head, body: UpstreamBody) -> Response<UpstreamBody> {
    let mut response = Response::new(body);
    *response.status_mut() = head.status;
    *response.headers_mut() = head.fields;
    if let Some(reason) = head.reason.and_then(|reason| ReasonPhrase::try_from(reason).ok()) {
        response.extensions_mut().insert(reason);
    }
    response
}
