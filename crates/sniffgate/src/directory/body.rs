//! A part of a file as a body. It has the length that its head stated and mixes no two versions, or it fails.

use std::{
    io, mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use futures_util::{FutureExt, future::LocalBoxFuture};
use http_body::{Body, Frame, SizeHint};
use sniffgate_transport::message::{DirectBody, Loan};

use super::reader::Reader;

pub struct FileBody {
    state: State,
    remaining: u64,
    can_lend: bool,
}

/// The reader is away for as long as a piece takes.
enum State {
    Idle(Box<Reader>),
    Reading(Step<Bytes>),
    Lending(Step<Loan>),
    Failed,
}

type Step<T> = LocalBoxFuture<'static, io::Result<(T, Box<Reader>)>>;

impl FileBody {
    pub(super) fn new(reader: Reader) -> Self {
        Self {
            remaining: reader.remaining(),
            can_lend: reader.can_lend(),
            state: State::Idle(Box::new(reader)),
        }
    }

    /// If the reader is idle, sends it off.
    fn begin(&mut self, step: impl FnOnce(Box<Reader>) -> State) {
        self.state = match mem::replace(&mut self.state, State::Failed) {
            State::Idle(reader) => step(reader),
            other => other,
        };
    }

    /// Takes the reader back.
    fn end<T>(&mut self, outcome: io::Result<(T, Box<Reader>)>) -> io::Result<T> {
        self.state = State::Failed;
        let (piece, reader) = outcome
            .inspect_err(|error| tracing::warn!(cause = %error, "a file could not be read to its end"))?;
        self.remaining = reader.remaining();
        self.state = State::Idle(reader);
        Ok(piece)
    }
}

impl Body for FileBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        if self.is_end_stream() {
            return Poll::Ready(None);
        }
        self.begin(|mut reader| State::Reading(Box::pin(async { Ok((reader.next_piece().await?, reader)) })));
        let State::Reading(step) = &mut self.state else {
            return Poll::Ready(Some(Err(io::ErrorKind::UnexpectedEof.into())));
        };
        let outcome = ready!(step.poll_unpin(cx));
        Poll::Ready(Some(self.end(outcome).map(Frame::data)))
    }

    fn is_end_stream(&self) -> bool {
        self.remaining == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.remaining)
    }
}

impl DirectBody for FileBody {
    fn can_lend(&self) -> bool {
        self.can_lend
    }

    fn poll_loan(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Loan>> {
        self.begin(|mut reader| State::Lending(Box::pin(async { Ok((reader.next_loan().await?, reader)) })));
        let State::Lending(step) = &mut self.state else { return Poll::Ready(Ok(Loan::None)) };
        let outcome = ready!(step.poll_unpin(cx));
        Poll::Ready(self.end(outcome))
    }
}
