//! Connections in memory, with time paused, before a service that the request's path scripts.

mod http1;
mod http2;
mod hyper_assumptions;

use std::{
    cell::Cell,
    io,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body::{Body, Frame, SizeHint};
use http_body_util::BodyExt;
use tokio::{
    io::{DuplexStream, duplex},
    task::{JoinHandle, spawn_local},
};

use super::{Downstream, RequestBody, serve};
use crate::{
    message::DirectBody,
    net::{Socket, Transport, buffer},
    tests::{LIMITS, TIMEOUTS, run_paused},
};

const BODY_TIMEOUT: Duration = TIMEOUTS.body;

const GRACE: Duration = Duration::from_millis(500);

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn run(test: impl AsyncFnOnce(Rig)) {
    let too_slow = |_| Response::builder().status(408).body(Bytes::new()).unwrap();
    run_paused(test(Rig { downstream: Downstream::new(LIMITS, TIMEOUTS, too_slow), counts: Rc::default() }));
}

struct Rig {
    downstream: Rc<Downstream>,
    counts: Rc<Counts>,
}

/// What the service has done.
#[derive(Default)]
struct Counts {
    /// Response bodies that have not been dropped. Each stands for a connection to an origin.
    open_bodies: Cell<usize>,
    frames: Cell<usize>,
    bytes: Cell<u64>,
}

impl Rig {
    /// The client's end of a new connection that buffers 4 KiB each way, and the task that serves it.
    fn connect(&self) -> (DuplexStream, JoinHandle<()>) {
        let (client, server) = duplex(4096);
        (client, self.serve(server))
    }

    fn serve(&self, transport: impl Transport) -> JoinHandle<()> {
        let downstream = Rc::clone(&self.downstream);
        let counts = Rc::clone(&self.counts);
        spawn_local(async move {
            let service = move |request| answer(Rc::clone(&counts), request);
            serve(&downstream, async { Some(Socket::new(transport)) }, service).await;
        })
    }
}

/// | Path | Answer |
/// |---|---|
/// | `/size/N` | N bytes, in frames as large as an origin's |
/// | `/tiny` | bytes without end, one to a frame |
/// | `/events` | a head, and then silence |
/// | `/broken` | 100 bytes, and then an error |
/// | `/count` | as many bytes as the request's body had |
/// | `/duplex` | bytes without end, while another task reads the request's body |
/// | `/store` | none, while another task reads the request's body. It counts as an open body |
/// | `/early` | 10,000 bytes, while another task reads the request's body |
/// | `/late` | none, while another task counts the request's body, with a pause before each piece |
/// | `/refuse` | 413, with the request's body unread |
/// | `/hang` | none, with the request's body unread |
async fn answer(counts: Rc<Counts>, request: Request<RequestBody>) -> Response<TestBody> {
    let (head, upload) = request.into_parts();
    let (left, then) = match head.uri.path() {
        "/tiny" => (0, Then::TinyFrames),
        "/events" => (0, Then::Silence),
        "/broken" => (100, Then::Error),
        "/count" => (upload.collect().await.map_or(0, |all| all.to_bytes().len() as u64), Then::End),
        "/duplex" => {
            spawn_local(upload.collect());
            (1 << 40, Then::End)
        }
        "/store" => {
            counts.open_bodies.set(counts.open_bodies.get() + 1);
            let _open = TestBody { left: 0, then: Then::End, counts: Rc::clone(&counts) };
            spawn_local(upload.collect());
            std::future::pending().await
        }
        "/early" => {
            spawn_local(upload.collect());
            (10_000, Then::End)
        }
        "/late" => {
            let counts = Rc::clone(&counts);
            spawn_local(async move {
                let mut upload = upload;
                tokio::time::sleep(seconds(1)).await;
                while let Some(Ok(frame)) = upload.frame().await {
                    counts.bytes.update(|bytes| bytes + frame.data_ref().map_or(0, Bytes::len) as u64);
                    tokio::time::sleep(seconds(1)).await;
                }
            });
            (0, Then::End)
        }
        "/refuse" => (0, Then::End),
        "/hang" => std::future::pending().await,
        path => (path.strip_prefix("/size/").unwrap().parse().unwrap(), Then::End),
    };
    counts.open_bodies.set(counts.open_bodies.get() + 1);
    let mut response = Response::new(TestBody { left, then, counts });
    if head.uri.path() == "/refuse" {
        *response.status_mut() = StatusCode::PAYLOAD_TOO_LARGE;
    }
    response
}

struct TestBody {
    left: u64,
    then: Then,
    counts: Rc<Counts>,
}

#[derive(PartialEq)]
enum Then {
    End,
    TinyFrames,
    Silence,
    Error,
}

impl Body for TestBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let length = match (self.left, &self.then) {
            (0, Then::End) => return Poll::Ready(None),
            (0, Then::Silence) => return Poll::Pending,
            (0, Then::Error) => return Poll::Ready(Some(Err(io::ErrorKind::UnexpectedEof.into()))),
            (0, Then::TinyFrames) => 1,
            (left, _) => left.min(buffer::SIZE as u64),
        };
        self.left = self.left.saturating_sub(length);
        self.counts.frames.set(self.counts.frames.get() + 1);
        self.counts.bytes.set(self.counts.bytes.get() + length);
        Poll::Ready(Some(Ok(Frame::data(vec![b'x'; length as usize].into()))))
    }

    fn is_end_stream(&self) -> bool {
        self.left == 0 && self.then == Then::End
    }

    fn size_hint(&self) -> SizeHint {
        if self.then == Then::End { SizeHint::with_exact(self.left) } else { SizeHint::new() }
    }
}

impl DirectBody for TestBody {}

impl Drop for TestBody {
    fn drop(&mut self) {
        self.counts.open_bodies.set(self.counts.open_bodies.get() - 1);
    }
}
