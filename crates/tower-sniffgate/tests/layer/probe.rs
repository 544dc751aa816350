//! The second request that the layer makes for the start of a file.

use std::{
    convert::Infallible,
    future::{Ready, ready},
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

use http::{HeaderMap, Request, Response};
use tower::{Layer, Service, ServiceExt, service_fn};
use tower_sniffgate::{Active, Profile, Skipped, SniffLayer};

use crate::support::*;

const UNKNOWN: &str = "application/octet-stream attachment sandbox";

fn tagged(label: &str, range: &str) -> Origin {
    labelled(label).range(range).with("etag", "\"v1\"")
}

fn middle(label: &str) -> Origin {
    tagged(label, "bytes 600-699/9000")
}

fn start() -> Option<(Origin, Vec<Step>)> {
    Some((tagged("", "bytes 0-511/9000"), vec![pause(10), data(&MP4[..512])]))
}

/// What the client gets for `first`, and the probe's header fields if one was made.
async fn fetch(
    layer: SniffLayer,
    first: Origin,
    second: Option<(Origin, Vec<Step>)>,
) -> (Sent, Option<HeaderMap>) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let service = layer.layer(service_fn(|request: Request<()>| {
        assert_eq!(
            (request.uri().to_string().as_str(), request.extensions().get()),
            ("/file?signature=1", Some(&7u8))
        );
        let mut seen = seen.lock().unwrap();
        seen.push(request.headers().clone());
        let answer =
            if seen.len() == 1 { Some((first.clone(), vec![data(b"\0\0")])) } else { second.clone() };
        std::future::ready(answer.map(|(origin, steps)| origin.response(Script::new(steps))).ok_or("refused"))
    }));
    let request = Request::builder().method(&first.method).uri("/file?signature=1").extension(7u8);
    let request =
        request.header("range", "bytes=600-699").header("cookie", "a=b").header("if-range", "\"v1\"");
    let (sent, body) = Sent::of(service.oneshot(request.body(()).unwrap()).await.unwrap());
    assert_eq!(drain(body).await, [data(b"\0\0")]);
    let probe = seen.lock().unwrap().get(1).cloned();
    (sent, probe)
}

#[tokio::test(start_paused = true)]
async fn every_range_of_a_carelessly_labelled_file_gets_its_type() {
    let whole = Some((labelled("").with("etag", "\"v1\""), vec![data(MP4)]));
    for (first, second) in
        [(middle(OCTETS), start()), (middle("text/plain"), whole), (tagged("", "bytes 0-1/9000"), start())]
    {
        let (sent, probe) = fetch(SniffLayer::guard(), first, second).await;
        assert_eq!([sent.summary(), sent.get("cache-control")], ["video/mp4", ""]);
        let fields =
            labelled("").with("range", "bytes=0-511").with("cookie", "a=b").with("sniff-probe", "?1");
        assert_eq!(probe.unwrap(), fields.headers);
    }
}

#[tokio::test(start_paused = true)]
async fn a_probe_does_not_change_what_a_browser_would_compute() {
    let (sent, _) = fetch(SniffLayer::guard(), middle(""), start()).await;
    assert_eq!((sent.decision.sniffed_type(), sent.decision.skipped()), (None, Some(Skipped::Partial)));
    // The guard has its answer here, and does not wait for the profile's.
    let slow = Some((tagged("", "bytes 0-511/9000"), vec![data(b"<p>Hello"), pause(5000)]));
    let layer = SniffLayer::guard().profile(Profile::Html5_2007).active(Active::Sandbox);
    assert_eq!(fetch(layer, middle(""), slow).await.0.summary(), "text/html sandbox");
    let (sent, _) = fetch(SniffLayer::guard(), middle(OCTETS), start()).await;
    assert_eq!((sent.decision.sniffed_type(), sent.decision.skipped()), (Some(OCTETS), None));
}

