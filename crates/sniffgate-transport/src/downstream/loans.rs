//! Waits until the pages that a file has [lent](crate::message::Loan) to a connection can no longer change.
//!
//! The kernel holds a spliced page by reference until the client's host has acknowledged it or, if that is this
//! host, until the client has read it. Nothing wakes us for either, so the kernel is asked from time to time.

use std::{
    cell::{OnceCell, RefCell},
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::AsyncWrite,
    time::{Instant, Sleep, sleep_until},
};

use super::timeouts::ConnectionTimeouts;
use crate::net::Socket;

/// The time between two looks is a quarter of the wait so far, within these bounds.
const MIN_PAUSE: Duration = Duration::from_millis(1);
const MAX_PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Loans {
    are_possible: OnceCell<bool>,
    recall: RefCell<Option<Box<Recall>>>,
}

struct Recall {
    began: Instant,
    next_look: Pin<Box<Sleep>>,
    /// What the kernel held at the last look.
    held: u64,
}

impl Loans {
    /// Whether pages can be lent to this client, and recalled.
    pub fn are_possible(&self, client: &Socket) -> bool {
        *self.are_possible.get_or_init(|| client.held_for_peer().is_some())
    }

    /// Whether a response waits for the client to take its pages.
    pub fn is_recalling(&self) -> bool {
        self.recall.borrow().is_some()
    }

    /// Ready once the kernel holds nothing for the client but the last `copied_since` bytes.
    pub fn poll_recall(
        &self,
        cx: &mut Context<'_>,
        client: &Socket,
        timeouts: &RefCell<ConnectionTimeouts>,
        copied_since: u64,
    ) -> Poll<()> {
        // Bytes that wait in the batch are not in the kernel's count. If this fails, so does the next write.
        let _ = ready!(Pin::new(&mut client.clone()).poll_flush(cx));
        let mut recall = self.recall.borrow_mut();
        loop {
            if let Some(recall) = &mut *recall {
                ready!(recall.next_look.as_mut().poll(cx));
            }
            // Without an answer the wait goes on, until the connection is found closed or stalled.
            let held = client.held_for_peer().unwrap_or(u64::MAX);
            if held <= copied_since {
                *recall = None;
                return Poll::Ready(());
            }
            let now = Instant::now();
            let recall = recall.get_or_insert_with(|| {
                Box::new(Recall { began: now, next_look: Box::pin(sleep_until(now)), held })
            });
            if held < recall.held {
                recall.held = held;
                timeouts.borrow_mut().wrote();
            }
            recall.next_look.as_mut().reset(now + ((now - recall.began) / 4).clamp(MIN_PAUSE, MAX_PAUSE));
        }
    }
}
