//! Asks the kernel how much of what we wrote to a socket the peer has yet to take.
//!
//! A socket becomes writable again only after tens of kilobytes have left, so writes alone cannot tell a very
//! slow peer from one that has stopped. This is the figure that `ss` shows as Send-Q, from the same source,
//! sock_diag(7): the ioctl that also gives it has no safe binding.

use std::net::SocketAddr;

use tokio::net::TcpStream;

#[cfg(target_os = "linux")]
thread_local! {
    /// The socket through which this thread asks.
    static KERNEL: Option<std::os::fd::OwnedFd> = {
        use rustix::net::{AddressFamily, SocketFlags, SocketType, netlink, socket_with};
        socket_with(AddressFamily::NETLINK, SocketType::DGRAM, SocketFlags::CLOEXEC, Some(netlink::SOCK_DIAG)).ok()
    };
}

/// Opens this thread's socket now, and not at its first use.
pub fn prepare() {
    #[cfg(target_os = "linux")]
    KERNEL.with(|_| {});
}

/// The bytes that the peer has not acknowledged. `None` where the system does not say.
pub fn of(tcp: &TcpStream) -> Option<u32> {
    Some(queues(tcp.local_addr().ok()?, tcp.peer_addr().ok()?)?.send)
}

/// At least the bytes that this kernel still holds for the peer: its [backlog](of) and, for a peer on this host,
/// those that have arrived and are yet to be read.
pub fn held_for_peer(tcp: &TcpStream) -> Option<u64> {
    let (ours, theirs) = (tcp.local_addr().ok()?, tcp.peer_addr().ok()?);
    // In this order, bytes that move between the two looks count twice and are not missed.
    let unacknowledged = queues(ours, theirs)?.send;
    let unread = queues(theirs, ours).map_or(0, |queues| queues.receive);
    Some(u64::from(unacknowledged) + u64::from(unread))
}

/// The bytes in a socket's two queues.
struct Queues {
    receive: u32,
    send: u32,
}

#[cfg(target_os = "linux")]
fn queues(local: SocketAddr, peer: SocketAddr) -> Option<Queues> {
    use rustix::net::{RecvFlags, SendFlags, recv, send};

    /// Where `nlmsg_type`, `idiag_state`, `idiag_rqueue` and `idiag_wqueue` are in the answer.
    const TYPE: std::ops::Range<usize> = 4..6;
    const STATE: usize = 17;
    const RECEIVE_QUEUE: usize = 72;
    const SEND_QUEUE: usize = 76;
    const TCP_LISTEN: u8 = 10;

    let mut answer = [0; 128];
    let (length, _) = KERNEL.with(|kernel| {
        send(kernel.as_ref()?, &query(local, peer), SendFlags::DONTWAIT).ok()?;
        // The kernel answers within the call above.
        recv(kernel.as_ref()?, &mut answer, RecvFlags::DONTWAIT).ok()
    })?;
    let answer = &answer[..length];
    // If the kernel finds no such connection, it answers for the socket that listens on its port.
    if answer.get(TYPE)? != SOCK_DIAG_BY_FAMILY.to_ne_bytes() || *answer.get(STATE)? == TCP_LISTEN {
        return None;
    }
    let number = |at: usize| Some(u32::from_ne_bytes(*answer.get(at..)?.first_chunk()?));
    Some(Queues { receive: number(RECEIVE_QUEUE)?, send: number(SEND_QUEUE)? })
}

#[cfg(not(target_os = "linux"))]
fn queues(_: SocketAddr, _: SocketAddr) -> Option<Queues> {
    None
}

#[cfg(target_os = "linux")]
const SOCK_DIAG_BY_FAMILY: u16 = 20;

/// An `nlmsghdr` and an `inet_diag_req_v2` that name one TCP connection.
#[cfg(target_os = "linux")]
fn query(local: SocketAddr, peer: SocketAddr) -> Vec<u8> {
    use std::net::IpAddr;

    const LENGTH: u32 = 72;
    const NLM_F_REQUEST: u16 = 1;
    const AF_INET: u8 = 2;
    const AF_INET6: u8 = 10;
    const IPPROTO_TCP: u8 = 6;

    let padded = |address| match address {
        IpAddr::V4(address) => [&address.octets()[..], &[0; 12]].concat(),
        IpAddr::V6(address) => address.octets().to_vec(),
    };
    // A connection between link-local addresses is found only on its own interface. For others this is 0, or any.
    let scope = |address| if let SocketAddr::V6(address) = address { address.scope_id() } else { 0 };
    let interface = scope(local).max(scope(peer));
    let family = if local.is_ipv4() { AF_INET } else { AF_INET6 };
    [
        &LENGTH.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &NLM_F_REQUEST.to_ne_bytes(),
        &[0; 8],                      // no sequence number or port id
        &[family, IPPROTO_TCP, 0, 0], // no extensions
        &[0xFF; 4],                   // in any state
        &local.port().to_be_bytes(),
        &peer.port().to_be_bytes(),
        &padded(local.ip()),
        &padded(peer.ip()),
        &interface.to_ne_bytes(),
        &[0xFF; 8], // with any cookie
    ]
    .concat()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use tokio::{
        io::AsyncReadExt,
        net::{TcpListener, TcpStream},
    };

    #[tokio::test]
    async fn a_listener_is_not_taken_for_a_connection_to_it() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        assert!(super::queues(address, (address.ip(), 1).into()).is_none());
    }

    #[tokio::test]
    #[ignore = "needs a kernel with tcp_diag, as `ss` does"]
    async fn the_backlog_shows_what_the_peer_has_not_taken() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut peer = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (ours, _) = listener.accept().await.unwrap();
        assert_eq!(super::of(&ours), Some(0));

        ours.writable().await.unwrap();
        let written: usize = std::iter::from_fn(|| ours.try_write(&[0; 1 << 16]).ok()).sum();
        let backlog = super::of(&ours).unwrap();
        assert!((1..=written).contains(&(backlog as usize)), "{backlog} of {written}");
        assert!(super::held_for_peer(&ours).unwrap() >= written as u64);

        peer.read_exact(&mut vec![0; written]).await.unwrap();
        assert!(super::of(&ours).unwrap() < backlog);
        assert!(super::held_for_peer(&ours).unwrap() < u64::from(backlog));
    }
}
