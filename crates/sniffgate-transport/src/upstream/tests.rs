//! Exchanges with an origin in memory, with time paused.

use std::{cell::RefCell, collections::VecDeque, io, rc::Rc, time::Duration};

use bytes::Bytes;
use futures_util::stream;
use http::{Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, Empty, Full, StreamBody, combinators::UnsyncBoxBody};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    sync::mpsc,
    task::{JoinHandle, spawn_local},
    time::{Instant, sleep, timeout},
};

use super::{Origin, Pool, Reuse, UpstreamBody, UpstreamError, send};
use crate::{
    InFlight,
    net::Socket,
    tests::{LIMITS, Seen, TIMEOUTS, head, rest, run_paused, watched},
};

/// For a body, and also for the head.
const TIMEOUT: Duration = TIMEOUTS.body;
const MOMENT: Duration = Duration::from_millis(10);
const OK: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

type TestBody = UnsyncBoxBody<Bytes, io::Error>;
type Outcome = Result<Response<UpstreamBody>, UpstreamError>;

struct Rig {
    origin: Rc<Origin>,
    /// The origin's ends of the connections that it has yet to accept. Each buffers 4 KiB.
    opened: Rc<RefCell<VecDeque<DuplexStream>>>,
    /// Our end of the newest one.
    seen: Rc<RefCell<Rc<Seen>>>,
    in_flight: InFlight,
    late_failures: Rc<RefCell<Vec<&'static str>>>,
}

/// Runs a test before an origin that may have two connections.
fn run(test: impl AsyncFnOnce(Rig)) {
    let opened = Rc::<RefCell<VecDeque<_>>>::default();
    let seen = Rc::<RefCell<_>>::default();
    let (backlog, newest) = (Rc::clone(&opened), Rc::clone(&seen));
    let connector = move || {
        let (theirs, ours, seen) = watched(4096);
        newest.replace(seen);
        backlog.borrow_mut().push_back(theirs);
        Box::pin(async { Ok(Socket::new(ours)) }) as _
    };
    let (in_flight, late_failures) = (InFlight::default(), Rc::<RefCell<Vec<_>>>::default());
    let heard = Rc::clone(&late_failures);
    let on_late_failure = move |error: &UpstreamError| heard.borrow_mut().push(error.kind());
    let origin =
        Origin::new(Box::new(connector), Pool::new(in_flight.clone()), LIMITS, TIMEOUTS, on_late_failure);
    run_paused(test(Rig { origin, opened, seen, in_flight, late_failures }));
}

impl Rig {
    fn send(&self, request: Request<TestBody>) -> JoinHandle<Outcome> {
        let origin = Rc::clone(&self.origin);
        let (mut head, body) = request.into_parts();
        spawn_local(async move { send(&origin, &mut head, body, Reuse::Allowed).await })
    }

    fn get(&self) -> JoinHandle<Outcome> {
        self.send(Request::new(Empty::new().map_err(io::Error::other).boxed_unsync()))
    }

    fn put(&self, length: usize) -> JoinHandle<Outcome> {
        self.send(Request::put("/").body(zeros(length)).unwrap())
    }

    /// The next new connection, after the head of its first request.
    async fn accept(&self) -> DuplexStream {
        sleep(MOMENT).await;
        let mut server = self.opened.borrow_mut().pop_front().expect("a new connection");
        head(&mut server).await;
        server
    }

    async fn has_new_connection(&self) -> bool {
        sleep(MOMENT).await;
        !self.opened.borrow().is_empty()
    }
}

fn zeros(length: usize) -> TestBody {
    Full::from(vec![0; length]).map_err(io::Error::other).boxed_unsync()
}

/// A body of unknown length that the test feeds.
fn fed() -> (mpsc::UnboundedSender<io::Result<Frame<Bytes>>>, TestBody) {
    let (feed, mut frames) = mpsc::unbounded_channel();
    (feed, StreamBody::new(stream::poll_fn(move |cx| frames.poll_recv(cx))).boxed_unsync())
}

/// The response's whole body, or the kind of the error that came in its place.
async fn outcome(exchange: JoinHandle<Outcome>) -> Result<Bytes, &'static str> {
    let whole = async { Ok(exchange.await.unwrap()?.collect().await?.to_bytes()) };
    whole.await.map_err(|error: UpstreamError| error.kind())
}

