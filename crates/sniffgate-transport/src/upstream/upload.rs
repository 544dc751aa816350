//! Sends a request's body to the origin, in a task of its own.

use std::{cell::Cell, pin::Pin, rc::Rc, task::Context, time::Duration};

use bytes::{Buf, Bytes};
use http::{HeaderMap, HeaderName, StatusCode, header};
use http_body::{Body, Frame};
use http_body_util::BodyExt;
use tokio::{
    io::AsyncWriteExt,
    sync::Notify,
    task::{JoinHandle, spawn_local},
    time::{Instant, timeout},
};

use super::{error::BoxError, framing::request};
use crate::{Work, message::hop, net::Socket};

/// How long an origin has to answer `Expect: 100-continue`. Some never do.
const CONTINUE_TIMEOUT: Duration = Duration::from_secs(1);

/// The exchange's handle on an upload. Dropping it stops the upload.
pub struct Upload {
    shared: Rc<Shared>,
    task: Option<JoinHandle<()>>,
    _work: Work,
}

struct Shared {
    state: Cell<UploadState>,
    moved_at: Cell<Instant>,
    written: Cell<u64>,
    may_start: Notify,
    body_error: Cell<Option<BoxError>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UploadState {
    /// hyper sends the client its 100 when the body is first read. So that the origin can refuse an upload
    /// before it starts, that waits for the origin's own 100.
    AwaitsContinue,
    AwaitsClient,
    AwaitsOrigin,
    Sent,
    /// The client's body broke off. The origin has not had all of it.
    Broken,
    /// The origin takes no more. Its answer may still be there to read.
    Refused,
}

impl UploadState {
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::AwaitsContinue | Self::AwaitsClient | Self::AwaitsOrigin)
    }
}

impl Upload {
    /// Starts on a body whose head has been sent, and said `length` or else chunked.
    pub fn start<B>(socket: Socket, headers: &HeaderMap, body: B, length: Option<u64>, work: Work) -> Self
    where
        B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
    {
        let expects_continue = hop::has_token(headers, header::EXPECT, "100-continue");
        let state = if expects_continue { UploadState::AwaitsContinue } else { UploadState::AwaitsClient };
        let shared = Rc::new(Shared {
            state: Cell::new(state),
            moved_at: Cell::new(Instant::now()),
            written: Cell::new(0),
            may_start: Notify::new(),
            body_error: Cell::new(None),
        });
        let trailers = request::announced_trailers(headers);
        let mut sender = Sender { socket, body, shared: Rc::clone(&shared) };
        let task = spawn_local(async move {
            if expects_continue {
                let _ = timeout(CONTINUE_TIMEOUT, sender.shared.may_start.notified()).await;
            }
            let outcome = match length {
                Some(length) => sender.send_exactly(length).await,
                None => sender.send_chunked(&trailers).await,
            };
            sender.shared.state.set(outcome.err().unwrap_or(UploadState::Sent));
        });
        Self { shared, task: Some(task), _work: work }
    }

    pub fn state(&self) -> UploadState {
        self.shared.state.get()
    }

    /// As [`state`](Self::state), and asks to be woken when the upload is over.
    pub fn poll_state(&mut self, cx: &mut Context<'_>) -> UploadState {
        self.task.take_if(|task| Pin::new(task).poll(cx).is_ready());
        self.state()
    }

    /// Why it is [`Broken`](UploadState::Broken).
    pub fn take_error(&self) -> BoxError {
        self.shared.body_error.take().unwrap_or_else(|| "it is not of its stated length".into())
    }

    /// When the client last gave bytes, or the origin took some.
    pub fn moved_at(&self) -> Instant {
        self.shared.moved_at.get()
    }

    /// How many bytes the socket has been given.
    pub fn written(&self) -> u64 {
        self.shared.written.get()
    }

    /// Starts an upload that was waiting for the origin's word, or calls it off.
    pub fn origin_answered(&mut self, status: StatusCode) {
        if self.state() != UploadState::AwaitsContinue {
            return;
        }
        if status == StatusCode::CONTINUE || status.is_success() {
            self.shared.may_start.notify_one();
        } else if !status.is_informational() {
            self.shared.state.set(UploadState::Refused);
            self.stop();
        }
    }

    fn stop(&mut self) {
        if let Some(task) = self.task.take() {
            task.abort();
        }
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The task's side. Its errors are the state in which the upload ends.
struct Sender<B> {
    socket: Socket,
    body: B,
    shared: Rc<Shared>,
}

impl<B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin> Sender<B> {
    async fn send_exactly(&mut self, mut remaining: u64) -> Result<(), UploadState> {
        while remaining > 0 {
            let data = self.next_frame().await?.and_then(|frame| frame.into_data().ok());
            let data = data.ok_or(UploadState::Broken)?;
            remaining = remaining.checked_sub(data.len() as u64).ok_or(UploadState::Broken)?;
            self.write(data).await?;
        }
        Ok(())
    }

    async fn send_chunked(&mut self, announced: &[HeaderName]) -> Result<(), UploadState> {
        let trailers = loop {
            match self.next_frame().await?.map(Frame::into_data) {
                // A chunk of no bytes would end the body.
                Some(Ok(data)) if data.is_empty() => {}
                Some(Ok(data)) => {
                    let size = request::chunk_size(data.len());
                    self.write(size.as_slice().chain(data).chain(request::CRLF)).await?;
                }
                Some(Err(frame)) => break frame.into_trailers().unwrap_or_default(),
                None => break HeaderMap::new(),
            }
        };
        self.write(request::last_chunk(&trailers, announced).as_slice()).await
    }

    async fn next_frame(&mut self) -> Result<Option<Frame<Bytes>>, UploadState> {
        self.shared.state.set(UploadState::AwaitsClient);
        let frame = self.body.frame().await.transpose().map_err(|error| {
            self.shared.body_error.set(Some(error.into()));
            UploadState::Broken
        })?;
        self.shared.moved_at.set(Instant::now());
        Ok(frame)
    }

    async fn write(&mut self, mut bytes: impl Buf) -> Result<(), UploadState> {
        self.shared.state.set(UploadState::AwaitsOrigin);
        self.shared.written.set(self.shared.written.get() + bytes.remaining() as u64);
        while bytes.has_remaining() {
            let Ok(1..) = self.socket.write_buf(&mut bytes).await else { return Err(UploadState::Refused) };
            self.shared.moved_at.set(Instant::now());
        }
        self.socket.flush().await.map_err(|_| UploadState::Refused)
    }
}
