//! HTTP/2 towards a client.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    rc::Rc,
    task::Poll,
};

use hyper::{rt::Executor, server::conn::http2::Builder, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    task::spawn_local,
    time::{Sleep, sleep},
};

use super::{BUFFER, Client, ClientIo, Lapse, Watchdog};
use crate::serve::gateway;

pub async fn serve(io: Box<ClientIo>, watchdog: &mut Watchdog<'_>) {
    let client = Rc::clone(&io.client);
    let limits = client.worker.site().config.limits;
    let requester = Rc::clone(&client);
    let service = service_fn(move |request| gateway::answer(&requester, request));
    let mut connection = pin!(
        Builder::new(Streams(Rc::clone(&client)))
            .max_concurrent_streams(limits.streams as u32)
            .max_header_list_size(limits.head_size as u32)
            .max_send_buf_size(BUFFER)
            .serve_connection(TokioIo::new(io), service)
    );

    let mut is_going_away = false;
    poll_fn(|cx| {
        loop {
            if connection.as_mut().poll(cx).is_ready() {
                return Poll::Ready(());
            }
            match watchdog.poll(cx, false) {
                Poll::Ready(Lapse::Idle) if !is_going_away => {}
                Poll::Pending if !is_going_away && client.worker.is_draining.get() => {}
                lapse => return lapse.map(drop),
            }
            // Say GOAWAY, and give the client one more idle period to take note.
            is_going_away = true;
            connection.as_mut().graceful_shutdown();
            drop(client.busy());
        }
    })
    .await;
}

/// Runs each stream as a task, and ends one whose client grants it no window for too long.
///
/// Such a stream is never polled, so nothing inside it can time out.
#[derive(Clone)]
struct Streams(Rc<Client>);

impl<F: Future<Output = ()> + 'static> Executor<F> for Streams {
    fn execute(&self, stream: F) {
        let client = Rc::clone(&self.0);
        let mut stream = Box::pin(stream);
        let mut stall: Option<Pin<Box<Sleep>>> = None;
        spawn_local(poll_fn(move |cx| {
            client.awaits_origin.set(false);
            if stall.take().is_some_and(|stall| stall.is_elapsed()) || stream.as_mut().poll(cx).is_ready() {
                Poll::Ready(())
            } else if client.awaits_origin.get() {
                Poll::Pending
            } else {
                stall.insert(Box::pin(sleep(client.worker.site().config.timeouts.body))).as_mut().poll(cx)
            }
        }));
    }
}
