//! Which timeout a client's connection is under, and the one timer that waits for it.
//!
//! [`ConnectionTimeouts`] knows only reads, writes and requests in flight.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{sync::futures::Notified, time::Instant};

use super::shared::Downstream;
use crate::{
    Timeouts,
    net::{Deadline, Progress, descriptors},
};

/// After this long without a request, an HTTP/1 connection gives up its buffers.
const PARK_AFTER: Duration = Duration::from_millis(50);
/// The least [grace](Downstream::drain) for a connection that is yet to be used. On a slow link, its TLS handshake
/// alone takes seconds.
const FIRST_DRAIN_GRACE: Duration = Duration::from_secs(2);
/// Outside a drain, how long an idle HTTP/2 client has to acknowledge our GOAWAY.
const GOAWAY_GRACE: Duration = Duration::from_secs(2);
/// One that has not acknowledged it may be behind in its reading, and still send requests. It is waited for until
/// this long after its last sign of life.
const GOAWAY_PATIENCE: Duration = Duration::from_secs(3);
/// A connection that has been idle for this long gives way when descriptors run short.
const EVICTABLE_AFTER: Duration = Duration::from_secs(1);

/// What is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeout {
    /// An HTTP/1 connection has been idle long enough to be parked.
    Park,
    Idle,
    /// The process needs the descriptor of an idle connection.
    Evicted,
    SlowHead,
    /// The client has stopped taking our bytes.
    Stalled,
    /// Requests are in flight, and it is time to see whether they move.
    Check,
}

#[derive(Debug)]
pub struct ConnectionTimeouts {
    activity: Activity,
    /// Set while the socket takes nothing of what there is to write.
    blocked: Option<Progress>,
    has_had_request: bool,
    /// When HTTP/2 said GOAWAY.
    went_away_at: Option<Instant>,
}

#[derive(Clone, Copy, Debug)]
enum Activity {
    Idle { since: Instant },
    ReadingHead { since: Instant },
    InFlight { requests: usize, checked_at: Instant },
}

impl ConnectionTimeouts {
    pub fn new() -> Self {
        let activity = Activity::Idle { since: Instant::now() };
        Self { activity, blocked: None, has_had_request: false, went_away_at: None }
    }

    pub fn has_had_request(&self) -> bool {
        self.has_had_request
    }

    pub fn in_flight(&self) -> usize {
        if let Activity::InFlight { requests, .. } = self.activity { requests } else { 0 }
    }

    pub fn is_blocked(&self) -> bool {
        self.blocked.is_some()
    }

    /// Since when there has been nothing to read or write.
    pub fn idle_since(&self) -> Option<Instant> {
        match self.activity {
            Activity::Idle { since } if !self.is_blocked() => Some(since),
            _ => None,
        }
    }

    /// HTTP/1 has read something. Between requests that starts a head, but for the line ends that some
    /// clients send after a body. The time for the first head runs from the connection's start.
    pub fn read(&mut self, bytes: &[u8]) {
        if let Activity::Idle { since } = self.activity
            && !without_line_ends(bytes).is_empty()
        {
            let since = if self.has_had_request { Instant::now() } else { since };
            self.activity = Activity::ReadingHead { since };
        }
    }

    pub fn request_began(&mut self) {
        self.has_had_request = true;
        self.activity = match self.activity {
            Activity::InFlight { requests, checked_at } => {
                Activity::InFlight { requests: requests + 1, checked_at }
            }
            // This saves reading the clock. After a slow head the first check comes early, which does no harm.
            Activity::ReadingHead { since } => Activity::InFlight { requests: 1, checked_at: since },
            Activity::Idle { .. } => Activity::InFlight { requests: 1, checked_at: Instant::now() },
        };
    }

    /// The request's body is no longer read, and all of the response has been written.
    pub fn request_ended(&mut self) {
        match &mut self.activity {
            Activity::InFlight { requests: requests @ 2.., .. } => *requests -= 1,
            other => *other = Activity::Idle { since: Instant::now() },
        }
    }

    pub fn write_blocked(&mut self) {
        self.blocked.get_or_insert_with(|| Progress::at(Instant::now()));
    }

    pub fn wrote(&mut self) {
        if self.blocked.take().is_some()
            && let Activity::Idle { since } = &mut self.activity
        {
            *since = Instant::now();
        }
    }

    /// A request's body has moved. Some clients read nothing until they have sent all of it.
    pub fn uploaded(&mut self) {
        if let Some(progress) = &mut self.blocked {
            *progress = Progress::at(Instant::now());
        }
    }

