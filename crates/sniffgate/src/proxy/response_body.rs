//! A response's body on its way to the client. It carries the request's tracker, which ends with it.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http::{Response, header};
use http_body::{Body, Frame, SizeHint};
use sniffgate_transport::{
    message::{DirectBody, Loan, Upgraded},
    net::Pipe,
};
use tower_sniffgate::SniffBody;

use super::{origin_body::OriginBody, redirect, tracker::Tracker};
use crate::rejection::Rejection;

pub struct ResponseBody {
    content: SniffBody<OriginBody>,
    tracker: Tracker,
}

impl ResponseBody {
    pub(super) fn reject(rejection: Rejection, mut tracker: Tracker) -> Response<Self> {
        tracker.note_rejection(rejection);
        let mut response = rejection.response().map(own);
        if rejection == Rejection::Method {
            let allowed = tracker.route().and_then(|route| route.methods.as_ref()?.to_field());
            response.headers_mut().extend(allowed.map(|methods| (header::ALLOW, methods)));
        }
        Self::relay(response, tracker)
    }

    pub(super) fn relay(
        mut response: Response<SniffBody<OriginBody>>,
        mut tracker: Tracker,
    ) -> Response<Self> {
        // Refusals and errors get them too, or a page could not read those under CORS.
        if let Some(fields) = tracker.route().and_then(|route| route.headers.as_ref()) {
            fields.apply(&mut response);
        }
        tracker.note_head(&response);
        let mut response = response.map(|content| Self { content, tracker });
        // A text of our own would go out even for a HEAD on HTTP/2, where the client takes it for an error.
        if response.body().tracker.is_head
            && let Some(length @ 1..) = response.body().size_hint().exact()
        {
            response.headers_mut().insert(header::CONTENT_LENGTH, length.into());
            response.body_mut().content = own(Bytes::new());
        }
        if response.body().is_end_stream() {
            response.body_mut().tracker.note_end();
        }
        response
    }

    /// Whether the Layer has replayed all that it held, and nobody needs to see the next bytes.
    fn can_be_bypassed(&self) -> bool {
        let body = &self.content;
        body.size_hint().exact() == body.get_ref().size_hint().exact() && !self.tracker.wants_data()
    }
}

/// A text that has not come through the Layer.
fn own(text: Bytes) -> SniffBody<OriginBody> {
    let mut body = SniffBody::default();
    *body.get_mut() = OriginBody::Text(text);
    body
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let mut frame = ready!(Pin::new(&mut self.content).poll_frame(cx)).transpose()?;
        if let Some(trailers) = frame.as_mut().and_then(Frame::trailers_mut)
            && self.tracker.config().router.has_internal()
        {
            redirect::remove_fields(trailers);
        }
        let data = frame.as_ref().and_then(Frame::data_ref);
        if let Some(data) = data {
            self.tracker.note_data(data);
        }
        if data.is_none() || self.is_end_stream() {
            self.tracker.note_end();
        }
        Poll::Ready(frame.map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.content.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.content.size_hint()
    }
}

impl DirectBody for ResponseBody {
    fn take_upgraded(&mut self) -> Option<Upgraded> {
        self.content.get_mut().take_upgraded()
    }

    fn can_splice(&self) -> bool {
        self.content.get_ref().can_splice() && self.can_be_bypassed()
    }

    fn poll_splice(&mut self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<io::Result<usize>> {
        let moved = ready!(self.content.get_mut().poll_splice(cx, pipe))?;
        self.tracker.count_bytes(moved);
        if moved == 0 || self.is_end_stream() {
            self.tracker.note_end();
        }
        Poll::Ready(Ok(moved))
    }

    fn can_lend(&self) -> bool {
        self.content.get_ref().can_lend() && self.can_be_bypassed()
    }

    fn poll_loan(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Loan>> {
        let loan = ready!(self.content.get_mut().poll_loan(cx))?;
        if let Loan::Pages(pipe) = &loan {
            self.tracker.count_bytes(pipe.held());
        }
        Poll::Ready(Ok(loan))
    }
}
