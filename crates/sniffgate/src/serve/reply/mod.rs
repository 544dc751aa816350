//! A response on its way to the client, and the record that it leaves.

mod record;

use std::{
    error::Error,
    pin::Pin,
    task::{Context, Poll},
};

use bytes::Bytes;
use http::{HeaderValue, Response, header};
use http_body::{Body, Frame, SizeHint};
use http_body_util::Either;
use tower_sniffgate::SniffBody;

pub use self::record::Record;
use super::{
    origin::{Download, Tunnel},
    refusal::Refusal,
};

type BoxError = Box<dyn Error + Send + Sync>;

/// The body that hyper sends.
pub struct Reply {
    body: Either<SniffBody<Download>, Download>,
    /// An error that waits one turn, since hyper drops what it has not yet written when it sees one.
    error: Option<BoxError>,
    record: Record,
}

impl Reply {
    pub fn relayed(response: Response<SniffBody<Download>>, record: Record) -> Response<Self> {
        Self::wrap(response.map(Either::Left), record)
    }

    pub fn refused(refusal: Refusal, mut record: Record) -> Response<Self> {
        record.refusal(refusal);
        Self::wrap(refusal.response().map(Either::Right), record)
    }

    fn wrap(
        mut response: Response<Either<SniffBody<Download>, Download>>,
        mut record: Record,
    ) -> Response<Self> {
        if response.status().is_informational() {
            record.client().tunnel.set(response.extensions_mut().remove().and_then(Tunnel::take));
        } else if record.client().worker.is_draining.get() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        record.head(&response);
        if response.body().is_end_stream() {
            record.end();
        }
        response.map(|body| Self { body, error: None, record })
    }
}

impl Body for Reply {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if let Some(error) = self.error.take() {
            return Poll::Ready(Some(Err(error)));
        }
        let polled = Pin::new(&mut self.body).poll_frame(cx);
        match polled {
            Poll::Pending => self.record.client().awaits_origin.set(true),
            Poll::Ready(None) => self.record.end(),
            Poll::Ready(Some(Ok(ref frame))) => {
                if let Some(data) = frame.data_ref() {
                    self.record.data(data);
                }
                if frame.is_trailers() || self.body.is_end_stream() {
                    self.record.end();
                }
            }
            Poll::Ready(Some(Err(error))) => {
                self.error = Some(error);
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
        }
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.error.is_none() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
