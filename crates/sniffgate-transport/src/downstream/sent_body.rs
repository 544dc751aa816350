//! A response's body as hyper sends it: no faster than the client takes it.

use std::{
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};

use super::{
    connection::Connection,
    transfer::{Chunk, Transfer},
};
use crate::message::{DirectBody, Loan};

pub struct SentBody<B: Body> {
    state: State<B>,
    transfer: Rc<Transfer>,
}

enum State<B: Body> {
    Streaming(B),
    /// hyper drops what it has not yet written when it sees an error, so the error waits for that.
    Failing(B::Error),
    /// The error has been told.
    Gone,
}

impl<B: DirectBody> SentBody<B> {
    pub fn new(body: B, transfer: Rc<Transfer>) -> Self {
        Self { state: State::Streaming(body), transfer }
    }
}

/// The body's next frame, or a stand-in for bytes that are spliced.
fn poll_piece<B: DirectBody>(
    cx: &mut Context<'_>,
    body: &mut B,
    transfer: &Transfer,
) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
    let Connection { splice, loans, socket, timeouts, is_http2, .. } = &*transfer.connection;
    let stand_in = |pipe| Ok(Frame::data(splice.stand_in(pipe, socket)));
    if is_http2.get() {
        return Pin::new(body).poll_frame(cx);
    }
    if let Some(mut pipe) = splice.pipe_for(body, socket) {
        let moved = ready!(body.poll_splice(cx, &mut pipe))?;
        return Poll::Ready((moved > 0).then(|| stand_in(pipe)));
    }
    if body.can_lend() && loans.are_possible(socket) {
        ready!(transfer.poll_written(cx));
        match ready!(body.poll_loan(cx))? {
            Loan::None => {}
            Loan::Pages(pipe) => return Poll::Ready(Some(stand_in(pipe))),
            Loan::Recall { copied_since } => ready!(loans.poll_recall(cx, socket, timeouts, copied_since)),
        }
    }
    Pin::new(body).poll_frame(cx)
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
        match &mut this.state {
            State::Streaming(body) => match ready!(poll_piece(cx, body, &this.transfer)) {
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
