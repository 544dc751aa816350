//! Moves bytes from one socket to another inside the kernel, with splice(2). Linux only.

use std::{
    cell::Cell,
    io,
    task::{Context, Poll, ready},
};

use tokio::{io::Interest, net::TcpStream};

/// The most that a pipe holds. It is the largest size that Linux allows an ordinary user by default.
const CAPACITY: usize = 1 << 20;
/// Bounds the kernel memory and the descriptors that slow clients can hold in pipes.
const MAX_PER_THREAD: usize = 16;

thread_local! {
    static OPEN: Cell<usize> = const { Cell::new(0) };
}

/// A pipe for the length of one transfer. It must stay on the thread that opened it.
pub struct Pipe {
    ends: system::Ends,
    held: usize,
}

impl Pipe {
    /// Whether this thread may open another.
    pub fn is_available() -> bool {
        cfg!(target_os = "linux") && OPEN.get() < MAX_PER_THREAD
    }

    pub fn open() -> io::Result<Self> {
        let ends = system::Ends::open(CAPACITY)?;
        OPEN.set(OPEN.get() + 1);
        Ok(Self { ends, held: 0 })
    }

    pub fn is_empty(&self) -> bool {
        self.held == 0
    }

    /// The pipe must be empty, so that "would block" can only mean the socket.
    pub(super) fn poll_fill(
        &mut self,
        cx: &mut Context<'_>,
        from: &TcpStream,
        limit: u64,
    ) -> Poll<io::Result<usize>> {
        let length = limit.min(CAPACITY as u64) as usize;
        loop {
            ready!(from.poll_read_ready(cx))?;
            match from.try_io(Interest::READABLE, || self.ends.fill(from, length)) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                moved => return Poll::Ready(moved.inspect(|moved| self.held += moved)),
            }
        }
    }

    pub(super) fn poll_drain(&mut self, cx: &mut Context<'_>, to: &TcpStream) -> Poll<io::Result<()>> {
        loop {
            ready!(to.poll_write_ready(cx))?;
            match to.try_io(Interest::WRITABLE, || self.ends.drain(to, self.held)) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Ok(0) => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                moved => return Poll::Ready(moved.map(|moved| self.held -= moved)),
            }
        }
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        OPEN.set(OPEN.get() - 1);
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::{io, os::fd::OwnedFd};

    use rustix::pipe::{PipeFlags, SpliceFlags, fcntl_setpipe_size, pipe_with, splice};
    use tokio::net::TcpStream;

    pub struct Ends {
        read: OwnedFd,
        write: OwnedFd,
    }

    impl Ends {
        /// Fails if the user's pipes have used up their memory, since a small pipe is slower than copying.
        pub fn open(capacity: usize) -> io::Result<Self> {
            let (read, write) = pipe_with(PipeFlags::CLOEXEC | PipeFlags::NONBLOCK)?;
            fcntl_setpipe_size(&write, capacity)?;
            Ok(Self { read, write })
        }

        pub fn fill(&self, from: &TcpStream, length: usize) -> io::Result<usize> {
            Ok(splice(from, None, &self.write, None, length, SpliceFlags::NONBLOCK)?)
        }

        pub fn drain(&self, to: &TcpStream, length: usize) -> io::Result<usize> {
            Ok(splice(&self.read, None, to, None, length, SpliceFlags::NONBLOCK)?)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::io;

    use tokio::net::TcpStream;

    pub enum Ends {}

    impl Ends {
        pub fn open(_: usize) -> io::Result<Self> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub fn fill(&self, _: &TcpStream, _: usize) -> io::Result<usize> {
            match *self {}
        }

        pub fn drain(&self, _: &TcpStream, _: usize) -> io::Result<usize> {
            match *self {}
        }
    }
}
