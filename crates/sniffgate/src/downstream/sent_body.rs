//! A response's body as hyper sends it: no faster than the client takes it.

use std::{
    cell::Cell,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
};

use http_body::{Body, Frame, SizeHint};

use super::transfer::{Chunk, Transfer};
use crate::{message::DirectBody, net::Pipe};

/// Below this, taking the socket from hyper and opening a pipe costs more than copying.
const MIN_SPLICED: u64 = 512 << 10;

/// Where a body leaves its rest for the connection's task to splice.
pub type Handover<B> = Rc<Cell<Option<Box<Rest<B>>>>>;

/// What is left of a body once hyper has written its start.
pub struct Rest<B> {
    pub body: B,
    pub pipe: Pipe,
    pub transfer: Rc<Transfer>,
}

pub struct SentBody<B: Body> {
    state: State<B>,
    transfer: Rc<Transfer>,
    /// Set if the rest may be spliced.
    handover: Option<Handover<B>>,
}

enum State<B: Body> {
    Streaming(B),
    /// hyper drops what it has not yet written when it sees an error, so the error waits for that.
    Failing(B::Error),
    /// The rest has been handed over, or the error has been told.
    Gone,
}

impl<B: DirectBody> SentBody<B> {
    pub fn new(body: B, transfer: Rc<Transfer>, handover: Option<Handover<B>>) -> Self {
        Self { state: State::Streaming(body), transfer, handover }
    }

    /// Hands the rest of the body over if that pays, and if a pipe can be had.
    fn try_handover(&mut self) {
        let State::Streaming(body) = &self.state else { return };
        let pays = || body.size_hint().lower() >= MIN_SPLICED && body.can_splice() && Pipe::is_available();
        if let Some(handover) = self.handover.take_if(|_| pays())
            && let Ok(pipe) = Pipe::open()
            && let State::Streaming(body) = std::mem::replace(&mut self.state, State::Gone)
        {
            handover.set(Some(Box::new(Rest { body, pipe, transfer: Rc::clone(&self.transfer) })));
        }
    }
}

impl<B: DirectBody> Body for SentBody<B> {
    type Data = Chunk;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Chunk>, B::Error>>> {
        let this = self.get_mut();
        ready!(this.transfer.poll_room(cx));
        this.try_handover();
        match &mut this.state {
            State::Streaming(body) => match ready!(Pin::new(body).poll_frame(cx)) {
                Some(Ok(frame)) => Poll::Ready(Some(Ok(frame.map_data(|data| this.transfer.chunk(data))))),
                None => Poll::Ready(None),
                Some(Err(error)) => {
                    this.state = State::Failing(error);
                    // Even with no chunk in the queue, the head needs a turn to go out.
                    cx.waker().wake_by_ref();
                    Poll::Pending
                }
            },
            State::Failing(_) => {
                ready!(this.transfer.poll_written(cx));
                let State::Failing(error) = std::mem::replace(&mut this.state, State::Gone) else {
                    unreachable!()
                };
                Poll::Ready(Some(Err(error)))
            }
            State::Gone => Poll::Pending,
        }
    }

    fn is_end_stream(&self) -> bool {
        matches!(&self.state, State::Streaming(body) if body.is_end_stream())
    }

    fn size_hint(&self) -> SizeHint {
        if let State::Streaming(body) = &self.state { body.size_hint() } else { SizeHint::new() }
    }
}

/// Nothing in it is ever pinned.
impl<B: Body> Unpin for SentBody<B> {}
