//! A request's body as it comes from the client.

use std::{
    future::poll_fn,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use hyper::body::Incoming;
use tokio::{task::spawn_local, time::timeout};

use super::transfer::Transfer;

/// How long an HTTP/2 client may go on sending after its response, at least.
const DISCARD_TIME: Duration = Duration::from_secs(1);

/// A request's body as it comes from the client. The default is an empty body.
#[derive(Default)]
pub struct RequestBody {
    /// `None` once all of it has been read.
    unread: Option<Box<Unread>>,
}

opaque_debug::implement!(RequestBody);

struct Unread {
    body: Incoming,
    transfer: Rc<Transfer>,
    /// Among the connection's bodies.
    number: u64,
    on_data: Option<Box<dyn Fn(usize)>>,
}

impl RequestBody {
    pub(super) fn new(body: Incoming, transfer: &Rc<Transfer>) -> Self {
        let has_body = !body.is_end_stream();
        transfer.connection.has_unread_body.set(has_body);
        Self { unread: has_body.then(|| Box::new(Unread::new(body, transfer))) }
    }

    /// Has `count` told the length of each piece that is read from now on.
    pub fn on_data(&mut self, count: impl Fn(usize) + 'static) {
        if let Some(unread) = &mut self.unread {
            unread.on_data = Some(Box::new(count));
        }
    }
}

impl Body for RequestBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Some(unread) = self.unread.as_deref_mut() else { return Poll::Ready(None) };
        let frame = ready!(unread.poll_frame(cx)).transpose()?;
        let Unread { body, transfer, number, on_data } = unread;
        if let (Some(count), Some(data)) = (on_data, frame.as_ref().and_then(Frame::data_ref)) {
            count(data.len());
        }
        transfer.moved();
        transfer.connection.timeouts.borrow_mut().uploaded();
        if frame.as_ref().is_none_or(Frame::is_trailers) || body.is_end_stream() {
            transfer.connection.note_body_end(*number);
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
    fn new(body: Incoming, transfer: &Rc<Transfer>) -> Self {
        transfer.connection.frames.borrow_mut().upload_began();
        transfer.connection.bodies.update(|count| count + 1);
        Self { body, transfer: Rc::clone(transfer), number: transfer.connection.bodies.get(), on_data: None }
    }

    fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx)).transpose()?;
        if frame.as_ref().and_then(Frame::data_ref).is_some_and(|data| !data.is_empty()) {
            self.transfer.connection.frames.borrow_mut().upload_took_frame();
        }
        Poll::Ready(frame.map(Ok))
    }

    /// Once nobody reads an HTTP/2 stream, h2 resets it right behind the response. Some clients, curl 7.88
    /// among them, then report the reset and never show the 413. So we read on for a moment.
    async fn discard(mut self: Box<Self>) {
        while !self.transfer.is_cut() {
            let is_answered = Rc::strong_count(&self.transfer) == 1;
            let to_the_end = async { while let Some(Ok(_)) = poll_fn(|cx| self.poll_frame(cx)).await {} };
            if timeout(DISCARD_TIME, to_the_end).await.is_ok() || is_answered {
                return;
            }
        }
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        self.transfer.connection.frames.borrow_mut().upload_ended();
    }
}
