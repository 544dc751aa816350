//! What counts against an origin in a list, and what a client cannot hold against it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use super::outages::{hang_up, state};
use crate::support::*;

/// Well past the second for which an origin may be quiet.
const TOO_LONG: Duration = Duration::from_millis(1500);

/// With one worker, the origins take turns in their order. No timeout ends within a test's patience.
fn before(first: &Origin, second: &Origin) -> Proxy {
    let origins = [first, second].map(|origin| origin.address.to_string());
    let config = format!("workers = 1\n[[route]]\nupstream = {origins:?}\nmode = 'observe'");
    Proxy::with_config(&config, &mut sniffgate())
}

/// An origin that answers probes, and leaves all other requests to `answer`.
fn answering_probes(answer: impl Fn(&Message, &mut Wire) + Send + Sync + 'static) -> Origin {
    Origin::serving(move |request, wire| match request.target() {
        "/" => wire.reply(200, &[], ""),
        _ => answer(request, wire),
    })
}

/// Sends as much of an upload of five bytes as `part` has.
fn upload(proxy: &Proxy, part: &str) -> Wire {
    let mut wire = proxy.connect();
    wire.begin("POST /a", &["Content-Length: 5"]).send(part);
    wire
}

fn four_reads(proxy: &Proxy) -> String {
    [(); 4].map(|()| proxy.get("/a").text()).concat()
}

#[test]
fn a_slow_upload_is_not_held_against_its_origin() {
    let proxy = before(&Origin::sending("a"), &Origin::sending("b"));
    let mut slow = upload(&proxy, "he");
    thread::sleep(TOO_LONG);
    assert_eq!(four_reads(&proxy), "baba");
    slow.send("llo");
    assert_eq!(slow.response().text(), "a");
}

#[test]
fn an_upload_that_its_client_breaks_off_is_not_held_against_its_origin() {
    let proxy = before(&Origin::sending("a"), &Origin::sending("b"));
    let broken = upload(&proxy, "he");
    thread::sleep(TOO_LONG / 3);
    drop(broken);
    proxy.expect_metric("open_connections 0");
    assert_eq!([(); 4].map(|()| upload(&proxy, "hello").response().text()).concat(), "baba");
}

#[test]
fn an_origin_may_hang_up_on_a_client_that_stalls() {
    let first = Origin::manual();
    let proxy = before(&first, &Origin::sending("b"));
    let mut stalled = upload(&proxy, "he");
    let (mut wire, _) = first.accept();
    wire.exactly(2).unwrap();
    thread::sleep(TOO_LONG);
    drop(wire);
    assert_eq!(stalled.response().status(), 502);
    proxy.expect_metric(&state(first.address, 1));

    assert_eq!(upload(&proxy, "hello").response().text(), "b");
    let _next = upload(&proxy, "hello");
    assert_eq!(first.accept().1.target(), "/a");
}

#[test]
fn a_request_that_every_origin_fails_does_not_put_all_load_on_one() {
    let origin = |name| {
        Origin::serving(move |request, wire| match request.target() {
            "/poison" => hang_up(wire),
            _ => wire.reply(200, &[], name),
        })
    };
    let origins = [origin("a"), origin("b")];
    let proxy = before(&origins[0], &origins[1]);
    assert_eq!(proxy.get("/poison").status(), 502);
    assert_eq!(proxy.get("/next").status(), 200);
    // One origin has answered it, and the other shows with a copy that it is well too.
    let has_had_it = |origin: &Origin| origin.requests().iter().any(|request| request.target() == "/next");
    eventually("a copy", || origins.iter().all(has_had_it).then_some(()));
}

#[test]
fn a_slow_read_does_not_bring_down_an_origin_that_knows_no_options() {
    let picky = Origin::serving(|request, wire| match &*request.line {
        "OPTIONS / HTTP/1.1" => hang_up(wire),
        "GET /slow HTTP/1.1" => {}
        _ => wire.reply(200, &[], ""),
    });
    let proxy = before(&picky, &Origin::sending("b"));
    let mut patient = proxy.connect();
    patient.begin("GET /slow", &[]);
    eventually("the request", || picky.requests().pop());
    thread::sleep(TOO_LONG);
    assert_eq!(proxy.get("/a").text(), "b");
    eventually("its turn", || proxy.get("/a").body.is_empty().then_some(()));
    assert!(!proxy.program.stderr().contains("the origin is back"));
}

#[test]
fn an_origin_that_answers_only_probes_is_passed_over_while_its_readers_still_wait() {
    let proxy = before(&answering_probes(|_, _| {}), &Origin::sending("b"));
    let _patient = [(); 4].map(|()| {
        let mut wire = proxy.connect();
        wire.begin("GET /a", &[]);
        wire
    });
    for _ in 0..2 {
        thread::sleep(TOO_LONG);
        assert_eq!(four_reads(&proxy), "bbbb");
    }
}

#[test]
fn an_origin_that_takes_no_writes_is_passed_over_while_its_writer_still_waits() {
    let first = answering_probes(|request, wire| {
        if request.body.is_empty() {
            wire.reply(200, &[], "a");
        }
    });
    let proxy = before(&first, &Origin::sending("b"));
    let _patient = upload(&proxy, "hello");
    eventually("the upload", || first.requests().pop());
    eventually("it to answer a read", || (proxy.get("/a").text() == "a").then_some(()));
    thread::sleep(TOO_LONG);
    assert_eq!([(); 2].map(|()| upload(&proxy, "hello").response().text()).concat(), "bb");
}

#[test]
fn an_origin_whose_bodies_stall_is_passed_over_once_a_client_gives_up() {
    let first =
        answering_probes(|_, wire| _ = wire.send("HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\nthe start"));
    let proxy = before(&first, &Origin::sending("b"));
    let mut impatient = proxy.connect();
    impatient.begin("GET /a", &[]).head().unwrap();
    thread::sleep(TOO_LONG);
    drop(impatient);
    proxy.expect_metric("open_connections 0");
    assert_eq!(four_reads(&proxy), "bbbb");
}

#[test]
fn a_trial_whose_client_stalls_does_not_keep_an_origin_out() {
    let has_failed = Arc::new(AtomicBool::new(false));
    let first = answering_probes(move |_, wire| match has_failed.swap(true, Relaxed) {
        false => hang_up(wire),
        true => wire.reply(200, &[], "a"),
    });
    let proxy = before(&first, &Origin::sending("b"));
    assert_eq!(upload(&proxy, "hello").response().status(), 502);
    thread::sleep(2 * TOO_LONG);
    let _trial = upload(&proxy, "he");
    thread::sleep(TOO_LONG / 3);
    let began = Instant::now();
    eventually("its turn", || (upload(&proxy, "hello").response().text() == "a").then_some(()));
    assert!(began.elapsed() < PATIENCE / 2, "it came back only when it had hung up on the trial");
}
