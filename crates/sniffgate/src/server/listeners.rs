//! Accepting connections, and handing them to the workers.

use std::{net::SocketAddr, sync::Arc};

use anyhow::ensure;
use rustls::ServerConfig;
use sniffgate_transport::{
    downstream,
    net::{BACKLOG, leaves_ipv4},
};
use tokio::{
    net::TcpStream,
    sync::{Semaphore, watch},
    task::JoinHandle,
};
use tracing::info;

use super::{
    port::Port,
    workers::{Accepted, Shared},
};
use crate::{config::Config, rejection::Rejection};

/// Connections over the limit that are told so. Any more are just closed.
static REJECTING: Semaphore = Semaphore::const_new(256);

pub struct Listeners {
    open: Vec<Open>,
    shared: Shared,
}

struct Open {
    /// As configured, so with port 0 where the system chose.
    configured: SocketAddr,
    bound: SocketAddr,
    has_left_ipv4: bool,
    /// Dropping it closes the listener.
    settings: watch::Sender<Settings>,
    task: JoinHandle<()>,
}

#[derive(Clone)]
struct Settings {
    tls: Option<Arc<ServerConfig>>,
    connections: usize,
}

impl Listeners {
    pub fn new(shared: Shared) -> Self {
        Self { open: Vec::new(), shared }
    }

    /// Opens the new addresses, keeps the old ones open and closes the rest. An error changes nothing.
    pub fn configure(
        &mut self,
        config: &Config,
        mut open: impl FnMut(SocketAddr) -> anyhow::Result<Port>,
    ) -> anyhow::Result<()> {
        let mut unclaimed: Vec<_> = self.open.iter().collect();
        let mut fresh = Vec::new();
        for address in config.listeners.iter().map(|listener| listener.address) {
            let (has_left_ipv4, port) = match unclaimed.iter().position(|open| open.configured == address) {
                Some(index) => (unclaimed.remove(index).has_left_ipv4, None),
                None => open(address).map(|port| (port.has_left_ipv4(), Some(port)))?,
            };
            ensure!(
                !has_left_ipv4 || leaves_ipv4(address, &config.addresses()),
                "{address} was opened beside an IPv4 listener, and can take that one's clients only after a restart"
            );
            fresh.push(port);
        }

        let mut old = std::mem::take(&mut self.open);
        for (listener, port) in config.listeners.iter().zip(fresh) {
            let settings = Settings { tls: listener.tls.clone(), connections: config.limits.connections };
            if let Some(port) = port {
                self.open.push(self.spawn(port, listener.address, settings));
            } else if let Some(index) = old.iter().position(|open| open.configured == listener.address) {
                old[index].settings.send_replace(settings);
                self.open.push(old.remove(index));
            }
        }
        Ok(())
    }

    fn spawn(&self, port: Port, configured: SocketAddr, settings: Settings) -> Open {
        let bound = port.address().unwrap_or(configured);
        info!(address = %bound, tls = settings.tls.is_some(), "listening");
        let (settings, receiver) = watch::channel(settings);
        let acceptor = Acceptor { settings: receiver, shared: self.shared.clone() };
        let has_left_ipv4 = port.has_left_ipv4();
        Open { configured, bound, has_left_ipv4, settings, task: tokio::spawn(acceptor.run(port)) }
    }

    pub fn addresses(&self) -> impl Iterator<Item = SocketAddr> {
        self.open.iter().map(|open| open.bound)
    }

    /// Returns once every connection that had arrived is with a worker.
    pub async fn close(&mut self) {
        let tasks: Vec<_> = self.open.drain(..).map(|open| open.task).collect();
        for task in tasks {
            let _ = task.await;
        }
    }
}

struct Acceptor {
    settings: watch::Receiver<Settings>,
    shared: Shared,
}

impl Acceptor {
    async fn run(self, port: Port) {
        let mut changes = self.settings.clone();
        loop {
            tokio::select! {
                (socket, peer) = port.accept() => self.admit(socket, peer),
                changed = changes.changed() => if changed.is_err() { break },
            }
        }
        // Closing would reset the connections that wait in the backlog.
        let Ok(listener) = port.into_listener().into_std() else { return };
        for (socket, peer) in std::iter::from_fn(|| listener.accept().ok()).take(BACKLOG as usize) {
            if let Ok(socket) = socket.set_nonblocking(true).and_then(|()| TcpStream::from_std(socket)) {
                self.admit(socket, peer);
            }
        }
    }

    fn admit(&self, socket: TcpStream, peer: SocketAddr) {
        let Settings { tls, connections } = self.settings.borrow().clone();
        let Some(admission) = self.shared.open.admit(connections) else {
            self.shared.metrics.count_rejection(Rejection::TooManyConnections);
            if let (None, Ok(permit)) = (tls, REJECTING.try_acquire()) {
                tokio::spawn(async move {
                    downstream::reject(socket, Rejection::TooManyConnections.response()).await;
                    drop(permit);
                });
            }
            return;
        };
        if let Ok(socket) = socket.into_std() {
            self.shared.workers.hand_over(Accepted { socket, peer, tls, admission });
        }
    }
}
