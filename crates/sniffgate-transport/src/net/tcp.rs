//! TCP's socket options and send flags, which differ from one system to the next.

use std::{
    io::{self, IoSlice},
    task::{Context, Poll, ready},
};

use tokio::{
    io::Interest,
    net::{TcpSocket, TcpStream},
};

/// Sets the options that every connection of ours has.
pub fn configure(tcp: &TcpStream) -> io::Result<()> {
    // Unlimited, the kernel queues megabytes for a slow peer, and all that time a write says nothing of the
    // peer's progress. Bytes in flight do not count, so a long link stays full. Some sandboxes lack the option.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(tcp).set_tcp_notsent_lowat(128 << 10);
    tcp.set_nodelay(true)
}

/// Keeps an IPv6 socket off its port in IPv4, which Linux would otherwise let no other socket have.
pub(super) fn leave_ipv4(
    #[cfg_attr(not(target_os = "linux"), expect(unused))] socket: &TcpSocket,
) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(socket).set_only_v6(true)?;
    Ok(())
}

/// Takes back the limit of [`configure`] on unsent bytes. That limit makes a fast download cost a sixth more.
///
/// Do not lift it on an origin's socket: an upload would count as sent with megabytes still queued. The wait for
/// the head would begin too early, and after an early answer the next request would wait behind them.
pub(super) fn lift_queue_limit(#[cfg_attr(not(target_os = "linux"), expect(unused))] tcp: &TcpStream) {
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(tcp).set_tcp_notsent_lowat(i32::MAX as u32);
}

/// Makes a system call on the socket once it is ready for it, and again if it would have blocked after all.
pub(super) fn poll_io(
    cx: &mut Context<'_>,
    tcp: &TcpStream,
    interest: Interest,
    mut call: impl FnMut() -> io::Result<usize>,
) -> Poll<io::Result<usize>> {
    loop {
        ready!(if interest.is_readable() { tcp.poll_read_ready(cx) } else { tcp.poll_write_ready(cx) })?;
        match tcp.try_io(interest, &mut call) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            outcome => return Poll::Ready(outcome),
        }
    }
}

/// Writes, and tells the kernel that more follows at once.
#[cfg(target_os = "linux")]
pub(super) fn poll_write_more(
    cx: &mut Context<'_>,
    tcp: &TcpStream,
    pieces: &[IoSlice<'_>],
) -> Poll<io::Result<usize>> {
    use rustix::net::{SendAncillaryBuffer, SendFlags, sendmsg};

    let flags = SendFlags::MORE | SendFlags::NOSIGNAL;
    let send = || Ok(sendmsg(tcp, pieces, &mut SendAncillaryBuffer::default(), flags)?);
    poll_io(cx, tcp, Interest::WRITABLE, send)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn poll_write_more(
    _: &mut Context<'_>,
    _: &TcpStream,
    _: &[IoSlice<'_>],
) -> Poll<io::Result<usize>> {
    Poll::Ready(Err(io::ErrorKind::Unsupported.into()))
}
