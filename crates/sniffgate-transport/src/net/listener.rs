//! Listening for connections.

use std::{io, net::SocketAddr, sync::Arc};

use rustls::ServerConfig;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio_rustls::TlsAcceptor;
use tracing::warn;

use super::{descriptors, socket::Socket, stream::Stream, tcp};

/// The connections that may wait to be accepted.
pub const BACKLOG: u32 = 4096;

/// Listens on an address, which an error names.
pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    bind_among(address, &[])
}

/// As [`bind`], for one of several addresses. `[::]` takes IPv4 clients too, unless they have an address of their
/// own on its port.
pub fn bind_among(address: SocketAddr, all: &[SocketAddr]) -> io::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this option would let two programs share the port.
        socket.set_reuseaddr(cfg!(unix))?;
        if leaves_ipv4(address, all) {
            tcp::leave_ipv4(&socket)?;
        }
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().map_err(|error| io::Error::new(error.kind(), format!("cannot listen on {address}: {error}")))
}

/// Whether this is an IPv6 address whose port another of `all` has in IPv4.
pub fn leaves_ipv4(address: SocketAddr, all: &[SocketAddr]) -> bool {
    let shares_port = |other: &SocketAddr| other.is_ipv4() && other.port() == address.port();
    address.is_ipv6() && address.port() != 0 && all.iter().any(shares_port)
}

/// Whether a listener on `[::]` takes no IPv4 clients, though a new one would. That cannot change while it is open.
#[cfg(target_os = "linux")]
pub fn has_left_ipv4(listener: &TcpListener) -> bool {
    use socket2::SockRef;
    listener.local_addr().is_ok_and(|address| address.ip().is_unspecified())
        && SockRef::from(listener).only_v6().unwrap_or(false)
        && TcpSocket::new_v6().and_then(|new| SockRef::from(&new).only_v6()).is_ok_and(|is_only| !is_only)
}

/// Only on Linux does a listener leave IPv4.
#[cfg(not(target_os = "linux"))]
pub fn has_left_ipv4(_: &TcpListener) -> bool {
    false
}

/// The next connection. A lack of descriptors or memory is logged once, and waited out.
pub async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    let mut failures = 0;
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                failures += 1;
                if failures == 1 {
                    warn!(cause = %error, "cannot accept connections for now");
                }
                descriptors::make_room(failures).await;
            }
        }
    }
}

/// Takes an accepted connection onto this thread, and shakes hands if its listener has TLS.
pub async fn adopt(socket: std::net::TcpStream, tls: Option<Arc<ServerConfig>>) -> Option<Socket> {
    let tcp = TcpStream::from_std(socket).ok()?;
    tcp::configure(&tcp).ok()?;
    let Some(config) = tls else { return Some(Socket::new(Stream::Plain(tcp))) };
    let tls = Box::pin(TlsAcceptor::from(config).accept(tcp)).await.ok()?;
    Some(Socket::new(Stream::Tls(Box::new(tls.into()))))
}
