use std::{
    future::poll_fn,
    mem,
    pin::pin,
    task::{Context, Poll, Waker},
};

use http::{Request, Response, request::Parts};
use hyper::{body::Incoming, client::conn::http1};
use hyper_util::rt::TokioIo;
use tokio::{
    task::unconstrained,
    time::{Instant, timeout},
};

use super::{Failure, Origin, Switched, Upload};
use crate::{config::Timeouts, net::Stream, serve::alarm::Alarm};

/// The most that is read at once. hyper gets there only on a fast download, which a quarter of this would
/// make about 30% dearer.
const BUFFER: usize = 512 << 10;

/// A connection to an origin, driven by whoever holds it.
pub struct Connection {
    sender: http1::SendRequest<Upload>,
    driver: Driver,
    pub alarm: Alarm,
}

#[expect(clippy::large_enum_variant, reason = "the whole connection is boxed, and nearly always open")]
enum Driver {
    Open(http1::Connection<TokioIo<Stream>, Upload>),
    /// hyper is done with it, perhaps because of a 101.
    Over(Option<Box<Switched>>),
}

pub enum Unanswered {
    /// The connection closed before any of the request was written.
    Unsent(Box<Parts>),
    Failed(Failure),
}

impl Connection {
    pub async fn open(origin: &Origin) -> Result<Box<Self>, Failure> {
        let connecting = origin.upstream.endpoint.connect(origin.upstream.tls.as_ref());
        let stream =
            timeout(origin.timeouts.connect, connecting).await.map_err(|_| Failure::ConnectTimeout)?;
        let (sender, driver) = http1::Builder::new()
            .max_header_size(origin.head_size)
            .max_buf_size(BUFFER.max(origin.head_size))
            .handshake(TokioIo::new(stream.map_err(Failure::Connect)?))
            .await
            .map_err(Failure::Head)?;
        Ok(Box::new(Self { sender, driver: Driver::Open(driver), alarm: Alarm::new() }))
    }

    /// Moves whatever bytes can move. Results come out through the response and its body.
    pub fn drive(&mut self, cx: &mut Context<'_>) {
        if let Driver::Open(driver) = &mut self.driver
            && driver.poll_without_shutdown(cx).is_ready()
            && let Driver::Open(driver) = mem::replace(&mut self.driver, Driver::Over(None))
        {
            let http1::Parts { io, read_buf, .. } = driver.into_parts();
            self.driver = Driver::Over(Some(Box::new(Switched { stream: io.into_inner(), ahead: read_buf })));
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.driver, Driver::Open(_))
    }

    /// Whether, with all that has arrived taken in, it is open and between exchanges.
    pub fn is_idle(&mut self) -> bool {
        // Nobody is to be woken: whoever uses the connection next drives it at once.
        quietly(|cx| self.drive(cx));
        self.is_ready()
    }

    pub fn is_ready(&self) -> bool {
        self.is_open() && self.sender.is_ready()
    }

    pub fn into_switched(self) -> Option<Box<Switched>> {
        if let Driver::Over(switched) = self.driver { switched } else { None }
    }

    /// Sends a request. The future, which is small, waits for the head of the response.
    pub fn exchange(
        mut self: Box<Self>,
        head: Parts,
        upload: Upload,
        timeouts: &Timeouts,
    ) -> impl Future<Output = Result<(Response<Incoming>, Box<Self>), Unanswered>> + use<> {
        let mut request = Request::from_parts(head, upload.clone());
        upload.await_permission(&mut request);
        let mut response = Box::pin(self.sender.try_send_request(request));
        let (began, Timeouts { origin_head, body, .. }) = (Instant::now(), *timeouts);
        let mut slot = Some(self);
        poll_fn(move |cx| {
            let mut connection = slot.take().expect("an exchange was polled after it had finished");
            connection.drive(cx);
            // Only driving can produce the response, so it needs no waker of its own.
            if let Poll::Ready(result) = quietly(|cx| response.as_mut().poll(cx)) {
                return Poll::Ready(result.map(|response| (response, connection)).map_err(|mut error| {
                    match error.take_message() {
                        Some(request) => Unanswered::Unsent(Box::new(request.into_parts().0)),
                        None if upload.is_broken() => Unanswered::Failed(Failure::BrokenUpload),
                        None => Unanswered::Failed(Failure::Head(error.into_error())),
                    }
                }));
            }
            let limit = if upload.is_finished() { origin_head } else { body };
            slot.insert(connection).alarm.poll_until(upload.progress_since(began) + limit, cx).map(|()| {
                let failure = if upload.awaits_client() { Failure::SlowUpload } else { Failure::HeadTimeout };
                Err(Unanswered::Failed(failure))
            })
        })
    }
}

/// Polls without asking to be woken, which spares the task a turn.
///
/// Tokio's budget must not apply, or "pending" could mean "ask again" with nobody to do so.
fn quietly<T>(mut poll: impl FnMut(&mut Context<'_>) -> T) -> T {
    let once = pin!(unconstrained(poll_fn(|cx| Poll::Ready(poll(cx)))));
    let Poll::Ready(output) = once.poll(&mut Context::from_waker(Waker::noop())) else {
        unreachable!("the future is ready at once")
    };
    output
}
