//! Lets a response's bytes bypass hyper: by splice(2) for a large body, and as a tunnel after a 101.

use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::Body;
use tokio::sync::OwnedSemaphorePermit;

use crate::net::{Pipe, Socket};

/// A response body that may have an origin's socket or a file behind it. Each body that wraps another passes these on.
pub trait DirectBody: Body<Data = Bytes> + Unpin {
    /// After a 101, the origin's side of the connection.
    fn take_upgraded(&mut self) -> Option<Upgraded> {
        None
    }

    /// Whether all the rest of the body can come from [`poll_splice`](Self::poll_splice).
    fn can_splice(&self) -> bool {
        false
    }

    /// In place of the next frame, moves its bytes into an empty pipe and counts them. Zero means the end.
    fn poll_splice(&mut self, _: &mut Context<'_>, _: &mut Pipe) -> Poll<Result<usize, Self::Error>> {
        Poll::Ready(Ok(0))
    }

    /// Whether it is worth asking [`poll_loan`](Self::poll_loan) before each frame.
    fn can_lend(&self) -> bool {
        false
    }

    /// What the next piece is to be. It is asked only once all earlier pieces have been written.
    fn poll_loan(&mut self, _: &mut Context<'_>) -> Poll<Result<Loan, Self::Error>> {
        Poll::Ready(Ok(Loan::None))
    }
}

/// A file's next piece. Its pages are lent to the kernel and not copied, so they change with the file until the
/// client has read them.
#[derive(Debug)]
pub enum Loan {
    /// It is a frame, like any other.
    None,
    /// It is the pages in this pipe, which are not the body's last.
    Pages(Pipe),
    /// It is the frame that completes the body, and must not be polled while a lent page can still change.
    Recall {
        /// How many bytes have gone as frames since the last lent page.
        copied_since: u64,
    },
}

/// An origin's connection that has switched to another protocol.
#[derive(Debug)]
pub struct Upgraded {
    pub(crate) socket: Socket,
    /// What came right behind the 101.
    pub(crate) ahead: Bytes,
    /// Its place among the origin's connections, to be held for as long as it is open.
    pub(crate) slot: OwnedSemaphorePermit,
}
