//! An origin as one worker sees it: its settings, its pool, and opening connections to it.

use std::rc::Rc;

use tokio::time::timeout;

use super::{
    error::UpstreamError,
    pool::{Connection, Pool, Slot},
};
use crate::{
    Limits, Timeouts,
    net::{Connector, Deadline, descriptors},
};

/// How often a connection is tried while descriptors are short.
const ATTEMPTS: usize = 5;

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
            generation: pool.generation(),
            pool,
        })
    }

    /// For when every slot is in use.
    pub(super) async fn wait_for_slot(&self) -> Result<Slot, UpstreamError> {
        timeout(self.timeouts.connect, self.pool.slot())
            .await
            .ok()
            .flatten()
            .ok_or(UpstreamError::TooManyConnections)
    }

    pub(super) async fn connect(&self) -> Result<Connection, UpstreamError> {
        let connecting = async {
            for failures in 1..ATTEMPTS {
                match (self.connector)().await {
                    Err(error) if descriptors::is_shortage(&error) => descriptors::make_room(failures).await,
                    outcome => return outcome,
                }
            }
            (self.connector)().await
        };
        let socket =
            timeout(self.timeouts.connect, connecting).await.map_err(|_| UpstreamError::ConnectTimeout)?;
        Ok(Connection { socket: socket.map_err(UpstreamError::Connect)?, deadline: Deadline::new() })
    }

    /// Gives back a connection that can carry another request.
    pub(super) fn keep(&self, connection: Connection) {
        self.pool.put(connection, self.generation);
    }
}
