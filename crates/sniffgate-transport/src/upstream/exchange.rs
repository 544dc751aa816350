//! One request's use of a connection: reading, timing out, and what becomes of the connection afterwards.

use std::{
    future::poll_fn,
    io,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, ReadBuf, copy, sink},
    task::spawn_local,
    time::{Instant, sleep},
};

use super::{
    error::UpstreamError,
    origin::{Connection, Origin, Slot},
    upload::{Upload, UploadState},
};
use crate::net::{Progress, Socket, buffer::Buffer};

/// An origin's kernel takes this much even while the origin reads nothing. So we do not ask whether it has.
const SURELY_TAKEN: u64 = 64 << 10;
/// How often we look whether an origin has the end of an upload.
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Dropping it closes the connection and stops the upload.
pub struct Exchange {
    pub origin: Rc<Origin>,
    pub connection: Connection,
    pub upload: Option<Upload>,
    /// Set while we wait for the origin. The time that we spend waiting for the client is not held against it.
    waiting: Option<Progress>,
    slot: Slot,
}

impl Exchange {
    pub fn new(origin: Rc<Origin>, connection: Connection, slot: Slot) -> Self {
        Self { origin, connection, upload: None, waiting: None, slot }
    }

    pub fn upload_state(&self) -> UploadState {
        self.upload.as_ref().map_or(UploadState::Sent, Upload::state)
    }

    /// A buffer, and how many bytes were read into it, up to `limit`. Zero means that the origin has closed.
    pub fn poll_read(&mut self, cx: &mut Context<'_>, limit: usize) -> Poll<io::Result<(Buffer, usize)>> {
        let mut buffer = Buffer::take()?;
        let mut unfilled = ReadBuf::new(&mut buffer[..limit]);
        ready!(Pin::new(&mut self.connection.socket).poll_read(cx, &mut unfilled))?;
        let length = unfilled.filled().len();
        Poll::Ready(Ok((buffer, length)))
    }

    /// The origin has delivered, so the next wait gets a whole timeout.
    pub fn end_wait(&mut self) {
        self.waiting = None;
    }

    /// Since when we have waited for the origin in vain, if we do.
    pub fn waiting_since(&self) -> Option<Instant> {
        self.waiting.as_ref().map(Progress::moved_at)
    }

    /// Ready once the wait for the response's head is hopeless.
    pub fn poll_head_failure(&mut self, cx: &mut Context<'_>) -> Poll<UpstreamError> {
        let timeouts = &self.origin.timeouts;
        let timeout = if self.upload_state().is_under_way() { timeouts.body } else { timeouts.origin_head };
        self.poll_failure(cx, timeout, UpstreamError::HeadTimeout)
    }

    /// Ready once the upload has broken, or nothing has moved in either direction for `timeout`.
    /// The error is `silence`, unless it is the upload that is stuck.
    pub fn poll_failure(
        &mut self,
        cx: &mut Context<'_>,
        timeout: Duration,
        silence: UpstreamError,
    ) -> Poll<UpstreamError> {
        let progress = self.waiting.get_or_insert_with(|| Progress::at(Instant::now()));
        if let Some(upload) = &mut self.upload {
            if upload.poll_state(cx) == UploadState::Broken {
                return Poll::Ready(UpstreamError::BrokenUpload(upload.take_error()));
            }
            if upload.moved_at() > progress.moved_at() {
                *progress = Progress::at(upload.moved_at());
            }
        }
        let backlog = loop {
            ready!(self.connection.deadline.poll_until(progress.next_look(timeout), cx));
            let backlog = self.upload.as_ref().and_then(|_| self.connection.socket.backlog());
            progress.look(Instant::now(), backlog);
            if progress.has_stalled(timeout) {
                break backlog.unwrap_or(0);
            }
        };
        Poll::Ready(match self.upload_state() {
            UploadState::AwaitsClient => UpstreamError::SlowUpload,
            UploadState::AwaitsOrigin => UpstreamError::UploadTimeout,
            UploadState::Sent if backlog > 0 => UpstreamError::UploadTimeout,
            _ => silence,
        })
    }

    /// Once no more of the response is wanted. The connection is kept only if the whole request went out too.
    ///
    /// An origin may accept a request before it has all of it, and then gets the rest. One that refuses wants no more.
    pub fn finish(self, is_reusable: bool, is_success: bool) {
        if is_success && self.upload.as_ref().is_some_and(|upload| self.is_undelivered(upload)) {
            spawn_local(self.finish_upload());
        } else if is_reusable && self.upload_state() == UploadState::Sent {
            self.origin.keep(self.connection);
        }
    }

    /// What is still in our kernel counts, since it is lost with a reset or with the process's container.
    fn is_undelivered(&self, upload: &Upload) -> bool {
        match upload.state() {
            UploadState::Sent => upload.written() > SURELY_TAKEN && self.connection.socket.has_backlog(),
            state => state.is_under_way(),
        }
    }

    /// After a 101. The connection still counts towards the origin's limit.
    pub fn into_tunnel(self) -> (Socket, Slot) {
        (self.connection.socket, self.slot)
    }

    async fn finish_upload(mut self) {
        // An origin that echoes stops reading unless it is read. And closing with bytes unread would be a reset.
        let (mut socket, mut nowhere) = (self.connection.socket.clone(), sink());
        let outcome = tokio::select! {
            biased;
            outcome = self.deliver() => outcome,
            Err(_) = copy(&mut socket, &mut nowhere) => Err(UpstreamError::UploadCut),
        };
        if let Err(failure) = outcome {
            (self.origin.on_late_failure)(&failure);
        }
    }

    /// Waits for the upload to be written, and then for the origin to take it.
    async fn deliver(&mut self) -> Result<(), UpstreamError> {
        self.end_wait();
        let timeout = self.origin.timeouts.body;
        poll_fn(|cx| {
            match (self.poll_failure(cx, timeout, UpstreamError::UploadTimeout), self.upload_state()) {
                (Poll::Ready(failure), _) => Poll::Ready(Err(failure)),
                (_, UploadState::Refused) => Poll::Ready(Err(UpstreamError::UploadCut)),
                (_, UploadState::Sent) => Poll::Ready(Ok(())),
                _ => Poll::Pending,
            }
        })
        .await?;
        let mut progress = Progress::at(Instant::now());
        while let backlog @ Some(1..) = self.connection.socket.backlog() {
            progress.look(Instant::now(), backlog);
            if progress.has_stalled(timeout) {
                return Err(UpstreamError::UploadTimeout);
            }
            sleep(LOOK_EVERY).await;
        }
        Ok(())
    }
}
