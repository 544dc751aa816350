//! One worker's connections to one origin: how many may be in use, and those that are idle.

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
    time::{Instant, sleep},
};

use crate::net::{Deadline, Socket, descriptors};

/// The most idle connections.
const MAX_IDLE: usize = 1024;
/// How often idle connections are checked for their age, and for a close by the origin.
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// A connection to an origin. It holds no buffer.
pub struct Connection {
    pub socket: Socket,
    pub deadline: Deadline,
}

/// The right to use one connection. A new one is opened only if none is idle, so slots bound the open ones.
pub type Slot = OwnedSemaphorePermit;

/// One thread's connections to one origin. It can outlive the [`Origin`](super::Origin) that uses it.
pub struct Pool {
    /// The oldest first, each with the time since which it has been idle.
    idle: RefCell<VecDeque<(Connection, Instant)>>,
    idle_timeout: Cell<Duration>,
    is_checked: Cell<bool>,
    limit: Cell<usize>,
    slots: RefCell<Arc<Semaphore>>,
    /// Connections that were opened under settings of another generation are not kept.
    generation: Cell<u64>,
}

opaque_debug::implement!(Pool);

impl Pool {
    /// An empty pool. An [`Origin`](super::Origin) gives it its limit.
    pub fn new() -> Rc<Self> {
        Rc::new(Self {
            idle: RefCell::default(),
            idle_timeout: Cell::default(),
            is_checked: Cell::new(false),
            limit: Cell::new(0),
            slots: RefCell::new(Arc::new(Semaphore::new(0))),
            generation: Cell::new(0),
        })
    }

    /// A changed limit counts only the requests that start from now on.
    pub(super) fn configure(&self, limit: usize, idle_timeout: Duration) {
        self.idle_timeout.set(idle_timeout);
        if self.limit.replace(limit) != limit {
            self.slots.replace(Arc::new(Semaphore::new(limit)));
        }
    }

    pub(super) fn generation(&self) -> u64 {
        self.generation.get()
    }

    /// Closes the idle connections now, and those in use when they come back.
    pub fn retire_connections(&self) {
        self.generation.set(self.generation.get() + 1);
        self.idle.take();
    }

    pub(super) fn try_slot(&self) -> Option<Slot> {
        Arc::clone(&self.slots.borrow()).try_acquire_owned().ok()
    }

    /// Waits in line for a slot.
    pub(super) async fn slot(&self) -> Option<Slot> {
        let slots = Arc::clone(&self.slots.borrow());
        slots.acquire_owned().await.ok()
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
    pub(super) fn put(self: &Rc<Self>, connection: Connection, generation: u64) {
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
