use std::{
    future::poll_fn,
    mem,
    pin::pin,
    task::{Context, Poll},
};

use http::{Request, Response, request::Parts};
use hyper::{body::Incoming, client::conn::http1};
use hyper_util::rt::TokioIo;
use tokio::time::{Instant, timeout};

use super::{BUFFER, Failure, Origin, Switched, Upload};
use crate::{config::Timeouts, net::Stream, serve::alarm::Alarm};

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
            .max_buf_size(origin.head_size.max(BUFFER))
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
    pub fn poll_is_idle(&mut self, cx: &mut Context<'_>) -> bool {
        self.drive(cx);
        self.is_open() && self.sender.is_ready()
    }

    pub fn into_switched(self) -> Option<Box<Switched>> {
        if let Driver::Over(switched) = self.driver { switched } else { None }
    }

    /// Sends a request, and waits for the head of the response.
    pub async fn exchange(
        &mut self,
        head: Parts,
        upload: Upload,
        timeouts: &Timeouts,
    ) -> Result<Response<Incoming>, Unanswered> {
        let mut request = Request::from_parts(head, upload.clone());
        upload.await_permission(&mut request);
        let began = Instant::now();
        let mut response = pin!(self.sender.try_send_request(request));
        poll_fn(|cx| {
            self.drive(cx);
            if let Poll::Ready(result) = response.as_mut().poll(cx) {
                return Poll::Ready(result.map_err(|mut error| match error.take_message() {
                    Some(request) => Unanswered::Unsent(Box::new(request.into_parts().0)),
                    None if upload.is_broken() => Unanswered::Failed(Failure::BrokenUpload),
                    None => Unanswered::Failed(Failure::Head(error.into_error())),
                }));
            }
            let limit = if upload.is_finished() { timeouts.origin_head } else { timeouts.body };
            self.alarm.poll_until(upload.progress_since(began) + limit, cx).map(|()| {
                Err(Unanswered::Failed(if upload.awaits_client() {
                    Failure::SlowUpload
                } else {
                    Failure::HeadTimeout
                }))
            })
        })
        .await
    }
}
