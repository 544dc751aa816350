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
    io::{AsyncRead, ReadBuf},
    task::spawn_local,
    time::Instant,
};

use super::{
    error::UpstreamError,
    origin::{Connection, Origin, Slot},
    upload::{Upload, UploadState},
};
use crate::net::{Progress, Socket, buffer::Buffer};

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

    /// A buffer, and how many bytes were read into it, up to `limit`. None means that the origin has closed.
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

    /// After the whole response. The connection is kept only if the whole request went out too.
    ///
    /// An origin may accept a request before it has all of it, and then gets the rest. One that refuses wants no more.
    pub fn finish(self, is_reusable: bool, is_success: bool) {
        match self.upload_state() {
            UploadState::Sent if is_reusable => self.origin.keep(self.connection),
            state if state.is_under_way() && is_success => drop(spawn_local(self.finish_upload())),
            _ => {}
        }
    }

    /// After a 101. The connection still counts towards the origin's limit.
    pub fn into_tunnel(self) -> (Socket, Slot) {
        (self.connection.socket, self.slot)
    }

    async fn finish_upload(mut self) {
        self.end_wait();
        let timeout = self.origin.timeouts.body;
        let failure = poll_fn(|cx| {
            let failure = self.poll_failure(cx, timeout, UpstreamError::UploadTimeout).map(Some);
            if failure.is_pending() && !self.upload_state().is_under_way() {
                Poll::Ready(None)
            } else {
                failure
            }
        });
        if let Some(failure) = failure.await {
            (self.origin.on_late_failure)(&failure);
        }
    }
}
