//! Takes the rest of a download from another origin, if its own dies half way.
//!
//! The client has the head by then. So this works only for a file with a length and a strong `ETag`, and only
//! if the next origin sends just the missing range of that same file. Otherwise the download is cut.
//!
//! Each origin is asked at most once for each byte at which the download breaks. So a download that moves on
//! outlives any number of deaths, and one that does not is given up.

use std::{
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
use sniffgate_policy::{ContentRange, strong_etag};
use sniffgate_transport::{
    message::{DirectBody, Upgraded},
    net::Pipe,
    upstream::{UpstreamBody, UpstreamError},
};
use tokio::time::Instant;
use tower::BoxError;

use super::{
    failover::Failover,
    health::Kind,
    node::{Node, is_unavailable},
    replay::ReplayBody,
    watch,
};

/// The fields that two parts of one file agree in.
const IDENTITY: [HeaderName; 2] = [header::ETAG, header::CONTENT_ENCODING];

/// As [`Failover::send`], with a body that goes on elsewhere if it can.
pub async fn send<B>(
    origins: &Rc<Failover>,
    request: Request<B>,
) -> Result<Response<ResumableBody>, UpstreamError>
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
{
    let (head, body) = request.into_parts();
    let is_download = head.method == Method::GET && body.is_end_stream();
    let (sender, response) = origins.send(&head, body).await?;
    let may_break = is_download && origins.count() > 1 && response.body().is_arriving();
    let download = may_break.then(|| part(&response)).flatten().map(|missing| {
        let file =
            File { origins: Rc::clone(origins), request: head, identity: identity(response.headers()) };
        Box::new(Download {
            file: Rc::new(file),
            missing,
            sender,
            broke_at: None,
            untried: Vec::new(),
            last_resort: None,
            asking: None,
        })
    });
    let first_sender = may_break.then(|| Rc::clone(origins.node(sender)));
    Ok(response.map(|body| ResumableBody { body, download, first_sender }))
}

/// What a response holds, if it is a known part of a file with a strong `ETag`.
fn part(response: &Response<UpstreamBody>) -> Option<ContentRange> {
    strong_etag(response.headers())?;
    let size = response.body().size_hint().exact()?;
    match response.status() {
        StatusCode::OK => Some(ContentRange { start: 0, end: size, length: Some(size) }),
        StatusCode::PARTIAL_CONTENT => ContentRange::of(response.headers())
            .filter(|range| range.end - range.start == size && range.length.is_some()),
        _ => None,
    }
}

fn identity(fields: &HeaderMap) -> [Option<HeaderValue>; 2] {
    IDENTITY.map(|name| fields.get(name).cloned())
}

/// The file that is being downloaded, and where to ask for it.
struct File {
    origins: Rc<Failover>,
    request: Parts,
    identity: [Option<HeaderValue>; 2],
}

/// An origin's answer to the request for the rest of a file.
enum Rest {
    Found(UpstreamBody),
    /// It has another version, or none, or it sends no ranges.
    Unfit,
    NoAnswer,
}

impl File {
    async fn ask_for(self: Rc<Self>, missing: ContentRange, origin: usize) -> Rest {
        let mut request = self.request.clone();
        let range = format!("bytes={}-{}", missing.start, missing.end - 1);
        request.headers.insert(header::RANGE, range.try_into().expect("a range is visible ASCII"));
        // The answer is compared with the first, which has met the conditions.
        for condition in [header::IF_RANGE, header::IF_NONE_MATCH, header::IF_MODIFIED_SINCE] {
            request.headers.remove(condition);
        }
        let body = ReplayBody::new(Empty::new(), false);
        let fits = |response: &Response<_>| {
            part(response) == Some(missing) && identity(response.headers()) == self.identity
        };
        match self.origins.send_to(origin, &request, &body, Instant::now()).await {
            Ok(response) if fits(&response) => Rest::Found(response.into_body()),
            Ok(response) if !is_unavailable(&response) => Rest::Unfit,
            _ => Rest::NoAnswer,
        }
    }
}

struct Download {
    file: Rc<File>,
    missing: ContentRange,
    /// The index of the origin that is being read, or asked.
    sender: usize,
    /// The first missing byte at the last break.
    broke_at: Option<u64>,
    /// The other origins that have not been asked for that byte, the best last.
    untried: Vec<usize>,
    /// The origin that broke off there. It is asked last, and only if no other has answered.
    last_resort: Option<usize>,
    /// After a break: the request for the rest, and the error that stands if no origin has it.
    asking: Option<(LocalBoxFuture<'static, Rest>, UpstreamError)>,
}

impl Download {
    fn remaining(&self) -> u64 {
        self.missing.end - self.missing.start
    }

    /// Starts to ask the next origin, or gives the error back.
    fn recover(&mut self, error: UpstreamError) -> Result<(), UpstreamError> {
        if self.broke_at.replace(self.missing.start) != Some(self.missing.start) {
            self.untried = self.file.origins.order(Kind::Read);
            self.untried.retain(|&index| index != self.sender);
            self.untried.reverse();
            self.last_resort = Some(self.sender);
        }
        let next = self.untried.pop().or_else(|| self.last_resort.take());
        let Some(next) = next.filter(|_| self.remaining() > 0) else { return Err(error) };
        self.sender = next;
        self.asking = Some((Box::pin(Rc::clone(&self.file).ask_for(self.missing, next)), error));
        Ok(())
    }
}

/// An upstream's body, which is replaced by another's if it breaks off and can be resumed.
pub struct ResumableBody {
    body: UpstreamBody,
    /// `None` if it cannot be resumed.
    download: Option<Box<Download>>,
    /// `None` unless it is a download from one of several origins.
    first_sender: Option<Rc<Node>>,
}

impl Drop for ResumableBody {
    fn drop(&mut self) {
        let resumed_by = self.download.as_ref().map(|download| download.file.origins.node(download.sender));
        if let Some(sender) = resumed_by.or(self.first_sender.as_ref()) {
            watch::note_departure(sender, &self.body);
        }
    }
}

impl From<UpstreamBody> for ResumableBody {
    fn from(body: UpstreamBody) -> Self {
        Self { body, download: None, first_sender: None }
    }
}

impl Body for ResumableBody {
    type Data = Bytes;
    type Error = UpstreamError;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, UpstreamError>>> {
        let Self { body, download, .. } = self.get_mut();
        let Some(download) = download else { return Pin::new(body).poll_frame(cx) };
        loop {
            while let Some((mut asking, error)) = download.asking.take() {
                match asking.as_mut().poll(cx) {
                    Poll::Ready(Rest::Found(rest)) => *body = rest,
                    Poll::Ready(Rest::Unfit) => {
                        download.last_resort = None;
                        download.recover(error)?;
                    }
                    Poll::Ready(Rest::NoAnswer) => download.recover(error)?,
                    Poll::Pending => {
                        download.asking = Some((asking, error));
                        return Poll::Pending;
                    }
                }
            }
            match ready!(Pin::new(&mut *body).poll_frame(cx)).transpose() {
                Ok(frame) => {
                    download.missing.start +=
                        frame.as_ref().and_then(Frame::data_ref).map_or(0, Bytes::len) as u64;
                    return Poll::Ready(frame.map(Ok));
                }
                Err(error) => download.recover(error)?,
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.download.as_ref().map_or_else(|| self.body.is_end_stream(), |download| download.remaining() == 0)
    }

    fn size_hint(&self) -> SizeHint {
        let Some(download) = &self.download else { return self.body.size_hint() };
        SizeHint::with_exact(download.remaining())
    }
}

impl DirectBody for ResumableBody {
    fn take_upgraded(&mut self) -> Option<Upgraded> {
        self.body.take_upgraded()
    }

    fn can_splice(&self) -> bool {
        self.body.can_splice()
    }

    fn poll_splice(&mut self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<Result<usize, UpstreamError>> {
        let outcome = ready!(self.body.poll_splice(cx, pipe));
        match (outcome, &mut self.download) {
            (Ok(moved), Some(download)) => {
                download.missing.start += moved as u64;
                Poll::Ready(Ok(moved))
            }
            (Err(error), Some(download)) => {
                download.recover(error)?;
                // A body that has failed cannot be spliced, so the next turn asks for a frame.
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            (outcome, None) => Poll::Ready(outcome),
        }
    }
}