#[tokio::test(start_paused = true)]
async fn only_byte_zero_of_the_same_version_is_accepted() {
    let answer = |origin| Some((origin, vec![data(MP4)]));
    for (second, skipped) in [
        (answer(labelled("").range("bytes 0-511/9000").with("etag", "\"v2\"")), Skipped::Partial),
        (answer(labelled("").range("bytes 0-511/9000")), Skipped::Partial),
        (answer(middle("")), Skipped::Partial),
        (answer(labelled("").status(403).with("etag", "\"v1\"")), Skipped::Partial),
        (None, Skipped::Partial),
        (Some((tagged("", "bytes 0-511/9000"), vec![Step::Fail])), Skipped::Partial),
        (Some((tagged("", "bytes 0-511/9000"), vec![pause(5000), data(MP4)])), Skipped::Timeout),
    ] {
        let (sent, probe) = fetch(SniffLayer::guard(), middle(OCTETS), second).await;
        assert_eq!([sent.summary(), sent.get("cache-control")], [UNKNOWN, "no-store"]);
        assert_eq!((probe.is_some(), sent.decision.skipped()), (true, Some(skipped)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_head_is_probed_with_a_get_unless_that_is_switched_off_at_run_time() {
    for (enabled, expected) in [(true, "image/png"), (false, UNKNOWN)] {
        let layer = SniffLayer::guard().probe_ranges().probe(enabled);
        let service = layer.layer(service_fn(|request: Request<()>| async move {
            let body = Script::new((request.method() == "GET").then(|| data(PNG)));
            Ok::<_, ()>(labelled(OCTETS).with("etag", "\"v1\"").response(body))
        }));
        let (sent, body) = Sent::of(service.oneshot(Request::head("/key").body(()).unwrap()).await.unwrap());
        assert_eq!((&*sent.summary(), drain(body).await), (expected, Vec::new()));
    }
}

#[tokio::test(start_paused = true)]
async fn no_probe_is_made_that_could_not_help() {
    for (layer, first) in [
        (SniffLayer::guard(), middle("video/webm")),
        (SniffLayer::guard(), middle("image/svg+xml")),
        (SniffLayer::guard(), middle("text/event-stream")),
        (SniffLayer::guard(), Origin { method: http::Method::POST, ..middle("") }),
        (SniffLayer::guard(), middle(OCTETS).with("content-encoding", "mystery")),
        (SniffLayer::guard(), tagged(OCTETS, "bytes 0-1/2")),
        (SniffLayer::rewrite(), middle("")),
        (SniffLayer::from(guard().probe(false).build()), middle("")),
    ] {
        assert_eq!(fetch(layer, first.clone(), start()).await.1, None, "{first:?}");
    }
}

/// Serves an unlabelled picture. It is not `Clone`, and minds a call that it was not ready for.
#[derive(Debug, Default)]
struct Store {
    is_ready: bool,
    calls: usize,
}

impl<B> Service<Request<B>> for Store {
    type Response = Response<Script>;
    type Error = Infallible;
    type Future = Ready<Result<Response<Script>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.is_ready = true;
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        assert!(std::mem::take(&mut self.is_ready), "called before it was ready");
        self.calls += 1;
        ready(Ok(labelled(OCTETS).response(Script::new((request.method() == "GET").then(|| data(PNG))))))
    }
}

fn head<B>(body: B) -> Request<B> {
    Request::head("/key").body(body).unwrap()
}

fn summary<B>(response: Result<Response<B>, Infallible>) -> String {
    Sent::of(response.unwrap()).0.summary()
}

#[tokio::test(start_paused = true)]
async fn every_constructor_probes_with_any_service() {
    let from_policy = SniffLayer::from(guard().build());
    for layer in [SniffLayer::guard(), SniffLayer::new(tower_sniffgate::Mode::Guard), from_policy] {
        let service = || layer.layer(Store::default());
        assert_eq!(summary(service().oneshot(head(())).await), "image/png");
        assert_eq!(summary(service().oneshot(head(String::new())).await), "image/png");
        assert_eq!(summary(service().oneshot(head(axum::body::Body::empty())).await), "image/png");
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_of_an_unknown_type_is_served_and_is_probed_with_once_it_can_be_made() {
    #[derive(Default)]
    struct OwnBody;

    let service = || SniffLayer::guard().layer(Store::default());
    assert_eq!(summary(service().oneshot(head(OwnBody)).await), UNKNOWN);
    let optional = tower_sniffgate::OptionalBody::wrap(head(OwnBody));
    assert_eq!(summary(service().oneshot(optional).await), "image/png");
    let cloneable = service_fn(|request| Store::default().oneshot(request));
    assert_eq!(
        summary(SniffLayer::guard().probe_ranges().layer(cloneable).oneshot(head(OwnBody)).await),
        "image/png"
    );
}

#[tokio::test(start_paused = true)]
async fn probes_share_the_service_with_its_owner_and_never_use_up_its_readiness() {
    let mut service = SniffLayer::guard().layer(Store::default());
    let mut responses = Vec::new();
    for _ in 0..3 {
        responses.push(ServiceExt::<Request<()>>::ready(&mut service).await.unwrap().call(head(())));
    }
    let last = responses.pop().unwrap();
    assert!(format!("{service:?}").contains("calls: 3"));
    for response in responses {
        assert_eq!(summary(response.await), "image/png");
    }

    ServiceExt::<Request<()>>::ready(&mut service).await.unwrap();
    assert_eq!(summary(last.await), UNKNOWN);
    assert_eq!(summary(service.call(head(())).await), "image/png");
    assert_eq!(service.get_ref().calls, 7);
    // A look through a shared reference does not keep the service from later probes.
    assert_eq!(
        summary(ServiceExt::<Request<()>>::ready(&mut service).await.unwrap().call(head(())).await),
        "image/png"
    );
    assert_eq!(service.get_ref().calls, 9);
    assert_eq!(service.into_inner().calls, 9);
}
