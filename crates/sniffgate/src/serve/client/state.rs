use std::{cell::Cell, net::IpAddr, rc::Rc};

use http::{HeaderValue, Version};
use tokio::time::Instant;

use crate::serve::{origin::Switched, worker::Worker};

/// What a connection's requests, its socket and its watchdog tell each other.
pub struct Client {
    pub worker: Rc<Worker>,
    pub ip: IpAddr,
    /// `ip` as text.
    pub address: HeaderValue,
    pub is_https: bool,
    /// The version of the latest request, if there has been one.
    pub(super) version: Cell<Option<Version>>,
    pub(super) activity: Cell<Activity>,
    /// Since when the socket has taken nothing of what there is to write.
    pub(super) blocked_since: Cell<Option<Instant>>,
    /// A request's body was left unread, so the connection may be in the middle of one.
    pub has_unread_body: Cell<bool>,
    /// Set whenever a response is polled and has to wait for its origin.
    pub awaits_origin: Cell<bool>,
    /// The origin's side of an upgrade, to be joined once the 101 is out.
    pub tunnel: Cell<Option<Box<Switched>>>,
}

#[derive(Clone, Copy)]
pub(super) enum Activity {
    Idle {
        since: Instant,
    },
    /// Part of a head has come.
    Receiving {
        since: Instant,
    },
    /// This many [`Busy`] tokens exist.
    Busy(usize),
}

impl Client {
    pub(super) fn new(worker: Rc<Worker>, ip: IpAddr, is_https: bool) -> Rc<Self> {
        let ip = ip.to_canonical();
        Rc::new(Self {
            worker,
            ip,
            address: HeaderValue::from_str(&ip.to_string()).unwrap_or(HeaderValue::from_static("unknown")),
            is_https,
            version: Cell::new(None),
            activity: Cell::new(Activity::Idle { since: Instant::now() }),
            blocked_since: Cell::new(None),
            has_unread_body: Cell::new(false),
            awaits_origin: Cell::new(false),
            tunnel: Cell::new(None),
        })
    }

    pub(super) fn is_new(&self) -> bool {
        self.version.get().is_none()
    }

    /// Notes that a request has come.
    pub fn begin(self: &Rc<Self>, version: Version) -> Busy {
        self.version.set(Some(version));
        self.busy()
    }

    pub fn busy(self: &Rc<Self>) -> Busy {
        let others = if let Activity::Busy(count) = self.activity.get() { count } else { 0 };
        self.activity.set(Activity::Busy(others + 1));
        Busy(Rc::clone(self))
    }

    /// Between HTTP/1 requests, any byte starts a head. The time for the first head runs from the start.
    pub(super) fn has_read(&self) {
        if let Activity::Idle { since } = self.activity.get()
            && self.version.get() != Some(Version::HTTP_2)
        {
            self.activity
                .set(Activity::Receiving { since: if self.is_new() { since } else { Instant::now() } });
        }
    }

    pub(super) fn has_written(&self, is_blocked: bool) {
        match (self.blocked_since.get(), is_blocked) {
            (None, true) => self.blocked_since.set(Some(Instant::now())),
            (Some(_), false) => {
                self.blocked_since.set(None);
                if let Activity::Idle { .. } = self.activity.get() {
                    self.activity.set(Activity::Idle { since: Instant::now() });
                }
            }
            _ => {}
        }
    }
}

/// Keeps a connection from counting as idle. Each body in flight holds one.
pub struct Busy(Rc<Client>);

impl Busy {
    pub fn client(&self) -> &Client {
        &self.0
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.activity.set(match self.0.activity.get() {
            Activity::Busy(count @ 2..) => Activity::Busy(count - 1),
            _ => Activity::Idle { since: Instant::now() },
        });
    }
}
