//! The layer among other layers, and with the services and bodies that a tower user may bring.

use std::{collections::VecDeque, convert::Infallible};

use http::{HeaderValue, Request, Response, header::CONTENT_SECURITY_POLICY};
use http_body::Body;
use http_body_util::{BodyExt, Full};
use tower::{Layer, Service, ServiceExt, service_fn};
use tower_http::set_header::SetResponseHeaderLayer;
use tower_sniffgate::{Action, Active, Decision, SniffLayer};

use crate::support::*;

fn sending(
    label: &'static str,
    body: &'static [u8],
) -> impl Service<Request<()>, Response = Response<Script>, Error = Infallible> {
    service_fn(move |_| async move { Ok(labelled(label).response(Script::new([data(body)]))) })
}

async fn get<B>(service: impl Service<Request<()>, Response = Response<B>, Error = Infallible>) -> Sent {
    Sent::of(service.oneshot(Request::new(())).await.unwrap()).0
}

#[tokio::test]
async fn an_outer_layer_leaves_a_guards_decision_and_annotations_standing() {
    for (label, body) in [("", HTML), ("text/html", HTML), (OCTETS, PNG)] {
        let guarded = || SniffLayer::guard().layer(sending(label, body));
        let alone = get(guarded()).await;
        for outer in [SniffLayer::observe(), SniffLayer::rewrite(), SniffLayer::guard()] {
            let sent = get(outer.layer(guarded())).await;
            assert_eq!((&sent.headers, sent.decision.action()), (&alone.headers, alone.decision.action()));
            assert_ne!(sent.decision.action(), Action::None);
        }
    }
}

#[tokio::test]
async fn an_outer_guard_that_is_stricter_still_has_its_way() {
    let lenient = SniffLayer::guard().active(Active::Sandbox).layer(sending("text/html", HTML));
    let sent = get(SniffLayer::guard().layer(lenient)).await;
    assert_eq!(sent.summary(), saved("text/html"));
    assert_eq!(sent.get("content-security-policy"), format!("{PAGE_POLICY} | {POLICY}; sandbox"));

    let open = SniffLayer::guard().security_policy("img-src *").unwrap().layer(sending("image/png", PNG));
    let sent = get(SniffLayer::guard().layer(open)).await;
    assert_eq!(sent.get("content-security-policy"), format!("img-src * | {POLICY}"));
}

#[tokio::test]
async fn overriding_the_security_policy_erases_the_sandbox_and_the_safe_ways_keep_it() {
    let own = || HeaderValue::from_static("frame-ancestors 'none'");
    let guarded = || SniffLayer::guard().layer(sending("text/html", HTML));
    let overridden = || SetResponseHeaderLayer::overriding(CONTENT_SECURITY_POLICY, own()).layer(guarded());
    assert!(!get(overridden()).await.is_sandboxed());
    assert!(get(SniffLayer::guard().layer(overridden())).await.is_sandboxed());

    let appended = SetResponseHeaderLayer::appending(CONTENT_SECURITY_POLICY, own()).layer(guarded());
    let policies = get(appended).await.get("content-security-policy");
    assert_eq!(policies, format!("{POLICY}; sandbox | frame-ancestors 'none'"));
}

#[tokio::test]
async fn a_predicate_chooses_which_responses_are_guarded() {
    #[derive(Clone)]
    struct Uploaded;
    let layer = SniffLayer::guard().sniff_when(|_, _, _, extensions| extensions.get::<Uploaded>().is_some());
    let service = layer.probe_ranges().layer(service_fn(|request: Request<()>| async move {
        let mut response = labelled("text/html").response(Script::new([data(HTML)]));
        if request.uri() == "/upload" {
            response.extensions_mut().insert(Uploaded);
        }
        Ok::<_, Infallible>(response)
    }));
    let fetch = |path| service.clone().oneshot(Request::get(path).body(()).unwrap());

    assert_eq!(Sent::of(fetch("/upload").await.unwrap()).0.summary(), saved("text/html"));
    let own = fetch("/").await.unwrap();
    assert_eq!(*own.headers(), labelled("text/html").headers);
    assert!(own.extensions().get::<Decision>().is_none());
}

#[tokio::test]
async fn any_buf_can_be_the_bodys_data() {
    // This one is in two pieces, the first shorter than a signature.
    let mut buffer = VecDeque::from(PNG[3..].to_vec());
    PNG[..3].iter().rev().for_each(|&byte| buffer.push_front(byte));
    assert_eq!(buffer.as_slices().0.len(), 3);
    for (layer, essence) in [(SniffLayer::guard(), "image/png"), (SniffLayer::observe(), "a/b")] {
        let service = layer.layer(service_fn(|_| async {
            Response::builder().header("content-type", "a/b").body(Full::new(buffer.clone()))
        }));
        let (sent, body) = Sent::of(service.oneshot(Request::new(())).await.unwrap());
        assert_eq!((&*sent.summary(), body.size_hint().exact()), (essence, Some(PNG.len() as u64)));
        assert_eq!(body.collect().await.unwrap().to_bytes(), PNG);
    }
}

#[tokio::test]
async fn the_inner_service_and_body_can_be_reached() {
    let mut service = SniffLayer::guard().layer(1);
    *service.get_mut() += 1;
    assert_eq!((*service.get_ref(), service.into_inner()), (2, 2));

    let script = Script::new([data(PNG)]);
    let polls = script.polls.clone();
    let (_, mut body) = labelled("").streams(&SniffLayer::guard(), script).await;
    assert!(std::sync::Arc::ptr_eq(&body.get_ref().polls, &polls));
    assert!(std::sync::Arc::ptr_eq(&body.get_mut().polls, &polls));
}

#[tokio::test]
async fn xslt_is_refused_unless_it_is_the_applications_own() {
    for (is_own, status, expected) in [(false, 403, vec![]), (true, 200, vec![data(XML)])] {
        let service = SniffLayer::guard().layer(service_fn(|_| async move {
            let mut response = labelled("text/xsl").response(Script::new([data(XML)]).sized());
            if is_own {
                response.extensions_mut().insert(tower_sniffgate::Trusted);
            }
            Ok::<_, Infallible>(response)
        }));
        let request = labelled("").asked_with("sec-fetch-dest", "xslt").request();
        let (head, body) = service.oneshot(request).await.unwrap().into_parts();
        assert_eq!(http_body::Body::is_end_stream(&body), !is_own);
        assert_eq!((head.status.as_u16(), drain(body).await), (status, expected));
    }
}
