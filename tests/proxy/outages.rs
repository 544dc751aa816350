//! Ways for an origin to fail, and how the proxy reports it.

use std::net::SocketAddr;

use tokio::net::TcpSocket;

use crate::support::*;

/// A port that is ours, and refuses connections.
pub fn closed_port() -> (TcpSocket, SocketAddr) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

pub fn hang_up(wire: &mut Wire) {
    *wire = Wire::new(std::io::empty());
}

/// The line of `/metrics` that says whether an origin is up.
pub fn state(origin: SocketAddr, is_up: u8) -> String {
    format!("origin_up{{origin=\"http://{origin}\"}} {is_up}")
}
