//! The upload layer around a service that records what reaches it.

#[path = "../../../sniffgate-policy/tests/policy/upload/bodies.rs"]
pub mod bodies;

use std::{
    cell::RefCell,
    pin::pin,
    rc::Rc,
    sync::atomic::Ordering::Relaxed,
    task::{Context, Waker},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderMap, Request, Response, Version, request::Builder};
use http_body::Body;
use http_body_util::{BodyExt, Empty};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use tokio::time::{Instant, error::Elapsed, timeout};
use tower::{Layer, ServiceExt, service_fn};
use tower_sniffgate::{
    FoundFiles, Protocol, Refusal, RefusalReason, UploadBody, UploadLayer, UploadResponseBody, WouldRefuse,
};

use self::bodies::*;
use crate::support::*;

/// What the inner service got.
#[derive(Debug, Default)]
struct Received {
    bytes: Vec<u8>,
    trailers: Option<HeaderMap>,
    length: Option<u64>,
    /// The type that the handler could read when it was called.
    essence: Option<&'static str>,
    is_whole: bool,
}

type Answer = Result<Response<UploadResponseBody<Empty<Bytes>, Script>>, &'static str>;

/// The service and its future hold an `Rc`, so this also shows that the layer asks for no `Send`.
async fn send(layer: &UploadLayer, request: Builder, body: Script) -> (Answer, Option<Received>) {
    let slot = Rc::new(RefCell::new(None));
    let record = |request: Request<UploadBody<Script>>| {
        let slot = Rc::clone(&slot);
        async move {
            let found = request.extensions().get::<FoundFiles>().and_then(FoundFiles::first);
            let (essence, length) = (found.map(|file| file.essence()), request.body().size_hint().exact());
            let mut received = Received { essence, length, is_whole: true, ..Received::default() };
            let mut body = pin!(request.into_body());
            while let Some(frame) = body.frame().await {
                let Ok(frame) = frame else {
                    assert!(!body.is_end_stream() && body.frame().await.is_some_and(|again| again.is_err()));
                    slot.replace(Some(Received { is_whole: false, ..received }));
                    return Err("the body broke off");
                };
                received.bytes.extend(frame.data_ref().into_iter().flatten());
                received.trailers = frame.into_trailers().ok();
            }
            slot.replace(Some(received));
            Ok(Response::new(Empty::new()))
        }
    };
    let answer = layer.layer(service_fn(record)).oneshot(request.body(body).unwrap()).await;
    (answer, slot.take())
}

fn pictures() -> UploadLayer {
    UploadLayer::new().allow(["image/*"]).unwrap()
}

fn put() -> Builder {
    Request::put("/a")
}

fn post_form() -> Builder {
    Request::post("/").header("content-type", FORM_LABEL)
}

fn reason(answer: &Answer) -> Option<RefusalReason> {
    answer.as_ref().unwrap().extensions().get::<Refusal>().map(Refusal::reason)
}

#[tokio::test(start_paused = true)]
async fn a_good_file_arrives_with_its_length_its_trailers_and_what_was_found() {
    let trailers = HeaderMap::from_iter([("checksum".parse().unwrap(), 7.into())]);
    let steps = [data(&PNG[..3]), pause(50_000), data(&PNG[3..5]), pause(50_000), data(&PNG[5..])];
    let body = Script::new(steps.into_iter().chain([Step::Trailers(trailers.clone())])).sized();
    let (answer, received) = send(&pictures(), put(), body).await;
    let received = received.unwrap();
    assert_eq!((reason(&answer), &received.bytes[..], received.trailers), (None, PNG, Some(trailers)));
    assert_eq!((received.length, received.essence), (Some(PNG.len() as u64), Some("image/png")));
}

#[tokio::test]
async fn an_empty_file_is_listed_before_its_body_is_read() {
    let texts = UploadLayer::new().allow(["text/plain"]).unwrap();
    let (_, received) = send(&texts, put(), Script::new([]).sized()).await;
    assert_eq!(received.unwrap().essence, Some("text/plain"));
}

