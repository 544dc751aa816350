//! What is held back, for how long, and that it all comes out again.

use std::{
    convert::Infallible,
    pin::{Pin, pin},
    sync::atomic::Ordering::Relaxed,
    task::{Context, Poll, Waker},
    time::Duration,
};

use bytes::Bytes;
use http::{Request, Response};
use http_body::{Body, Frame};
use http_body_util::{BodyExt, Full};
use tokio::time::Instant;
use tower::{Layer, ServiceExt, service_fn};
use tower_sniffgate::{Decision, Mode, Profile, Skipped, SniffLayer, Trusted};

use crate::support::*;

/// Runs with no runtime, so making a timer would panic.
fn at_once<T>(future: impl Future<Output = T>) -> T {
    let Poll::Ready(output) = pin!(future).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("it waited")
    };
    output
}

#[test]
fn a_short_body_in_one_frame_is_not_copied() {
    let text = Bytes::from_static(b"shorter than the window");
    let origin = service_fn(|_| async { Ok::<_, Infallible>(Response::new(Full::new(text.clone()))) });
    let Ok(mut response) = at_once(SniffLayer::guard().layer(origin).oneshot(Request::new(())));
    assert_eq!(response.headers()["content-type"], "text/plain; charset=utf-8");
    let sent = at_once(response.frame()).unwrap().unwrap().into_data().unwrap();
    assert_eq!(sent.as_ptr_range(), text.as_ptr_range());
    assert!(response.is_end_stream());
}

#[test]
fn a_head_that_settles_the_matter_costs_no_poll_and_no_timer() {
    let mut rows = vec![
        (SniffLayer::observe(), labelled("text/html")),
        (SniffLayer::rewrite(), labelled("image/gif").with("x-content-type-options", "nosniff")),
        (SniffLayer::guard().probe(false), labelled("").head()),
    ];
    for label in
        ["text/event-stream", "application/grpc+proto", "application/x-ndjson", "multipart/x-mixed-replace"]
    {
        for &profile in Profile::ALL {
            rows.extend(
                Mode::ALL.iter().map(|&mode| (SniffLayer::new(mode).profile(profile), labelled(label))),
            );
        }
    }
    for (layer, origin) in rows {
        let body = Script::new([data(PNG)]);
        let polls = body.polls.clone();
        at_once(origin.streams(&layer, body));
        assert_eq!(polls.load(Relaxed), 0, "{origin:?}");
    }
}

