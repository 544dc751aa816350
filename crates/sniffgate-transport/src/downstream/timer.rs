//! The one timer of a client's connection.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::sync::futures::Notified;

use super::{
    shared::Downstream,
    timeouts::{ConnectionTimeouts, Timeout},
};
use crate::net::{Deadline, descriptors};

/// A connection that has been idle for this long gives way when descriptors run short.
const EVICTABLE_AFTER: Duration = Duration::from_secs(1);

pub struct Timer<'a> {
    downstream: &'a Downstream,
    deadline: Deadline,
    /// Polled once: the task's waker never changes, and a flag carries the news.
    drain: Pin<Box<Notified<'a>>>,
    awaits_drain: bool,
    eviction: Option<Pin<Box<Notified<'static>>>>,
}

impl<'a> Timer<'a> {
    pub fn new(downstream: &'a Downstream) -> Self {
        let drain = Box::pin(downstream.drain_begins());
        Self { downstream, deadline: Deadline::new(), drain, awaits_drain: false, eviction: None }
    }

    /// Poll it after the connection, which may just have changed what is awaited.
    pub fn poll(
        &mut self,
        cx: &mut Context<'_>,
        connection: &mut ConnectionTimeouts,
        may_park: bool,
        backlog: impl Fn() -> Option<u32>,
    ) -> Poll<Timeout> {
        if !self.awaits_drain {
            self.awaits_drain = true;
            let _ = self.drain.as_mut().poll(cx);
        }
        let timeouts = self.downstream.timeouts.get();
        loop {
            let (at, timeout) = connection.next(&timeouts, self.downstream.is_draining(), may_park);
            let evictable_at = connection.idle_since().map(|since| since + EVICTABLE_AFTER);
            match evictable_at.filter(|&evictable_at| evictable_at < at) {
                Some(evictable_at) => {
                    if self.eviction.is_none() {
                        ready!(self.deadline.poll_until(evictable_at, cx));
                    }
                    let eviction =
                        self.eviction.get_or_insert_with(|| Box::pin(descriptors::wanted_from_client()));
                    if eviction.as_mut().poll(cx).is_ready() {
                        self.eviction = None;
                        return Poll::Ready(Timeout::Evicted);
                    }
                }
                None => self.eviction = None,
            }
            ready!(self.deadline.poll_until(at, cx));
            if connection.is_due(&timeouts, &backlog) {
                return Poll::Ready(timeout);
            }
        }
    }
}
