use std::{
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use http::Version;
use tokio::{sync::futures::Notified, time::Instant};

use super::{Client, state::Activity};
use crate::{config::Timeouts, serve::alarm::Alarm};

/// After this long without a request, an HTTP/1 connection gives up its buffers.
const REST: Duration = Duration::from_millis(50);
/// In a drain, a connection that was in use this recently may have a request on its way. Closing would
/// fail that request; waiting lets it be answered, with `Connection: close`.
const GRACE: Duration = Duration::from_millis(500);

/// The one timer of a client's connection.
pub struct Watchdog<'a> {
    client: &'a Client,
    alarm: Alarm,
    /// Polled once: the task's waker never changes, and the worker's flag carries the news.
    drain: Pin<Box<Notified<'a>>>,
    is_listening: bool,
}

/// What took too long.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lapse {
    Rested,
    Idle,
    SlowHead,
    /// The client stopped reading.
    Stalled,
}

impl<'a> Watchdog<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self {
            client,
            alarm: Alarm::new(),
            drain: Box::pin(client.worker.drain.notified()),
            is_listening: false,
        }
    }

    /// Poll it after the connection, which may just have changed what is awaited.
    pub fn poll(&mut self, cx: &mut Context<'_>, may_rest: bool) -> Poll<Lapse> {
        if !self.is_listening {
            self.is_listening = true;
            let _ = self.drain.as_mut().poll(cx);
        }
        match self.awaited(&self.client.worker.site().config.timeouts, may_rest) {
            Some((deadline, lapse)) => self.alarm.poll_until(deadline, cx).map(|()| lapse),
            None => Poll::Pending,
        }
    }

    fn awaited(&self, timeouts: &Timeouts, may_rest: bool) -> Option<(Instant, Lapse)> {
        let client = self.client;
        if let Some(since) = client.blocked_since.get() {
            return Some((since + timeouts.body, Lapse::Stalled));
        }
        let is_http2 = client.version.get() == Some(Version::HTTP_2);
        Some(match client.activity.get() {
            // Streams end in tasks of their own, so look again by the time that this could have become idle.
            Activity::Busy(_) if is_http2 => (Instant::now() + timeouts.idle, Lapse::Idle),
            Activity::Busy(_) => return None,
            Activity::Receiving { since } => (since + timeouts.client_head, Lapse::SlowHead),
            Activity::Idle { since } if client.worker.is_draining.get() && !is_http2 => {
                (since + GRACE, Lapse::Idle)
            }
            Activity::Idle { since } if client.is_new() => (since + timeouts.client_head, Lapse::Idle),
            Activity::Idle { since } if may_rest && !client.has_unread_body.get() => {
                (since + REST, Lapse::Rested)
            }
            Activity::Idle { since } => (since + timeouts.idle, Lapse::Idle),
        })
    }
}