#[test]
fn an_answer_is_relayed_although_the_origin_closes_in_the_middle_of_the_upload() {
    for framing in ["Content-Length: 3\r\n", ""] {
        run(async |rig| {
            let exchange = rig.put(1 << 20);
            let mut server = rig.accept().await;
            server.write_all(format!("HTTP/1.1 413 Too Large\r\n{framing}\r\nbig").as_bytes()).await.unwrap();
            drop(server);
            assert_eq!(outcome(exchange).await.unwrap(), "big");
        });
    }
}

#[test]
fn a_small_body_that_came_with_its_head_frees_the_connection_even_unread() {
    let data = "x".repeat(3000);
    let sized = format!("Content-Length: 3000\r\n\r\n{data}");
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\nbb8\r\n{data}\r\n0\r\n\r\n");
    for rest in [sized, chunked] {
        run(async |rig| {
            let exchange = rig.get();
            let mut server = rig.accept().await;
            server.write_all(format!("HTTP/1.1 200 OK\r\n{rest}").as_bytes()).await.unwrap();
            drop(exchange.await.unwrap().unwrap());
            let _next = rig.get();
            assert!(!rig.has_new_connection().await);
        });
    }
}

#[test]
fn an_upload_moves_while_the_response_waits_for_its_reader() {
    run(async |rig| {
        let exchange = rig.put(1 << 20);
        let mut server = rig.accept().await;
        server.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\no").await.unwrap();
        let unread = exchange.await.unwrap().unwrap();
        server.read_exact(&mut vec![0; 1 << 20]).await.unwrap();
        server.write_all(b"k").await.unwrap();
        assert_eq!(unread.collect().await.unwrap().to_bytes(), "ok");
    });
}

