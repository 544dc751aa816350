//! Sends the rest of a large HTTP/1.1 body from the origin's socket to the client's, without copying it.

use std::{
    future::poll_fn,
    ops::ControlFlow,
    task::{Context, Poll, ready},
};

use super::{connection::Connection, sent_body::Rest, timeouts::Timeout, timer::Timer};
use crate::message::DirectBody;

/// Continues if the whole body went out. It heeds the same timeouts as the path that copies.
pub async fn run<B: DirectBody>(
    connection: &Connection,
    mut rest: Rest<B>,
    timer: &mut Timer<'_>,
) -> ControlFlow<()> {
    let outcome = poll_fn(|cx| {
        if let Poll::Ready(outcome) = poll_move(cx, connection, &mut rest) {
            return Poll::Ready(outcome);
        }
        if connection.poll_departure(cx).is_ready() {
            return Poll::Ready(ControlFlow::Break(()));
        }
        while ready!(connection.poll_timeout(cx, timer, false)) == Timeout::Check {}
        connection.socket.reset_on_close();
        Poll::Ready(ControlFlow::Break(()))
    })
    .await;
    // Only now may the connection count as idle.
    drop(rest.transfer);
    outcome
}

fn poll_move<B: DirectBody>(
    cx: &mut Context<'_>,
    connection: &Connection,
    rest: &mut Rest<B>,
) -> Poll<ControlFlow<()>> {
    loop {
        while !rest.pipe.is_empty() {
            if ready!(connection.note_write(connection.socket.poll_drain(cx, &mut rest.pipe))).is_err() {
                return Poll::Ready(ControlFlow::Break(()));
            }
        }
        match ready!(rest.body.poll_splice(cx, &mut rest.pipe)) {
            Ok(0) => return Poll::Ready(ControlFlow::Continue(())),
            Ok(_) => {}
            Err(_) => return Poll::Ready(ControlFlow::Break(())),
        }
    }
}
