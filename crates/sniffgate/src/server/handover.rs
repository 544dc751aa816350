//! Passes a listening socket to another process, on Linux.
//!
//! Beside each port there is an abstract Unix socket that is named after its address. Such a name needs no
//! directory, ends with its last holder, and is seen by the same processes as the port. To whoever connects as
//! the same user, the holder sends one byte, which says whether it drains, and copies of both sockets. It goes on
//! accepting until a byte comes back.
//!
//! Versions must agree on all this, or one could not replace the other.

use std::{
    convert::Infallible,
    io::{self, IoSlice, IoSliceMut, Write},
    mem::MaybeUninit,
    net::SocketAddr,
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        linux::net::SocketAddrExt,
        unix::net as blocking,
    },
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use rustix::{
    cmsg_space,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
        SendFlags, recvmsg, sendmsg, sockopt::socket_peercred,
    },
    process::geteuid,
};
use tokio::{
    io::AsyncReadExt,
    net::{TcpListener, UnixListener, UnixStream},
    sync::watch,
    time::sleep,
};

use super::phase::Phase;

const SERVING: u8 = b's';
const DRAINING: u8 = b'd';
const DISMISSED: u8 = b'x';
/// How long a successor waits for the sockets.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
/// After a failure to accept, such as for want of a descriptor.
const PAUSE: Duration = Duration::from_millis(100);

/// Where successors ask for one port.
pub struct Offer(UnixListener);

impl Offer {
    pub fn new(address: SocketAddr) -> io::Result<Option<Self>> {
        Self::from_std(blocking::UnixListener::bind_addr(&name_for(address)?)?).map(Some)
    }

    fn from_std(socket: blocking::UnixListener) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        UnixListener::from_std(socket).map(Self)
    }

    /// Lends `port` to each successor. Once one says that it has started, `phase` becomes `Replaced`.
    pub async fn answer(&self, port: &TcpListener, phase: &watch::Sender<Phase>) -> Infallible {
        loop {
            let Ok((successor, _)) = self.0.accept().await else {
                sleep(PAUSE).await;
                continue;
            };
            let state = if *phase.borrow() == Phase::Serving { SERVING } else { DRAINING };
            if is_same_user(&successor) && send(&successor, state, [port.as_fd(), self.0.as_fd()]).is_ok() {
                tokio::spawn(await_dismissal(successor, phase.clone()));
            }
        }
    }
}

async fn await_dismissal(mut successor: UnixStream, phase: watch::Sender<Phase>) {
    if let Ok(DISMISSED) = successor.read_u8().await {
        phase.send_replace(Phase::Replaced);
    }
}

/// The process that has lent us a port.
pub struct Predecessor {
    pub is_draining: bool,
    connection: blocking::UnixStream,
}

impl Predecessor {
    /// `None` if nobody offers this address. It blocks.
    pub fn ask(address: SocketAddr) -> anyhow::Result<Option<(Self, TcpListener, Offer)>> {
        let Ok(connection) = blocking::UnixStream::connect_addr(&name_for(address)?) else { return Ok(None) };
        ensure!(is_same_user(&connection), "it is in use by a sniffgate of another user");
        connection.set_read_timeout(Some(ANSWER_TIMEOUT))?;
        let (state, [port, offer]) = match receive(&connection) {
            Ok(Some(answer)) => answer,
            Err(rustix::io::Errno::AGAIN) => bail!("it is in use by a sniffgate that does not answer"),
            Ok(None) | Err(_) => return Ok(None),
        };
        let port =
            TcpListener::from_std(port.into()).context("what was handed over is no listening socket")?;
        Ok(Some((Self { is_draining: state == DRAINING, connection }, port, Offer::from_std(offer.into())?)))
    }

    pub fn dismiss(mut self) {
        // One that has ended meanwhile needs no telling.
        let _ = self.connection.write_all(&[DISMISSED]);
    }
}

fn name_for(address: SocketAddr) -> io::Result<blocking::SocketAddr> {
    blocking::SocketAddr::from_abstract_name(format!("sniffgate/{address}"))
}

/// An abstract socket has no permissions, so each side checks the other.
fn is_same_user(connection: impl AsFd) -> bool {
    socket_peercred(connection).is_ok_and(|peer| peer.uid == geteuid())
}

fn send(connection: impl AsFd, state: u8, sockets: [BorrowedFd<'_>; 2]) -> rustix::io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(2))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&sockets));
    sendmsg(connection, &[IoSlice::new(&[state])], &mut control, SendFlags::NOSIGNAL)
}

fn receive(connection: impl AsFd) -> rustix::io::Result<Option<(u8, [OwnedFd; 2])>> {
    let mut state = [0];
    let mut space = [MaybeUninit::uninit(); cmsg_space!(ScmRights(2))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    recvmsg(connection, &mut [IoSliceMut::new(&mut state)], &mut control, RecvFlags::CMSG_CLOEXEC)?;
    let Some(RecvAncillaryMessage::ScmRights(sockets)) = control.drain().next() else { return Ok(None) };
    Ok(sockets.collect::<Vec<_>>().try_into().ok().map(|sockets| (state[0], sockets)))
}