#[test]
fn an_accepted_upload_stays_in_flight_to_its_end_although_nobody_wants_the_response() {
    // The second origin echoes, and so reads only while it is read.
    for (length, echo) in [(0, 0), (1 << 20, 1024)] {
        run(async |rig| {
            let exchange = rig.put(1 << 20);
            let mut server = rig.accept().await;
            server
                .write_all(format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n").as_bytes())
                .await
                .unwrap();
            drop(exchange.await.unwrap().unwrap());
            assert!(timeout(TIMEOUT / 2, rig.in_flight.ended()).await.is_err());
            for _ in 0..1024 {
                server.read_exact(&mut [0; 1024]).await.unwrap();
                let _ = server.write_all(&vec![0; echo]).await;
            }
            timeout(MOMENT, rig.in_flight.ended()).await.unwrap();
            assert!(rig.late_failures.borrow().is_empty());
        });
    }
}

#[test]
fn an_accepted_upload_stays_in_flight_while_its_end_is_in_our_kernel() {
    for (last_backlog, expected) in [(0, None), (1, Some("upload-timeout"))] {
        run(async |rig| {
            let exchange = rig.put(100_000);
            let mut server = rig.accept().await;
            server.read_exact(&mut vec![0; 100_000]).await.unwrap();
            rig.seen.borrow().backlog.set(Some(10));
            server.write_all(OK).await.unwrap();
            outcome(exchange).await.unwrap();
            for backlog in (last_backlog..10).rev() {
                assert!(timeout(TIMEOUT / 2, rig.in_flight.ended()).await.is_err());
                rig.seen.borrow().backlog.set(Some(backlog));
            }
            rig.in_flight.ended().await;
            assert_eq!(rig.late_failures.borrow_mut().pop(), expected);
        });
    }
}

#[test]
fn the_loss_of_an_accepted_upload_is_reported() {
    for (closes, expected) in [(true, "closed"), (false, "upload-timeout")] {
        run(async |rig| {
            let exchange = rig.put(1 << 20);
            let mut server = rig.accept().await;
            server.write_all(OK).await.unwrap();
            outcome(exchange).await.unwrap();
            let _kept = (!closes).then_some(server);
            rig.in_flight.ended().await;
            assert_eq!(*rig.late_failures.borrow(), [expected]);
        });
    }
}

#[test]
fn an_origin_that_moves_a_little_within_each_timeout_is_not_given_up() {
    run(async |rig| {
        let exchange = spawn_local(outcome(rig.put(10_000)));
        let mut server = rig.accept().await;
        for _ in 0..10 {
            server.read_exact(&mut [0; 500]).await.unwrap();
            sleep(TIMEOUT - MOMENT).await;
        }
        server.read_exact(&mut [0; 5000]).await.unwrap();
        server.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n").await.unwrap();
        for byte in b"slow!" {
            sleep(TIMEOUT - MOMENT).await;
            server.write_u8(*byte).await.unwrap();
        }
        assert_eq!(exchange.await.unwrap().unwrap(), "slow!");
    });
}

#[test]
fn the_time_that_a_client_takes_is_not_held_against_the_origin() {
    run(async |rig| {
        let exchange = rig.get();
        let mut server = rig.accept().await;
        server.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\no").await.unwrap();
        let response = exchange.await.unwrap().unwrap();
        sleep(10 * TIMEOUT).await;
        let body = spawn_local(response.collect());
        sleep(TIMEOUT - MOMENT).await;
        server.write_all(b"k").await.unwrap();
        assert_eq!(body.await.unwrap().unwrap().to_bytes(), "ok");
    });
}

#[test]
fn each_stall_is_named_after_its_cause() {
    for (size, expected) in
        [(Some(10), "head-timeout"), (Some(1 << 20), "upload-timeout"), (None, "slow-upload")]
    {
        run(async |rig| {
            let (_feed, silent) = fed();
            let began = Instant::now();
            let exchange = rig.send(Request::put("/").body(size.map_or(silent, zeros)).unwrap());
            assert_eq!(
                (outcome(exchange).await, began.elapsed().as_secs()),
                (Err(expected), TIMEOUT.as_secs())
            );
        });
    }
}

#[test]
fn an_upload_that_breaks_off_gets_no_last_chunk() {
    run(async |rig| {
        let (feed, body) = fed();
        let exchange = rig.send(Request::put("/").body(body).unwrap());
        for frame in [Ok(Frame::data("".into())), Ok(Frame::data("hi".into())), Err(io::Error::other("gone"))]
        {
            feed.send(frame).unwrap();
        }
        assert_eq!(rest(&mut rig.accept().await).await, "2\r\nhi\r\n");
        assert_eq!(outcome(exchange).await, Err("broken-upload"));
    });
}

#[test]
fn a_body_that_expects_100_is_not_read_until_the_origin_agrees_or_stays_silent() {
    let second = Duration::from_secs(1);
    for (answer, sent_after) in [
        ("HTTP/1.1 100 Continue\r\n\r\n", Some(MOMENT)),
        ("HTTP/1.1 103 Early Hints\r\n\r\n", Some(second)),
        ("", Some(second)),
        ("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n", None),
    ] {
        run(async |rig| {
            let began = Instant::now();
            let _exchange =
                rig.send(Request::put("/").header("expect", "100-continue").body(zeros(1)).unwrap());
            let mut server = rig.accept().await;
            server.write_all(answer.as_bytes()).await.unwrap();
            assert_eq!(server.read_u8().await.ok().map(|_| began.elapsed()), sent_after, "{answer}");
        });
    }
}

#[test]
fn a_connection_is_used_again_only_after_an_exchange_that_ended_cleanly() {
    for (upload, answer, is_reused) in [
        (0, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok", true),
        (0, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: b\r\n\r\n", true),
        (0, "HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 0\r\n\r\n", true),
        (0, "HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n", false),
        (0, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", false),
        (0, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok, and more", false),
        (0, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nnot all", false),
        (0, "HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\n", false),
        (1 << 20, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n", false),
    ] {
        run(async |rig| {
            let exchange = rig.put(upload);
            let mut server = rig.accept().await;
            server.write_all(answer.as_bytes()).await.unwrap();
            drop(exchange.await.unwrap().unwrap());
            let _next = rig.get();
            assert_eq!(rig.has_new_connection().await, !is_reused, "{answer}");
        });
    }
}

#[test]
fn an_idle_connection_closes_in_time_although_its_routes_are_gone() {
    run(async |rig| {
        let exchange = rig.get();
        let mut server = rig.accept().await;
        server.write_all(OK).await.unwrap();
        outcome(exchange).await.unwrap();
        drop(rig);
        let began = Instant::now();
        assert_eq!((rest(&mut server).await.len(), began.elapsed()), (0, TIMEOUTS.idle));
    });
}

#[test]
fn past_the_limit_a_request_waits_for_a_connection_but_not_for_ever() {
    run(async |rig| {
        let [first, _second, _third, fourth] = [(); 4].map(|()| rig.get());
        let mut server = rig.accept().await;
        let _silent = rig.accept().await;
        assert!(!rig.has_new_connection().await);

        server.write_all(OK).await.unwrap();
        outcome(first).await.unwrap();
        assert!(head(&mut server).await.starts_with("GET / "));
        assert_eq!(outcome(fourth).await, Err("too-many-connections"));
    });
}
