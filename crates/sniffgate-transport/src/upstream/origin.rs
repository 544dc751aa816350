//! An origin as one thread sees it: its settings, opening connections to it, and the pool that keeps them.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    task::spawn_local,
    time::{Instant, sleep, timeout},
};

use super::error::UpstreamError;
use crate::{
    InFlight, Limits, Timeouts,
    net::{Connector, Deadline, Socket, descriptors},
};

/// The most idle connections.
const MAX_IDLE: usize = 1024;
/// How often idle connections are checked for their age, and for a close by the origin.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// A server that requests are [sent](super::send()) to, under one set of settings.
pub struct Origin {
    connector: Connector,
    pub(super) on_late_failure: Box<dyn Fn(&UpstreamError)>,
    pub(super) timeouts: Timeouts,
    pub(super) head_size: usize,
    pub(super) pool: Rc<Pool>,
    generation: u64,
}

opaque_debug::implement!(Origin);

impl Origin {
    /// `on_late_failure` hears of what fails after the response's head: the body, or an upload that outlives it.
    pub fn new(
        connector: Connector,
        pool: Rc<Pool>,
        limits: Limits,
        timeouts: Timeouts,
        on_late_failure: impl Fn(&UpstreamError) + 'static,
    ) -> Rc<Self> {
        pool.configure(limits.origin_connections, timeouts.idle);
        Rc::new(Self {
            connector,
            on_late_failure: Box::new(on_late_failure),
            timeouts,
            head_size: limits.head_size,
            generation: pool.generation.get(),
            pool,
        })
    }

    /// Waits in line, for when every slot is in use.
    pub(super) async fn wait_for_slot(&self) -> Result<Slot, UpstreamError> {
        let slots = Arc::clone(&self.pool.slots.borrow());
        let slot = timeout(self.timeouts.connect, slots.acquire_owned()).await;
        slot.ok().and_then(Result::ok).ok_or(UpstreamError::TooManyConnections)
    }

    pub(super) async fn connect(&self) -> Result<Connection, UpstreamError> {
        let connecting = descriptors::with_room(&self.connector);
        let socket =
            timeout(self.timeouts.connect, connecting).await.map_err(|_| UpstreamError::ConnectTimeout)?;
        Ok(Connection { socket: socket.map_err(UpstreamError::Connect)?, deadline: Deadline::new() })
    }

    /// Gives back a connection that can carry another request.
    pub(super) fn keep(&self, connection: Connection) {
        self.pool.put(connection, self.generation);
    }
}

/// A connection to an origin. It holds no buffer.
pub struct Connection {
    pub socket: Socket,
    pub deadline: Deadline,
}

/// The right to use one connection. A new one is opened only if none is idle, so slots bound the open ones.
pub type Slot = OwnedSemaphorePermit;

/// One thread's connections to one origin. It can outlive the [`Origin`] that uses it.
pub struct Pool {
    /// The oldest first, each with the time since which it has been idle.
    idle: RefCell<VecDeque<(Connection, Instant)>>,
    idle_timeout: Cell<Duration>,
    is_checked: Cell<bool>,
    limit: Cell<usize>,
    slots: RefCell<Arc<Semaphore>>,
    /// Connections that were opened under settings of another generation are not kept.
    generation: Cell<u64>,
    pub(super) in_flight: InFlight,
}

opaque_debug::implement!(Pool);

impl Pool {
    /// An empty pool. An [`Origin`] gives it its limit. Each upload over it counts as `in_flight`.
    pub fn new(in_flight: InFlight) -> Rc<Self> {
        Rc::new(Self {
            idle: RefCell::default(),
            idle_timeout: Cell::default(),
            is_checked: Cell::new(false),
            limit: Cell::new(0),
            slots: RefCell::new(Arc::new(Semaphore::new(0))),
            generation: Cell::new(0),
            in_flight,
        })
    }

    /// A changed limit counts only the requests that start from now on.
    fn configure(&self, limit: usize, idle_timeout: Duration) {
        self.idle_timeout.set(idle_timeout);
        if self.limit.replace(limit) != limit {
            self.slots.replace(Arc::new(Semaphore::new(limit)));
        }
    }

    /// Closes the idle connections now, and those in use when they come back.
    pub fn retire_connections(&self) {
        self.generation.set(self.generation.get() + 1);
        self.idle.take();
    }

    pub(super) fn try_slot(&self) -> Option<Slot> {
        Arc::clone(&self.slots.borrow()).try_acquire_owned().ok()
    }

    /// The connection that was used last, and so is least likely to have been closed.
    pub(super) fn take(&self) -> Option<Connection> {
        let mut newest_first = std::iter::from_fn(|| self.idle.borrow_mut().pop_back());
        newest_first
            .find_map(|(mut connection, _)| connection.socket.is_open_and_silent().then_some(connection))
    }

    /// Closes the oldest idle connection, for a request that needs a new one although some are idle.
    pub(super) fn close_oldest(&self) {
        self.idle.borrow_mut().pop_front();
    }

    /// Keeps a connection whose exchange has ended cleanly.
    fn put(self: &Rc<Self>, connection: Connection, generation: u64) {
        if generation != self.generation.get() {
            return;
        }
        if self.idle.borrow().len() == MAX_IDLE {
            self.close_oldest();
        }
        self.idle.borrow_mut().push_back((connection, Instant::now()));
        if !self.is_checked.replace(true) {
            spawn_local(Rc::clone(self).check_idle());
        }
    }

    /// Runs for as long as a connection is idle, whatever has become of the routes that used the pool.
    async fn check_idle(self: Rc<Self>) {
        while !self.idle.borrow().is_empty() {
            tokio::select! {
                () = sleep(CHECK_EVERY.min(self.idle_timeout.get())) => {
                    self.idle.borrow_mut().retain_mut(|(connection, since)| {
                        since.elapsed() < self.idle_timeout.get() && connection.socket.is_open_and_silent()
                    });
                }
                () = descriptors::wanted_from_pools() => drop(self.idle.take()),
            }
        }
        self.is_checked.set(false);
    }
}
