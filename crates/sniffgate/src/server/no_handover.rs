//! Replaces `handover` on systems other than Linux, where no listening socket is offered or taken.

use std::{convert::Infallible, io, net::SocketAddr};

use tokio::{net::TcpListener, sync::watch};

use super::phase::Phase;

pub enum Turn {}

impl Turn {
    pub fn wait(_: SocketAddr) -> anyhow::Result<Option<Self>> {
        Ok(None)
    }
}

pub enum Offer {}

impl Offer {
    pub fn new(_: SocketAddr) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub async fn answer(&self, _: &TcpListener, _: &watch::Sender<Phase>) -> Infallible {
        match *self {}
    }
}

pub struct Predecessor {
    pub is_draining: bool,
}

impl Predecessor {
    pub fn ask(_: SocketAddr) -> anyhow::Result<Option<(Self, TcpListener, Offer)>> {
        Ok(None)
    }

    pub async fn dismiss(self) {}
}