#[tokio::test(start_paused = true)]
async fn a_slow_client_is_seen_to_move_while_its_bytes_are_held() {
    let body = form(&[file("a", "a", OCTETS, PNG), file("b", "b", OCTETS, PNG)]);
    let steps = body.chunks(5).flat_map(|piece| [data(piece), pause(1000)]);
    let impatient = service_fn(|request: Request<UploadBody<Script>>| async {
        let mut body = pin!(request.into_body());
        while timeout(Duration::from_secs(2), body.frame()).await?.is_some() {}
        Ok::<_, Elapsed>(Response::new(Empty::<Bytes>::new()))
    });
    let answer = pictures().layer(impatient).oneshot(post_form().body(Script::new(steps)).unwrap()).await;
    assert_eq!(answer.unwrap().status(), 200);
}

#[tokio::test]
async fn a_bad_file_never_reaches_the_service_and_the_answer_says_why() {
    let (answer, received) = send(&pictures(), put(), Script::new([data(HTML)]).sized()).await;
    let (head, body) = answer.unwrap().into_parts();
    assert!(received.is_none() && head.status == 415 && !head.headers.contains_key("connection"));
    assert_eq!(head.headers["content-type"], "text/plain; charset=utf-8");
    let text = body.collect().await.unwrap().to_bytes();
    assert_eq!(text, "The file is not allowed: HTML (text/html). Allowed: image/*.\n");
}

#[tokio::test]
async fn a_dry_run_passes_a_bad_file_whole_and_marks_the_response() {
    let (answer, received) =
        send(&pictures().dry_run(true), put(), Script::new(HTML.chunks(3).map(data))).await;
    assert!(
        reason(&answer).is_none()
            && received.is_some_and(|received| received.is_whole && received.bytes == HTML)
    );
    let WouldRefuse(refusal) = answer.unwrap().extensions_mut().remove().unwrap();
    assert_eq!(refusal.reason(), RefusalReason::Type);
}

#[tokio::test]
async fn a_refusal_by_the_head_does_not_ask_for_the_body() {
    let expecting = || put().header("expect", "100-continue");
    for (request, status) in [
        (expecting().header("content-length", 101), 413),
        (expecting().header("content-type", "text/html"), 415),
    ] {
        let body = Script::new([data(PNG)]);
        let polls = body.polls.clone();
        let response = send(&pictures().max_size(100), request, body).await.0.unwrap();
        assert!(response.status() == status && response.headers()["connection"] == "close");
        response.into_body().collect().await.unwrap();
        assert_eq!(polls.load(Relaxed), 0);
    }
}

#[tokio::test]
async fn with_a_size_alone_the_service_decides_whether_to_ask_for_the_body() {
    let body = Script::new([data(PNG)]);
    let polls = body.polls.clone();
    let unread = service_fn(|_| async { Ok::<_, ()>(Response::new(Empty::<Bytes>::new())) });
    UploadLayer::new().max_size(100).layer(unread).oneshot(put().body(body).unwrap()).await.unwrap();
    assert_eq!(polls.load(Relaxed), 0);
}

