//! HTTP/1 towards a client.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    rc::Rc,
    task::Poll,
    time::Duration,
};

use hyper::{server::conn::http1::Builder, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncWriteExt, copy_bidirectional},
    time::{Instant, sleep},
};

use super::{BUFFER, ClientIo, Lapse, Watchdog, close, refuse};
use crate::serve::{gateway, origin::Switched, refusal::Refusal};

enum End {
    Finished(hyper::Result<()>),
    Lapsed(Lapse),
}

/// Serves requests until the connection is over, or has rested and is given back without hyper's buffers.
pub async fn serve(io: Box<ClientIo>, watchdog: &mut Watchdog<'_>) -> Option<Box<ClientIo>> {
    let client = Rc::clone(&io.client);
    let head_size = client.worker.site().config.limits.head_size;
    let service = service_fn(|request| gateway::answer(&client, request));
    let mut connection = Builder::new()
        .header_read_timeout(None)
        .max_header_size(head_size)
        .max_buf_size(head_size.max(BUFFER))
        .serve_connection(TokioIo::new(io), service);

    let mut may_rest = true;
    let end = poll_fn(|cx| {
        if let Poll::Ready(result) = connection.poll_without_shutdown(cx) {
            return Poll::Ready(End::Finished(result));
        }
        let lapse = std::task::ready!(watchdog.poll(cx, may_rest));
        if lapse == Lapse::Rested {
            // hyper has the last word: it lets go at once only if it, too, is between messages.
            may_rest = false;
            Pin::new(&mut connection).graceful_shutdown();
            if !matches!(connection.poll_without_shutdown(cx), Poll::Ready(Ok(()))) {
                return watchdog.poll(cx, may_rest).map(End::Lapsed);
            }
        }
        Poll::Ready(End::Lapsed(lapse))
    })
    .await;

    let mut io = {
        let parts = connection.into_parts();
        let mut io = parts.io.into_inner();
        io.unread(&parts.read_buf);
        io
    };
    let tally = &client.worker.tally;
    match end {
        End::Lapsed(Lapse::Rested) => return Some(io),
        End::Lapsed(Lapse::Stalled) => {}
        End::Lapsed(Lapse::Idle) => close(&mut io, false).await,
        End::Lapsed(Lapse::SlowHead) => {
            tally.count_refusal(Refusal::SlowHead);
            Box::pin(refuse(&mut io, Refusal::SlowHead)).await;
        }
        End::Finished(Ok(())) => match client.tunnel.take() {
            Some(origin) => Box::pin(tunnel(io, origin, client.worker.site().config.timeouts.stream)).await,
            None => {
                let has_unread_input = client.has_unread_body.get() || !io.ahead.is_empty();
                close(&mut io, has_unread_input).await;
            }
        },
        End::Finished(Err(error)) if error.is_parse() => {
            tally.count_refusal(if error.is_parse_too_large() {
                Refusal::HeadTooLarge
            } else {
                Refusal::Malformed
            });
            close(&mut io, true).await;
        }
        End::Finished(Err(_)) => {}
    }
    None
}

/// Joins an upgraded connection to its origin's, until both sides close or neither stirs for `limit`.
async fn tunnel(mut client: Box<ClientIo>, mut origin: Box<Switched>, limit: Duration) {
    let mut copy = pin!(async {
        client.write_all(&origin.ahead).await?;
        client.flush().await?;
        copy_bidirectional(&mut client, &mut origin.stream).await
    });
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