    /// An HTTP/2 client has granted window. Between requests, that means it is still reading the last response.
    pub fn granted(&mut self) {
        if let Activity::Idle { since } = &mut self.activity
            && self.has_had_request
        {
            *since = Instant::now();
        }
    }

    /// HTTP/2 has said GOAWAY.
    pub fn go_away(&mut self) {
        self.went_away_at = Some(Instant::now());
    }

    /// The next timeout, and when it may be due. Then [`is_due`](Self::is_due) has the last word.
    pub fn next(
        &self,
        timeouts: &Timeouts,
        drain_grace: Option<Duration>,
        may_park: bool,
    ) -> (Instant, Timeout) {
        if let Some(progress) = &self.blocked {
            return (progress.next_look(timeouts.body), Timeout::Stalled);
        }
        match self.activity {
            // Requests can end in other tasks, so this is also when we notice that the last one has.
            Activity::InFlight { checked_at, .. } => {
                let period =
                    Progress::look_period(timeouts.body).min(self.idle_timeout(timeouts, drain_grace));
                (checked_at + period, Timeout::Check)
            }
            Activity::ReadingHead { since } => (since + timeouts.client_head, Timeout::SlowHead),
            Activity::Idle { since } if may_park && self.has_had_request => {
                (since + PARK_AFTER, Timeout::Park)
            }
            Activity::Idle { since } => {
                let timeout = self.idle_timeout(timeouts, drain_grace);
                let at = self
                    .went_away_at
                    .map_or(since + timeout, |at| (at + timeout).max(since + GOAWAY_PATIENCE));
                (at, Timeout::Idle)
            }
        }
    }

    /// For when the time of [`next`](Self::next) has come. `backlog` is what the kernel has yet to deliver.
    pub fn is_due(&mut self, timeouts: &Timeouts, backlog: impl FnOnce() -> Option<u32>) -> bool {
        if let Some(progress) = &mut self.blocked {
            progress.look(Instant::now(), backlog());
            return progress.has_stalled(timeouts.body);
        }
        if let Activity::InFlight { checked_at, .. } = &mut self.activity {
            *checked_at = Instant::now();
        }
        true
    }

    fn idle_timeout(&self, timeouts: &Timeouts, drain_grace: Option<Duration>) -> Duration {
        let is_going_away = self.went_away_at.is_some();
        match drain_grace {
            Some(grace) if self.has_had_request || is_going_away => grace,
            Some(grace) => grace.max(FIRST_DRAIN_GRACE),
            None if is_going_away => GOAWAY_GRACE,
            None if self.has_had_request => timeouts.idle,
            None => timeouts.client_head,
        }
    }
}

pub struct Timer<'a> {
    downstream: &'a Downstream,
    deadline: Deadline,
    /// Polled once: the task's waker never changes, and a flag carries the news.
    drain: Pin<Box<Notified<'a>>>,
    awaits_drain: bool,
    eviction: Option<Pin<Box<Notified<'static>>>>,
    /// When an idle timeout that has passed takes effect.
    last_call: Instant,
}

impl<'a> Timer<'a> {
    pub fn new(downstream: &'a Downstream) -> Self {
        let drain = Box::pin(downstream.drain_begins());
        Self {
            downstream,
            deadline: Deadline::new(),
            drain,
            awaits_drain: false,
            eviction: None,
            last_call: Instant::now(),
        }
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
            let (at, timeout) = connection.next(&timeouts, self.downstream.drain_grace.get(), may_park);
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
                        // A client that is still taking a response out of the kernel is not idle.
                        if backlog().is_some_and(|bytes| bytes > 0) {
                            continue;
                        }
                        return Poll::Ready(Timeout::Evicted);
                    }
                }
                None => self.eviction = None,
            }
            ready!(self.deadline.poll_until(at.max(self.last_call), cx));
            // A process that was not run for a while can hear of its timers before it hears of its sockets. One
            // more wait, however short, has the runtime look at them.
            if timeout == Timeout::Idle && self.last_call <= at {
                self.last_call = Instant::now() + Duration::from_millis(1);
                continue;
            }
            if connection.is_due(&timeouts, &backlog) {
                return Poll::Ready(timeout);
            }
        }
    }
}

/// `bytes` without the empty lines that may come before a request (RFC 9112, 2.2).
pub fn without_line_ends(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count()..]
}
