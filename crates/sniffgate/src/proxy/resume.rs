//! Takes the rest of a download from another origin, if its own dies half way.
//!
//! The client has the head by then. So this works only for a file with a length and a strong `ETag`, and only
//! if the next origin sends just the missing range of that same file. Otherwise the download is cut.

use std::{
    mem,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use futures_util::future::LocalBoxFuture;
use http::{
    HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode, header, request::Parts,
};
use http_body::{Body, Frame, SizeHint};
use http_body_util::Empty;
use sniffgate_transport::{
    message::DirectBody,
    net::Pipe,
    upstream::{UpstreamBody, UpstreamError},
};
use tower::BoxError;

use super::failover::Failover;

/// The fields that two parts of one file agree in.
const IDENTITY: [HeaderName; 2] = [header::ETAG, header::CONTENT_ENCODING];

/// As [`Failover::send`], with a body that goes on elsewhere if it can.
pub async fn send<B>(
    origins: &Rc<Failover>,
    request: Request<B>,
) -> Result<Response<UpstreamBody>, UpstreamError>
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
{
    let (head, body) = request.into_parts();
    let is_download = head.method == Method::GET && body.is_end_stream();
    let (sender, response) = origins.send(&head, body, None).await?;
    let may_break = is_download && origins.count() > 1 && response.body().is_arriving();
    let Some(missing) = may_break.then(|| Part::of(&response)).flatten() else { return Ok(response) };

    let download =
        Download { origins: Rc::clone(origins), request: head, identity: identity(response.headers()) };
    Ok(response.map(|body| {
        let (download, tries_left) = (Rc::new(download), origins.count());
        UpstreamBody::boxed(Resumable { download, missing, tries_left, state: State::Reading(sender, body) })
    }))
}

/// The bytes from `start` up to `end` of a file of `length`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Part {
    start: u64,
    end: u64,
    length: u64,
}

impl Part {
    /// What a response holds, if it is a known part of a file with a strong `ETag`.
    fn of(response: &Response<UpstreamBody>) -> Option<Self> {
        response.headers().get(header::ETAG).filter(|tag| tag.as_bytes().starts_with(b"\""))?;
        let size = response.body().size_hint().exact()?;
        match response.status() {
            StatusCode::OK => Some(Self { start: 0, end: size, length: size }),
            StatusCode::PARTIAL_CONTENT => {
                let range = response.headers().get(header::CONTENT_RANGE)?.to_str().ok()?;
                let (start, rest) = range.strip_prefix("bytes ")?.split_once('-')?;
                let (last, length) = rest.split_once('/')?;
                let (start, end) = (start.parse().ok()?, last.parse::<u64>().ok()?.checked_add(1)?);
                (end.checked_sub(start) == Some(size)).then_some(Self {
                    start,
                    end,
                    length: length.parse().ok()?,
                })
            }
            _ => None,
        }
    }
}

fn identity(fields: &HeaderMap) -> [Option<HeaderValue>; 2] {
    IDENTITY.map(|name| fields.get(name).cloned())
}

struct Download {
    origins: Rc<Failover>,
    request: Parts,
    identity: [Option<HeaderValue>; 2],
}

impl Download {
    /// Which origin has `part`, and its bytes.
    async fn ask_for(self: Rc<Self>, part: Part, failed: usize) -> Option<(usize, UpstreamBody)> {
        let mut request = self.request.clone();
        let range = format!("bytes={}-{}", part.start, part.end - 1);
        request.headers.insert(header::RANGE, range.try_into().ok()?);
        // The answer is compared with the first, which has met the conditions.
        for condition in [header::IF_RANGE, header::IF_NONE_MATCH, header::IF_MODIFIED_SINCE] {
            request.headers.remove(condition);
        }
        let (sender, response) = self.origins.send(&request, Empty::new(), Some(failed)).await.ok()?;
        let fits = Part::of(&response) == Some(part) && identity(response.headers()) == self.identity;
        fits.then(|| (sender, response.into_body()))
    }
}

struct Resumable {
    download: Rc<Download>,
    missing: Part,
    tries_left: usize,
    state: State,
}

enum State {
    /// From the origin with this index.
    Reading(usize, UpstreamBody),
    /// With the error that stands if no origin has the rest.
    Asking(LocalBoxFuture<'static, Option<(usize, UpstreamBody)>>, UpstreamError),
    Failed,
}

impl Resumable {
    /// Starts to ask the other origins, or gives the error back.
    fn recover(&mut self, failed: usize, error: UpstreamError) -> Result<(), UpstreamError> {
        if self.tries_left == 0 || self.is_end_stream() {
            self.state = State::Failed;
            return Err(error);
        }
        self.tries_left -= 1;
        self.state = State::Asking(Box::pin(Rc::clone(&self.download).ask_for(self.missing, failed)), error);
        Ok(())
    }
}

impl Body for Resumable {
    type Data = Bytes;
    type Error = UpstreamError;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, UpstreamError>>> {
        let this = self.get_mut();
        loop {
            match &mut this.state {
                &mut State::Reading(sender, ref mut body) => {
                    match ready!(Pin::new(body).poll_frame(cx)).transpose() {
                        Ok(frame) => {
                            this.missing.start +=
                                frame.as_ref().and_then(Frame::data_ref).map_or(0, Bytes::len) as u64;
                            return Poll::Ready(frame.map(Ok));
                        }
                        Err(error) => this.recover(sender, error)?,
                    }
                }
                State::Asking(asking, _) => {
                    let rest = ready!(asking.as_mut().poll(cx));
                    let next = rest.map_or(State::Failed, |(sender, body)| State::Reading(sender, body));
                    if let (State::Asking(_, error), State::Failed) =
                        (mem::replace(&mut this.state, next), &this.state)
                    {
                        return Poll::Ready(Some(Err(error)));
                    }
                }
                State::Failed => return Poll::Ready(None),
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.missing.start == self.missing.end
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.missing.end - self.missing.start)
    }
}

impl DirectBody for Resumable {
    fn can_splice(&self) -> bool {
        matches!(&self.state, State::Reading(_, body) if body.can_splice())
    }

    fn poll_splice(&mut self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<Result<usize, UpstreamError>> {
        if let &mut State::Reading(sender, ref mut body) = &mut self.state {
            match ready!(body.poll_splice(cx, pipe)) {
                Ok(moved) => {
                    self.missing.start += moved as u64;
                    return Poll::Ready(Ok(moved));
                }
                Err(error) => self.recover(sender, error)?,
            }
        }
        // `can_splice` is false now, so the next turn asks for a frame.
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}
