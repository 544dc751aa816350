//! Accepting connections, and handing them to the workers.

use std::{net::SocketAddr, sync::Arc};

use rustls::ServerConfig;
use sniffgate_transport::{downstream, net::BACKLOG};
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
        let mut unclaimed: Vec<_> = self.open.iter().map(|open| open.configured).collect();
        let mut fresh = Vec::new();
        for listener in &config.listeners {
            fresh.push(match unclaimed.iter().position(|&address| address == listener.address) {
                Some(index) => {
                    unclaimed.remove(index);
                    None
                }
                None => Some(open(listener.address)?),
            });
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
        Open { configured, bound, settings, task: tokio::spawn(acceptor.run(port)) }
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