#[tokio::test]
async fn a_late_refusal_breaks_the_body_and_replaces_the_services_error() {
    let late_file = form(&[file("a", "a", OCTETS, PNG), file("b", "b", OCTETS, HTML)]);
    let too_long = [PNG, &[0; 2000]].concat();
    for (request, body, expected) in
        [(post_form(), late_file, RefusalReason::Type), (put(), too_long, RefusalReason::Size)]
    {
        let (answer, received) =
            send(&pictures().max_size(1000), request, Script::new(body.chunks(50).map(data))).await;
        let received = received.unwrap();
        assert_eq!(reason(&answer), Some(expected));
        assert!(!received.is_whole && received.bytes.len() <= 1000 && body.starts_with(&received.bytes));
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_that_stalls_or_breaks_before_its_verdict_reaches_nothing() {
    let started = Instant::now();
    let (answer, received) = send(&pictures(), put(), Script::new([data(b"GI"), pause(99_000)])).await;
    assert!(answer.unwrap().status() == 408 && received.is_none());
    assert_eq!(started.elapsed(), Duration::from_secs(60));

    let (answer, received) = send(&pictures(), put(), Script::new([data(b"GI"), Step::Fail])).await;
    assert!(reason(&answer) == Some(RefusalReason::Broken) && received.is_none());

    let (answer, _) = send(&pictures(), put(), Script::new([data(PNG), Step::Fail])).await;
    assert_eq!(answer.unwrap_err(), "the body broke off");
}

#[tokio::test(start_paused = true)]
async fn empty_frames_neither_put_off_the_timeout_nor_keep_other_tasks_waiting() {
    let started = Instant::now();
    let idling = (0..100).flat_map(|_| [pause(7000), data(b"")]);
    let (answer, _) = send(&pictures(), put(), Script::new([data(b"GI")].into_iter().chain(idling))).await;
    assert_eq!((reason(&answer), started.elapsed()), (Some(RefusalReason::Timeout), Duration::from_secs(60)));

    let layer = pictures();
    let always_ready = Script::new(vec![data(b""); 1000].into_iter().chain([data(PNG)]));
    let mut sending = pin!(send(&layer, put(), always_ready));
    assert!(sending.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    assert_eq!(sending.await.1.unwrap().bytes, PNG);
}

#[tokio::test(start_paused = true)]
async fn a_refusal_ends_when_the_client_has_finished_or_gone_quiet_or_had_its_time() {
    let sending = |pauses: usize, last_pause| {
        let steps = [data(HTML)].into_iter().chain((0..pauses).flat_map(|_| [pause(500), data(b"more")]));
        Script::new(steps.chain([pause(last_pause)]))
    };
    for (version, body, seconds) in [
        (Version::HTTP_11, sending(10, 0), 5),
        (Version::HTTP_11, sending(10, 99_000), 6),
        (Version::HTTP_11, sending(1000, 0), 30),
        (Version::HTTP_2, sending(1000, 0), 1),
    ] {
        let started = Instant::now();
        let mut text = pin!(send(&pictures(), put().version(version), body).await.0.unwrap().into_body());
        let first = text.frame().await.unwrap().unwrap().into_data().unwrap();
        assert!(first.trim_ascii_end().ends_with(b"image/*.") && started.elapsed().is_zero());
        text.collect().await.unwrap();
        assert_eq!(started.elapsed().as_secs(), seconds);
    }
}

/// Sends `body` in two frames for each place where it can be cut, and then byte by byte.
fn assert_passes_as_it_came_or_not_whole(request: fn() -> Builder, body: &[u8]) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let in_two = (1..body.len()).map(|at| vec![data(&body[..at]), data(&body[at..])]);
    let mut reasons = in_two.chain([body.chunks(1).map(data).collect()]).map(|steps| {
        let (answer, received) =
            runtime.block_on(send(&pictures().protocol(Protocol::S3), request(), Script::new(steps).sized()));
        let received = received.unwrap_or_default();
        assert!(body.starts_with(&received.bytes));
        assert_eq!([received.is_whole, received.bytes == body], [reason(&answer).is_none(); 2]);
        reason(&answer)
    });
    let first = reasons.next().unwrap();
    assert!(reasons.all(|reason| reason == first));
}

fn content() -> impl Strategy<Value = Vec<u8>> {
    let start = select(vec![&PNG[..16], &PNG[..16], &JPEG[..16], HTML]);
    (start, vec(select(&b"\r\n-x"[..]), 0..12)).prop_map(|(start, rest)| [start, &rest].concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_form_passes_byte_for_byte(contents in vec(content(), 1..3), lost in select(vec![0, 0, 2, 3])) {
        let files = contents.iter().map(|content| file("file", "a", OCTETS, content));
        let body = form(&[field("key", "a")].into_iter().chain(files).collect::<Vec<_>>());
        assert_passes_as_it_came_or_not_whole(post_form, &body[..body.len() - lost]);
    }

    #[test]
    fn aws_chunked_passes_byte_for_byte(content in content(), size in 3..30usize, lost in select(vec![0, 0, 1])) {
        let body = aws_chunked(&content, size, size % 2 == 0, "x-amz-checksum-crc32:AA==\r\n");
        assert_passes_as_it_came_or_not_whole(|| put().header("content-encoding", "aws-chunked"), &body[..body.len() - lost]);
    }
}
