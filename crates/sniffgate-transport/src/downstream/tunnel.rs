//! Joins an upgraded connection, such as a WebSocket, to its origin's.

use std::{future::poll_fn, pin::pin, rc::Rc, task::Poll};

use tokio::{
    io::{AsyncWriteExt, copy_bidirectional},
    time::{Instant, sleep},
};

use super::connection::Connection;
use crate::message::Upgraded;

/// Runs until both sides have closed, or neither has stirred for `timeouts.stream`.
pub async fn run(connection: &Rc<Connection>, origin: Upgraded) {
    let Upgraded { socket: mut origin, ahead, slot: _slot } = origin;
    let limit = connection.downstream.timeouts.get().stream;
    let mut client = connection.io().into_inner();
    let mut socket = connection.socket.clone();
    let mut copy = pin!(async {
        socket.write_all(&ahead).await?;
        socket.flush().await?;
        copy_bidirectional(&mut tokio::io::join(&mut client, socket), &mut origin).await
    });
    // Only the timer and the two sockets wake this task. So a poll before the deadline means that bytes moved.
    let mut silence = pin!(sleep(limit));
    poll_fn(|cx| {
        if silence.is_elapsed() || copy.as_mut().poll(cx).is_ready() {
            return Poll::Ready(());
        }
        silence.as_mut().reset(Instant::now() + limit);
        silence.as_mut().poll(cx)
    })
    .await;
}
