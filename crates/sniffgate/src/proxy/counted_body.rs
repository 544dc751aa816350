//! A request's body that adds its bytes to its route's metrics as they are read.

use std::{
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};

use crate::telemetry::RouteMetrics;

/// The default is an empty body, as a probe has.
#[derive(Default)]
pub struct CountedBody<B> {
    body: B,
    metrics: Option<Rc<RouteMetrics>>,
}

impl<B> CountedBody<B> {
    pub fn new(body: B, metrics: &Rc<RouteMetrics>) -> Self {
        Self { body, metrics: Some(Rc::clone(metrics)) }
    }
}

impl<B: Body<Data = Bytes> + Unpin> Body for CountedBody<B> {
    type Data = Bytes;
    type Error = B::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx)).transpose()?;
        if let (Some(data), Some(metrics)) = (frame.as_ref().and_then(Frame::data_ref), &self.metrics) {
            metrics.count_request_bytes(data.len());
        }
        Poll::Ready(frame.map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
