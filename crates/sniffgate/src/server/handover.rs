//! Passes a listening socket to another process, on Linux.
//!
//! Beside each port there is an abstract Unix socket that is named after its address. Such a name needs no
//! directory, ends with its last holder, and is seen by the same processes as the port. To whoever connects as
//! the same user, the holder sends one byte, which says whether it drains, and copies of both sockets. It goes on
//! accepting until a byte comes back.
//!
//! Two processes that borrowed a socket at once would both stay. So a starting process first takes its [`Turn`] at
//! each address, and keeps it until its predecessors have heard that they are replaced. The next in line then asks
//! the new holder.
//!
//! Versions must agree on all this, or one could not replace the other.

use std::{
    convert::Infallible,
    future::pending,
    io::{self, IoSlice, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    net::SocketAddr,
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        linux::net::SocketAddrExt,
        unix::net as blocking,
    },
    thread,
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use rustix::{
    cmsg_space,
    net::{
        AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, SocketAddrUnix, SocketFlags, SocketType, connect, recvmsg, sendmsg,
        socket_with, sockopt::socket_peercred,
    },
    process::geteuid,
};
use sniffgate_transport::net::descriptors;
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
/// After a failure to accept, or to get a turn.
const PAUSE: Duration = Duration::from_millis(100);

/// The right to open or take over an address. It is a second abstract name, which only one process can have.
pub struct Turn {
    _name: blocking::UnixListener,
}

impl Turn {
    /// Blocks while another process has it. `None` if no sniffgate of ours does, and it still cannot be had: another
    /// user must not be able to keep us from starting.
    pub fn wait(address: SocketAddr) -> anyhow::Result<Option<Self>> {
        let name = format!("sniffgate/{address}/starting");
        let mut misses = 0;
        while misses < 5 {
            if let Ok(name) =
                blocking::UnixListener::bind_addr(&blocking::SocketAddr::from_abstract_name(&name)?)
            {
                return Ok(Some(Self { _name: name }));
            }
            // The holder accepts nobody. Our connection is reset when it lets go.
            let mut line = blocking::UnixStream::from(socket_with(
                AddressFamily::UNIX,
                SocketType::STREAM,
                SocketFlags::CLOEXEC,
                None,
            )?);
            line.set_write_timeout(Some(PAUSE))?;
            line.set_read_timeout(Some(2 * ANSWER_TIMEOUT))?;
            if connect(&line, &SocketAddrUnix::new_abstract_name(name.as_bytes())?).is_ok()
                && is_same_user(&line)
            {
                let is_late =
                    line.read(&mut [0]).is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
                ensure!(!is_late, "another sniffgate is starting on it, and does not finish");
            } else {
                misses += 1;
                thread::sleep(PAUSE);
            }
        }
        Ok(None)
    }
}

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
        let mut phases = phase.subscribe();
        loop {
            let accepted = tokio::select! {
                biased;
                // The successor has this socket too, and from now on it is the one to answer.
                _ = phases.wait_for(|&phase| phase == Phase::Replaced) => break,
                accepted = descriptors::with_room(|| self.0.accept()) => accepted,
            };
            let Ok((successor, _)) = accepted else {
                sleep(PAUSE).await;
                continue;
            };
            let state = if *phase.borrow() == Phase::Serving { SERVING } else { DRAINING };
            if is_same_user(&successor) && send(&successor, state, [port.as_fd(), self.0.as_fd()]).is_ok() {
                tokio::spawn(await_dismissal(successor, phase.clone()));
            }
        }
        pending().await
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

    /// Tells it now to stop accepting. The future waits until it no longer offers its ports.
    pub fn dismiss(mut self) -> impl Future<Output = ()> {
        // One that has ended meanwhile needs no telling.
        let _ = self.connection.write_all(&[DISMISSED]);
        let connection =
            self.connection.set_nonblocking(true).and_then(|()| UnixStream::from_std(self.connection));
        async {
            // It closes the connection once it has heard. Version 0.2 goes on offering for a moment after that.
            if let Ok(mut connection) = connection {
                let _ = connection.read_u8().await;
            }
            sleep(PAUSE).await;
        }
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
