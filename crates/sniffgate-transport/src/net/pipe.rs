//! Moves bytes from a socket or a file to a socket inside the kernel, with splice(2). Linux only.

use std::{
    cell::Cell,
    fs::File,
    io,
    ops::Range,
    sync::Arc,
    task::{Context, Poll, ready},
};

use tokio::{io::Interest, net::TcpStream};

use super::tcp;

/// Bounds the kernel memory and the descriptors that slow clients can hold in pipes.
const MAX_PER_THREAD: usize = 16;

thread_local! {
    /// Each pipe in use holds a clone, wherever it is dropped.
    static IN_USE: Arc<()> = Arc::new(());
    /// A peer that keeps up empties a pipe as soon as it is filled, so this one serves most of them.
    static SPARE: Cell<Option<system::Ends>> = const { Cell::new(None) };
}

/// A pipe for one piece of a body.
pub struct Pipe {
    /// Always there, but for the drop.
    ends: Option<system::Ends>,
    held: usize,
    _in_use: Arc<()>,
}

opaque_debug::implement!(Pipe);

impl Pipe {
    /// The most that a pipe holds. It is the largest size that Linux allows an ordinary user by default.
    pub const CAPACITY: usize = 1 << 20;

    /// An empty pipe, unless this thread has too many in use or the system gives none.
    pub fn take() -> Option<Self> {
        if IN_USE.with(Arc::strong_count) > MAX_PER_THREAD {
            return None;
        }
        let ends = SPARE.take().or_else(|| system::Ends::open(Self::CAPACITY).ok())?;
        Some(Self { ends: Some(ends), held: 0, _in_use: IN_USE.with(Arc::clone) })
    }

    /// How many bytes are in it.
    pub fn held(&self) -> usize {
        self.held
    }

    fn ends(&self) -> io::Result<&system::Ends> {
        self.ends.as_ref().ok_or_else(|| io::ErrorKind::BrokenPipe.into())
    }

    /// The pipe must be empty, so that "would block" can only mean the socket.
    pub(super) fn fill(&mut self, from: &impl system::Source, limit: u64) -> io::Result<usize> {
        let moved = self.ends()?.fill(from, None, limit.min(Self::CAPACITY as u64) as usize)?;
        self.held += moved;
        Ok(moved)
    }

    /// Takes as many pages from the start of `part` as fit, by reference. It blocks if they are not in memory.
    pub fn fill_from_file(&mut self, file: &File, part: Range<u64>) -> io::Result<()> {
        let length = (part.end - part.start).min(Self::CAPACITY as u64) as usize;
        self.held += self.ends()?.fill(file, Some(part.start), length)?;
        Ok(())
    }

    pub(super) fn poll_drain(&mut self, cx: &mut Context<'_>, to: &TcpStream) -> Poll<io::Result<usize>> {
        let moved = ready!(tcp::poll_io(cx, to, Interest::WRITABLE, || self.ends()?.drain(to, self.held)))?;
        self.held -= moved;
        Poll::Ready(if moved == 0 { Err(io::ErrorKind::WriteZero.into()) } else { Ok(moved) })
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        if self.held == 0 {
            // This fails only on a thread that is ending.
            let _ = SPARE.try_with(|spare| spare.set(self.ends.take()));
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    pub use std::os::fd::AsFd as Source;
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
            // A sandbox may forbid the call.
            splice(&read, None, &write, None, 0, SpliceFlags::NONBLOCK)?;
            Ok(Self { read, write })
        }

        pub fn fill(&self, from: &impl Source, mut offset: Option<u64>, length: usize) -> io::Result<usize> {
            Ok(splice(from, offset.as_mut(), &self.write, None, length, SpliceFlags::NONBLOCK)?)
        }

        pub fn drain(&self, to: &TcpStream, length: usize) -> io::Result<usize> {
            Ok(splice(&self.read, None, to, None, length, SpliceFlags::NONBLOCK)?)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    // Nothing is spliced here, so any type will do as a source.
    pub use std::any::Any as Source;
    use std::io;

    use tokio::net::TcpStream;

    pub enum Ends {}

    impl Ends {
        pub fn open(_: usize) -> io::Result<Self> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub fn fill(&self, _: &impl Source, _: Option<u64>, _: usize) -> io::Result<usize> {
            match *self {}
        }

        pub fn drain(&self, _: &TcpStream, _: usize) -> io::Result<usize> {
            match *self {}
        }
    }
}
