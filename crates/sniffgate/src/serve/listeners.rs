//! Accepting connections, and handing them to the workers.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use prometheus::IntGauge;
use rustls::ServerConfig;
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::{Semaphore, watch},
    task::JoinHandle,
    time::sleep,
};
use tracing::{info, warn};

use super::{client, metrics::Metrics, refusal::Refusal, worker::Workers};
use crate::config::Config;

const BACKLOG: u32 = 4096;
/// The rest between attempts to accept while there are no descriptors.
const BACK_OFF: Duration = Duration::from_millis(50);
/// Connections over the limit that are told so. Any more are just closed.
static REFUSING: Semaphore = Semaphore::const_new(256);

pub struct Listeners {
    open: Vec<Open>,
    workers: Arc<Workers>,
    metrics: Arc<Metrics>,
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

/// A connection on its way to a worker.
pub struct Accepted {
    pub socket: std::net::TcpStream,
    pub peer: SocketAddr,
    pub tls: Option<Arc<ServerConfig>>,
    pub slot: Slot,
}

/// Counts as an open connection until it is dropped.
pub struct Slot(IntGauge);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Listeners {
    pub fn new(workers: Arc<Workers>, metrics: Arc<Metrics>) -> Self {
        Self { open: Vec::new(), workers, metrics }
    }

    /// Opens the new addresses, keeps the old ones open and closes the rest. An error changes nothing.
    pub fn configure(&mut self, config: &Config) -> anyhow::Result<()> {
        let mut unclaimed: Vec<_> = self.open.iter().map(|open| open.configured).collect();
        let mut fresh = Vec::new();
        for listener in &config.listeners {
            fresh.push(match unclaimed.iter().position(|&address| address == listener.address) {
                Some(index) => {
                    unclaimed.remove(index);
                    None
                }
                None => Some(bind(listener.address)?),
            });
        }

        let mut old = std::mem::take(&mut self.open);
        for (listener, socket) in config.listeners.iter().zip(fresh) {
            let settings = Settings { tls: listener.tls.clone(), connections: config.limits.connections };
            if let Some(socket) = socket {
                self.open.push(self.spawn(socket, listener.address, settings));
            } else if let Some(index) = old.iter().position(|open| open.configured == listener.address) {
                old[index].settings.send_replace(settings);
                self.open.push(old.remove(index));
            }
        }
        Ok(())
    }

    fn spawn(&self, socket: TcpListener, configured: SocketAddr, settings: Settings) -> Open {
        let bound = socket.local_addr().unwrap_or(configured);
        info!(address = %bound, tls = settings.tls.is_some(), "listening");
        let (settings, receiver) = watch::channel(settings);
        let acceptor =
            Acceptor { settings: receiver, workers: self.workers.clone(), metrics: self.metrics.clone() };
        Open { configured, bound, settings, task: tokio::spawn(acceptor.run(socket)) }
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
    workers: Arc<Workers>,
    metrics: Arc<Metrics>,
}

impl Acceptor {
    async fn run(self, listener: TcpListener) {
        let mut changes = self.settings.clone();
        loop {
            tokio::select! {
                (socket, peer) = accept(&listener) => self.admit(socket, peer),
                changed = changes.changed() => if changed.is_err() { break },
            }
        }
        // Closing would reset the connections that wait in the backlog.
        let Ok(listener) = listener.into_std() else { return };
        for (socket, peer) in std::iter::from_fn(|| listener.accept().ok()).take(BACKLOG as usize) {
            if let Ok(socket) = socket.set_nonblocking(true).and_then(|()| TcpStream::from_std(socket)) {
                self.admit(socket, peer);
            }
        }
    }

    fn admit(&self, mut socket: TcpStream, peer: SocketAddr) {
        let Settings { tls, connections } = self.settings.borrow().clone();
        let open = &self.metrics.open_connections;
        if open.get() >= connections as i64 {
            self.metrics.count_refusal(Refusal::TooManyConnections);
            if let (None, Ok(permit)) = (tls, REFUSING.try_acquire()) {
                tokio::spawn(async move {
                    client::refuse(&mut socket, Refusal::TooManyConnections).await;
                    drop(permit);
                });
            }
        } else if let Ok(socket) = socket.into_std() {
            open.inc();
            self.workers.hand_over(Accepted { socket, peer, tls, slot: Slot(open.clone()) });
        }
    }
}

pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this option would let two programs share the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().with_context(|| format!("cannot listen on {address}"))
}

/// The next connection. Trouble, such as running out of descriptors, is logged once and waited out.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    let mut has_warned = false;
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                if !std::mem::replace(&mut has_warned, true) {
                    warn!(cause = %error, "cannot accept connections for now");
                }
                sleep(BACK_OFF).await;
            }
        }
    }
}
