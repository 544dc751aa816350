//! A request's body as it comes from the client.

use std::{
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::{task::spawn_local, time::timeout};

use super::transfer::Transfer;

/// How long an HTTP/2 client may go on sending after its response, at least.
const DISCARD_TIME: Duration = Duration::from_secs(1);

/// The default is an empty body.
#[derive(Default)]
pub struct RequestBody {
    /// `None` once all of it has been read.
    unread: Option<Box<Unread>>,
}

struct Unread {
    body: Incoming,
    transfer: Rc<Transfer>,
}

impl RequestBody {
    pub(super) fn new(body: Incoming, transfer: &Rc<Transfer>) -> Self {
        let has_body = !body.is_end_stream();
        transfer.connection.has_unread_body.set(has_body);
        Self { unread: has_body.then(|| Box::new(Unread { body, transfer: Rc::clone(transfer) })) }
    }
}

impl Body for RequestBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Some(Unread { body, transfer }) = self.unread.as_deref_mut() else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(&mut *body).poll_frame(cx)).transpose()?;
        transfer.moved();
        transfer.connection.timeouts.borrow_mut().uploaded();
        if frame.as_ref().is_none_or(Frame::is_trailers) || body.is_end_stream() {
            transfer.connection.note_body_end();
            self.unread = None;
        }
        Poll::Ready(frame.map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.unread.is_none()
    }

    fn size_hint(&self) -> SizeHint {
        self.unread.as_ref().map_or(SizeHint::with_exact(0), |unread| unread.body.size_hint())
    }
}

impl Drop for RequestBody {
    fn drop(&mut self) {
        if let Some(unread) = self.unread.take().filter(|unread| unread.transfer.connection.is_http2.get()) {
            spawn_local(unread.discard());
        }
    }
}

impl Unread {
    /// Once nobody reads an HTTP/2 stream, h2 resets it right behind the response. Some clients, curl 7.88
    /// among them, then report the reset and never show the 413. So we read on for a moment.
    async fn discard(mut self: Box<Self>) {
        while !self.transfer.is_cut() {
            let is_answered = Rc::strong_count(&self.transfer) == 1;
            let to_the_end = async { while let Some(Ok(_)) = self.body.frame().await {} };
            if timeout(DISCARD_TIME, to_the_end).await.is_ok() || is_answered {
                return;
            }
        }
    }
}
