//! The settings and the drain state that all the client connections of one worker share.

use std::{cell::Cell, rc::Rc, time::Duration};

use bytes::Bytes;
use http::Response;
use tokio::sync::{Notify, futures::Notified};

use crate::{Limits, Timeouts};

/// Why a request never reached the service.
#[derive(Clone, Copy, Debug)]
pub enum BadHead {
    /// It cannot be parsed.
    Malformed,
    /// It is over `limits.head_size`.
    TooLarge,
    /// It took longer than `timeouts.client_head`.
    Slow,
}

/// A worker's side that faces clients: the settings in force, and whether it drains.
pub struct Downstream {
    pub(super) limits: Cell<Limits>,
    pub(super) timeouts: Cell<Timeouts>,
    pub(super) on_bad_head: Box<dyn Fn(BadHead) -> Response<Bytes>>,
    /// Set once it drains.
    pub(super) drain_grace: Cell<Option<Duration>>,
    drain: Notify,
}

opaque_debug::implement!(Downstream);

impl Downstream {
    /// `on_bad_head` gives the answer to a slow head. It hears of the others too, which hyper answers.
    pub fn new(
        limits: Limits,
        timeouts: Timeouts,
        on_bad_head: impl Fn(BadHead) -> Response<Bytes> + 'static,
    ) -> Rc<Self> {
        Rc::new(Self {
            limits: Cell::new(limits),
            timeouts: Cell::new(timeouts),
            on_bad_head: Box::new(on_bad_head),
            drain_grace: Cell::new(None),
            drain: Notify::new(),
        })
    }

    /// Changes the settings, also for the connections that are open.
    pub fn configure(&self, limits: Limits, timeouts: Timeouts) {
        self.limits.set(limits);
        self.timeouts.set(timeouts);
    }

    /// Has every connection close once its requests are over.
    ///
    /// One that was in use within the last `grace` may have a request on its way. Closing would fail that request.
    /// Waiting lets it be answered, with `Connection: close`.
    pub fn drain(&self, grace: Duration) {
        self.drain_grace.set(Some(grace));
        self.drain.notify_waiters();
    }

    pub(super) fn is_draining(&self) -> bool {
        self.drain_grace.get().is_some()
    }

    /// Completes when the drain begins.
    pub(super) fn drain_begins(&self) -> Notified<'_> {
        self.drain.notified()
    }
}