#[test]
fn no_frame_is_polled_once_the_answer_is_known_or_the_window_is_full() {
    for (mode, label, frames) in [
        (Mode::Observe, "", vec![&PNG[..4], &PNG[4..8]]),
        (Mode::Observe, "", vec![&[b' '; 511][..], b" "]),
        (Mode::Observe, "image/png", vec![b"hello"]),
        (Mode::Guard, "", vec![b"<html>"]),
        (Mode::Guard, "application/x-unheard-of", vec![b"{\"a\":1}"]),
        (Mode::Guard, "text/csv; charset=gbk", vec![b"a,b\n1,2\n"]),
    ] {
        let body = Script::new(frames.iter().map(|frame| data(frame)).chain([data(b"more")]));
        let polls = body.polls.clone();
        let (sent, _) = at_once(labelled(label).streams(&SniffLayer::new(mode), body));
        assert_eq!(
            (polls.load(Relaxed), sent.decision.waited()),
            (frames.len(), Duration::ZERO),
            "{frames:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_wait_ends_a_second_after_the_head_however_the_bytes_trickle() {
    let trickle = || Script::new((0..20).flat_map(|_| [data(b" "), pause(300)]));
    for (layer, limit) in
        [(SniffLayer::guard(), 1000), (SniffLayer::guard().wait(Duration::from_millis(70)), 70)]
    {
        let began = Instant::now();
        let (sent, body) = labelled("").with("cache-control", "max-age=9").streams(&layer, trickle()).await;
        assert_eq!((began.elapsed().as_millis(), sent.decision.waited().as_millis()), (limit, limit));
        assert_eq!((sent.decision.sniffed_type(), sent.decision.skipped()), (None, Some(Skipped::Timeout)));
        assert_eq!(
            [sent.summary(), sent.get("cache-control")],
            ["application/octet-stream attachment sandbox", "no-store"]
        );
        assert_eq!(drain(body).await, vec![data(b" "); 20]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_head_does_not_use_up_the_wait() {
    let service = SniffLayer::observe().layer(service_fn(|_| async {
        tokio::time::sleep(Duration::from_secs(5)).await;
        Ok::<_, Infallible>(Response::new(Script::new([data(&PNG[..4]), pause(900), data(&PNG[4..])])))
    }));
    let (sent, _) = Sent::of(service.oneshot(Request::new(())).await.unwrap());
    assert_eq!((sent.decision.sniffed_type(), sent.decision.waited().as_millis()), (Some("image/png"), 900));
}

#[tokio::test(start_paused = true)]
async fn the_guard_is_not_made_cautious_by_a_profile_that_is_still_waiting() {
    let layer = SniffLayer::guard().profile(Profile::Html5_2008);
    let (sent, _) =
        labelled("text/html").streams(&layer, Script::new([data(b"<!-- a feed? "), pause(5000)])).await;
    assert_eq!((sent.decision.skipped(), &*sent.get("cache-control")), (Some(Skipped::Timeout), ""));
}

#[tokio::test]
async fn an_error_is_no_evidence_and_is_replayed_in_its_place() {
    let steps = [data(b"some "), data(b"text"), Step::Fail];
    let (sent, mut body) =
        labelled("text/plain").streams(&SniffLayer::guard(), Script::new(steps.clone()).sized()).await;
    assert_eq!((sent.decision.skipped(), &*sent.get("cache-control")), (Some(Skipped::Error), "no-store"));
    body.frame().await;
    body.frame().await;
    assert!(!body.is_end_stream());
    assert_eq!(drain(body).await, [Step::Fail]);
}

#[tokio::test]
async fn trailers_end_the_evidence_and_are_replayed() {
    let steps = [data(b"<ht"), data(b""), Step::Trailers(labelled("").with("x-sum", "1").headers)];
    let (sent, body) = labelled("").streams(&SniffLayer::observe(), Script::new(steps.clone())).await;
    assert_eq!((sent.decision.sniffed_type(), body.size_hint().exact()), (Some("text/plain"), None));
    assert_eq!(drain(body).await, steps);
}

#[tokio::test]
async fn an_exact_size_stays_exact() {
    for (label, frames) in
        [("", vec![&b"<h"[..], b"tml>", b"rest"]), ("", vec![b"a", b"b"]), ("", vec![]), ("a/b", vec![b"a"])]
    {
        let script = Script::new(frames.iter().map(|frame| data(frame))).sized();
        let (sent, mut body) = labelled(label).streams(&SniffLayer::observe(), script).await;
        assert_eq!(sent.decision.skipped(), None);
        for taken in 0..=frames.len() {
            let left = frames[taken..].concat().len() as u64;
            assert_eq!(
                (body.size_hint().exact(), body.is_end_stream()),
                (Some(left), left == 0),
                "{frames:?}"
            );
            body.frame().await;
        }
    }
}

#[tokio::test]
async fn endless_empty_frames_neither_hang_nor_pile_up() {
    /// `!Unpin`, as many bodies are. It is endless until the layer lets go of the head.
    struct Empties(std::sync::Arc<std::sync::atomic::AtomicBool>, std::marker::PhantomPinned);
    impl Body for Empties {
        type Data = Bytes;
        type Error = Infallible;
        fn poll_frame(
            self: Pin<&mut Self>,
            _: &mut Context<'_>,
        ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
            Poll::Ready((!self.0.load(Relaxed)).then(|| Ok(Frame::data(Bytes::new()))))
        }
    }
    let is_over = std::sync::Arc::default();
    let service = SniffLayer::guard().wait(Duration::from_millis(50)).layer(service_fn(|_| async {
        Ok::<_, Infallible>(Response::new(Empties(
            std::sync::Arc::clone(&is_over),
            std::marker::PhantomPinned,
        )))
    }));
    let (sent, body) = Sent::of(service.oneshot(Request::new(())).await.unwrap());
    assert_eq!(sent.decision.skipped(), Some(Skipped::Timeout));
    is_over.store(true, Relaxed);
    let (mut body, mut held) = (pin!(body), 0);
    while body.frame().await.is_some() {
        held += 1;
    }
    assert!((1..=1024).contains(&held), "{held}");
}

#[test]
fn a_trusted_response_and_a_101_pass_untouched() {
    for (status, is_trusted) in [(200, true), (101, false)] {
        let origin = labelled("text/html").status(status);
        let service = SniffLayer::guard().layer(service_fn(|_| {
            let mut response = origin.response(Script::new([data(HTML)]));
            if is_trusted {
                response.extensions_mut().insert(Trusted);
            }
            std::future::ready(Ok::<_, Infallible>(response))
        }));
        let response = at_once(service.oneshot(Request::new(()))).unwrap();
        assert_eq!(*response.headers(), origin.headers);
        assert!(response.extensions().get::<Decision>().is_none());
    }
}

#[test]
fn the_inner_services_error_is_the_layers() {
    let service = SniffLayer::guard().layer(service_fn(|_| async { Err::<Response<Script>, u8>(7) }));
    assert_eq!(at_once(service.oneshot(Request::new(()))).unwrap_err(), 7);
}
