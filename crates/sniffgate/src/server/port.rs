//! Listening sockets that can pass from a process to its successor, so that an upgrade refuses no connection.

use std::{collections::BTreeSet, io, net::SocketAddr};

use anyhow::{Context, ensure};
use futures_util::future::join_all;
use sniffgate_transport::net;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
};
use tracing::warn;

use super::{
    handover::{Offer, Predecessor, Turn},
    phase::Phase,
};

/// A listening socket, on offer to a successor for as long as it accepts connections.
pub struct Port {
    listener: TcpListener,
    offer: Option<Offer>,
    phase: watch::Sender<Phase>,
}

impl Port {
    /// `all` has every address that the process is to listen on.
    pub fn bind(
        address: SocketAddr,
        all: &[SocketAddr],
        phase: &watch::Sender<Phase>,
    ) -> anyhow::Result<Self> {
        let listener = net::bind_among(address, all)?;
        let address = listener.local_addr()?;
        let offer = Offer::new(address).unwrap_or_else(|cause| {
            warn!(%address, %cause, "no successor will be able to take this address over");
            None
        });
        Ok(Self { listener, offer, phase: phase.clone() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub fn has_left_ipv4(&self) -> bool {
        net::has_left_ipv4(&self.listener)
    }

    /// The next client. Meanwhile it answers successors.
    pub async fn accept(&self) -> (TcpStream, SocketAddr) {
        let Some(offer) = &self.offer else { return net::accept(&self.listener).await };
        tokio::select! {
            accepted = net::accept(&self.listener) => accepted,
            never = offer.answer(&self.listener, &self.phase) => match never {},
        }
    }

    pub fn into_listener(self) -> TcpListener {
        self.listener
    }
}

/// From whom a starting process may take an address that is in use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TakeOver {
    FromDraining,
    FromAny,
}

/// Opens the ports of a starting process. If it is dropped unfinished, the predecessors carry on.
pub struct Succession {
    take_over: TakeOver,
    addresses: Vec<SocketAddr>,
    phase: watch::Sender<Phase>,
    predecessors: Vec<Predecessor>,
    turns: Vec<Turn>,
}

impl Succession {
    /// Blocks while another process is starting on any of the addresses.
    pub fn new(
        take_over: TakeOver,
        addresses: Vec<SocketAddr>,
        phase: &watch::Sender<Phase>,
    ) -> anyhow::Result<Self> {
        let mut turns = Vec::new();
        // All take them in one order, so that no two wait for each other.
        for &address in addresses.iter().filter(|address| address.port() != 0).collect::<BTreeSet<_>>() {
            turns.extend(Turn::wait(address).with_context(|| format!("cannot listen on {address}"))?);
        }
        Ok(Self { take_over, addresses, phase: phase.clone(), predecessors: Vec::new(), turns })
    }

    pub fn open(&mut self, address: SocketAddr) -> anyhow::Result<Port> {
        let failure = || format!("cannot listen on {address}");
        match Port::bind(address, &self.addresses, &self.phase) {
            Err(error) if is_in_use(&error) => {}
            outcome => return outcome,
        }
        let Some((predecessor, listener, offer)) = Predecessor::ask(address).with_context(failure)? else {
            // Its holder is another program, or has let go just now.
            return Port::bind(address, &self.addresses, &self.phase);
        };
        ensure!(
            predecessor.is_draining || self.take_over == TakeOver::FromAny,
            "{}: it is in use by another sniffgate, which --take-over would replace",
            failure()
        );
        self.predecessors.push(predecessor);
        Ok(Port { listener, offer: Some(offer), phase: self.phase.clone() })
    }

    /// Whether a predecessor would go on serving if we did not finish.
    pub fn replaces_a_server(&self) -> bool {
        self.predecessors.iter().any(|predecessor| !predecessor.is_draining)
    }

    /// Tells the predecessors to stop accepting connections.
    pub fn finish(self) {
        let dismissals = join_all(self.predecessors.into_iter().map(Predecessor::dismiss));
        tokio::spawn(async move {
            dismissals.await;
            drop(self.turns);
        });
    }
}

fn is_in_use(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::AddrInUse)
}
