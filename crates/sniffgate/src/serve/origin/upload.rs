use std::{
    cell::RefCell,
    pin::Pin,
    rc::Rc,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::{Request, header};
use http_body::{Body, Frame, SizeHint};
use hyper::body::Incoming;
use tokio::{
    sync::Notify,
    time::{Instant, timeout},
};

use crate::serve::client::{Busy, Client};

/// The largest body that is kept so that an idempotent request can be sent again.
const MAX_COPY: usize = 64 << 10;
/// How long an origin has to answer `Expect: 100-continue`. Some never do.
const PERMISSION: Duration = Duration::from_secs(1);

/// A request's body. hyper reads one handle, and the exchange watches its progress through another.
#[derive(Clone, Default)]
pub struct Upload {
    /// What an earlier attempt had taken from the client.
    replay: Option<Bytes>,
    source: Option<Rc<RefCell<Source>>>,
}

struct Source {
    body: Incoming,
    busy: Busy,
    state: State,
    progress: Option<Instant>,
    /// All that has been read, for as long as it is wanted and small.
    copy: Option<Vec<u8>>,
    permission: Option<Pin<Box<dyn Future<Output = ()>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    AwaitsOrigin,
    AwaitsClient,
    Finished,
    Broken,
}

impl Upload {
    pub fn new(body: Incoming, client: &Rc<Client>) -> Self {
        let source = (!body.is_end_stream()).then(|| {
            let state = State::AwaitsOrigin;
            Rc::new(RefCell::new(Source {
                body,
                busy: client.busy(),
                state,
                progress: None,
                copy: None,
                permission: None,
            }))
        });
        Self { replay: None, source }
    }

    fn state(&self) -> State {
        self.source.as_ref().map_or(State::Finished, |source| source.borrow().state)
    }

    pub(super) fn is_finished(&self) -> bool {
        self.state() == State::Finished
    }

    pub(super) fn is_broken(&self) -> bool {
        self.state() == State::Broken
    }

    pub(super) fn awaits_client(&self) -> bool {
        self.state() == State::AwaitsClient
    }

    /// When it last moved, or `earliest` if that is later.
    pub(super) fn progress_since(&self, earliest: Instant) -> Instant {
        self.source
            .as_ref()
            .and_then(|source| source.borrow().progress)
            .map_or(earliest, |last| last.max(earliest))
    }

    pub(super) fn keep_a_copy(&self) {
        if let Some(source) = &self.source {
            source.borrow_mut().copy = Some(Vec::new());
        }
    }

    /// The body from its start again, if a copy was kept of all that was read.
    pub(super) fn rewound(&self) -> Option<Self> {
        let Some(source) = &self.source else { return Some(Self::default()) };
        let copy = source.borrow_mut().copy.take()?;
        Some(Self { replay: (!copy.is_empty()).then(|| copy.into()), source: Some(Rc::clone(source)) })
    }

    /// hyper sends the client its 100 when the body is first read. So that the origin can still refuse
    /// an upload before it starts, that waits for the origin's own 100.
    pub(super) fn await_permission(&self, request: &mut Request<Self>) {
        let Some(source) = &self.source else { return };
        if request
            .headers()
            .get(header::EXPECT)
            .is_some_and(|value| value.as_bytes().eq_ignore_ascii_case(b"100-continue"))
        {
            let granted = Arc::new(Notify::new());
            let grant = Arc::clone(&granted);
            hyper::ext::on_informational(request, move |interim| {
                if interim.status() == http::StatusCode::CONTINUE {
                    grant.notify_one();
                }
            });
            source.borrow_mut().permission = Some(Box::pin(async move {
                let _ = timeout(PERMISSION, granted.notified()).await;
            }));
        }
    }
}

impl Body for Upload {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        match (self.replay.take(), &self.source) {
            (Some(replay), _) => Poll::Ready(Some(Ok(Frame::data(replay)))),
            (None, Some(source)) => source.borrow_mut().poll_frame(cx),
            (None, None) => Poll::Ready(None),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.replay.is_none() && self.is_finished()
    }

    fn size_hint(&self) -> SizeHint {
        let rest = self.source.as_ref().map_or(Some(0), |source| source.borrow().body.size_hint().exact());
        let replay = self.replay.as_ref().map_or(0, |replay| replay.len() as u64);
        rest.map_or_else(SizeHint::new, |rest| SizeHint::with_exact(rest + replay))
    }
}

impl Source {
    fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        if self.state == State::Finished {
            return Poll::Ready(None);
        }
        if let Some(permission) = &mut self.permission {
            ready!(permission.as_mut().poll(cx));
            self.permission = None;
        }
        self.state = State::AwaitsClient;
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
        self.progress = Some(Instant::now());
        self.state = match &frame {
            Some(Ok(frame)) if frame.is_data() && !self.body.is_end_stream() => State::AwaitsOrigin,
            Some(Ok(_)) | None => State::Finished,
            Some(Err(_)) => State::Broken,
        };
        if let Some(frame) = &frame {
            match (&mut self.copy, frame.as_ref().ok().and_then(Frame::data_ref)) {
                (Some(copy), Some(data)) if copy.len() + data.len() <= MAX_COPY => {
                    copy.extend_from_slice(data)
                }
                _ => self.copy = None,
            }
        }
        Poll::Ready(frame)
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        if self.state != State::Finished {
            self.busy.client().has_unread_body.set(true);
        }
    }
}
