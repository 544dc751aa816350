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
    message::{DirectBody, Rejection, Upgraded},
    net::Pipe,
};
use tower_sniffgate::SniffBody;

use super::{origin_body::OriginBody, tracker::Tracker};

pub struct ResponseBody {
    content: Content,
    tracker: Tracker,
}

enum Content {
    Relayed(SniffBody<OriginBody>),
    /// The text of a rejection.
    Own(OriginBody),
}

impl ResponseBody {
    pub(super) fn relay(response: Response<SniffBody<OriginBody>>, tracker: Tracker) -> Response<Self> {
        Self::wrap(response.map(Content::Relayed), tracker)
    }

    pub(super) fn reject(rejection: Rejection, mut tracker: Tracker) -> Response<Self> {
        tracker.note_rejection(rejection);
        let mut response = rejection.response().map(Content::Own);
        if rejection == Rejection::Method {
            let allowed = tracker.route().and_then(|route| route.methods.as_ref()?.to_field());
            response.headers_mut().extend(allowed.map(|methods| (header::ALLOW, methods)));
        }
        Self::wrap(response, tracker)
    }

    fn wrap(mut response: Response<Content>, mut tracker: Tracker) -> Response<Self> {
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
            response.body_mut().content = Content::Own(Bytes::new().into());
        }
        if response.body().is_end_stream() {
            response.body_mut().tracker.note_end();
        }
        response
    }

    /// The origin's body, behind any frames that the Layer still holds.
    fn origin(&mut self) -> &mut OriginBody {
        match &mut self.content {
            Content::Relayed(body) => body.get_mut(),
            Content::Own(body) => body,
        }
    }
}

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, io::Error>>> {
        let frame = ready!(match &mut self.content {
            Content::Relayed(body) => Pin::new(body).poll_frame(cx),
            Content::Own(body) => Pin::new(body).poll_frame(cx),
        })
        .transpose()?;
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
        match &self.content {
            Content::Relayed(body) => body.is_end_stream(),
            Content::Own(body) => body.is_end_stream(),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.content {
            Content::Relayed(body) => body.size_hint(),
            Content::Own(body) => body.size_hint(),
        }
    }
}

impl DirectBody for ResponseBody {
    fn take_upgraded(&mut self) -> Option<Upgraded> {
        self.origin().take_upgraded()
    }

    fn can_splice(&self) -> bool {
        let Content::Relayed(body) = &self.content else { return false };
        let holds_no_frame = body.size_hint().exact() == body.get_ref().size_hint().exact();
        holds_no_frame && body.get_ref().can_splice() && !self.tracker.wants_data()
    }

    fn poll_splice(&mut self, cx: &mut Context<'_>, pipe: &mut Pipe) -> Poll<Result<usize, io::Error>> {
        let moved = ready!(self.origin().poll_splice(cx, pipe))?;
        self.tracker.count_bytes(moved);
        if moved == 0 || self.is_end_stream() {
            self.tracker.note_end();
        }
        Poll::Ready(Ok(moved))
    }
}
