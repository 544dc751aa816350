//! `upstream` as a list.

use std::{
    fs,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use super::{
    load::{reader, under_load},
    outages::{closed_port, hang_up, state},
};
use crate::support::*;

/// With one worker, the origins take turns in their order.
fn config(origins: &[SocketAddr], rest: &str) -> String {
    let origins: Vec<_> = origins.iter().map(ToString::to_string).collect();
    format!("workers = 1\n[[route]]\nupstream = {origins:?}\n{rest}")
}

fn before(origins: &[SocketAddr], rest: &str) -> Proxy {
    Proxy::with_config(&config(origins, rest), &mut sniffgate())
}

fn write(proxy: &Proxy, method: &str) -> Wire {
    let mut wire = proxy.connect();
    wire.begin(&format!("{method} /a"), &["Content-Length: 5"]).send("hello");
    wire
}

#[test]
fn load_is_shared_and_each_origin_can_get_its_own_name() {
    let origins = [Origin::sending("a"), Origin::sending("b")];
    let proxy = before(&[origins[0].address, origins[1].address], "host_header = 'upstream'");
    assert_eq!([(); 4].map(|()| proxy.get("/").text()).concat(), "abab");
    for origin in &origins {
        assert_eq!(origin.last_request().get("host"), origin.address.to_string());
        proxy.expect_metric(&state(origin.address, 1));
    }
}

#[test]
fn any_request_goes_on_from_an_origin_that_cannot_be_reached_which_is_then_passed_over() {
    let ((_port, dead), live) = (closed_port(), Origin::sending("b"));
    let proxy = before(&[dead, live.address], "");
    assert_eq!(write(&proxy, "POST").response().text(), "b");
    assert_eq!(live.last_request().text(), "hello");
    assert_eq!([(); 4].map(|()| proxy.get("/").text()).concat(), "bbbb");
    proxy.expect_metric(r#"origin_errors_total{kind="connect"} 1"#);
    proxy.expect_metric(&state(dead, 0));

    proxy.reload(&config(&[live.address], ""));
    proxy.event("reloaded", 1);
    assert!(!proxy.metrics().contains(&format!("//{dead}\"")));
}

#[test]
fn a_request_that_an_origin_may_have_acted_on_goes_on_only_if_that_is_safe() {
    let unavailable = "HTTP/1.1 503 Starting\r\nContent-Length: 0\r\n\r\n";
    for (method, answer, status) in [
        ("PUT", Some(""), 200),
        ("POST", Some(""), 502),
        ("GET", Some("HTTP/1.1 200 OK\r\nContent-"), 200),
        ("GET", Some(unavailable), 200),
        ("PUT", Some(unavailable), 503),
        ("GET", Some("HTTP/1.1 500 Failed\r\nContent-Length: 0\r\n\r\n"), 500),
        ("GET", None, 200),
        ("PUT", None, 504),
    ] {
        let (first, second) = (Origin::manual(), Origin::sending("b"));
        let timeout = if answer.is_none() { "[timeouts]\norigin_head = '2s'" } else { "" };
        let proxy = before(&[first.address, second.address], timeout);
        let mut client = write(&proxy, method);
        let (mut wire, head) = first.accept();
        wire.complete(head).unwrap();
        if let Some(answer) = answer {
            wire.send(answer);
            drop(wire);
        }
        assert_eq!(client.response().status(), status, "{method} {answer:?}");
        let bodies: Vec<_> = second.requests().iter().map(Message::text).collect();
        assert_eq!(bodies.concat(), if status == 200 { "hello" } else { "" });
    }
}

#[test]
fn a_broken_download_goes_on_from_the_next_origin_only_with_the_rest_of_the_same_file() {
    // Long enough to be spliced.
    let file: Vec<u8> = (0..251).cycle().take(900_000).collect();
    let rest = "Content-Range: bytes 500000-899999/900000";
    for (start, first_tag, (status, tag, range), is_whole) in [
        (0, "\"1\"", (206, "\"1\"", rest), true),
        (499_990, "\"1\"", (206, "\"1\"", rest), true),
        (0, "1", (206, "1", rest), true),
        (0, "\"1\"", (206, "\"1\"", "Content-Range: bytes 500000-899999/*"), false),
        (0, "\"1\"", (206, "\"2\"", rest), false),
        (0, "W/\"1\"", (206, "W/\"1\"", rest), false),
        (0, "\"1\"", (206, "\"1\"", "Content-Range: bytes 0-399999/900000"), false),
        (0, "\"1\"", (206, "\"1\"", "Content-Range: bytes 500000-899999/900001"), false),
        (0, "\"1\"", (200, "\"1\"", rest), false),
    ] {
        let (first, end) = (Origin::manual(), file[500_000..].to_vec());
        let second =
            Origin::serving(move |_, wire| wire.reply(status, &[&format!("ETag: {tag}"), range], &end));
        let proxy = before(&[first.address, second.address], "probe = false");
        let mut client = proxy.connect();
        client.begin("GET /a", &[]);
        let reading = thread::spawn(move || client.message());

        let (mut wire, _) = first.accept();
        let (status, length) = (if start == 0 { 200 } else { 206 }, file.len() - start);
        wire.send(format!(
            "HTTP/1.1 {status} Fine\r\nETag: {first_tag}\r\nContent-Range: bytes {start}-899999/900000\r\n\
             Content-Length: {length}\r\n\r\n"
        ));
        wire.send(&file[start..500_000]);
        drop(wire);

        let body = reading.join().unwrap().ok().map(|response| response.body);
        assert!(body.as_deref() == is_whole.then_some(&file[start..]), "{start} {tag} {range}");
        assert!(!is_whole || second.last_request().get("range") == "bytes=500000-899999");
    }
}

/// An origin that sends at most `most` bytes of each answer, and then hangs up.
fn breaking_off(file: &[u8], tag: &'static str, most: usize) -> Origin {
    let file = file.to_vec();
    Origin::serving(move |request, wire| {
        let range = request.get("range");
        let start = range.split(['=', '-']).nth(1).map_or(0, |start| start.parse().unwrap());
        let (status, size) = (if range.is_empty() { 200 } else { 206 }, file.len());
        wire.send(format!(
            "HTTP/1.1 {status} Fine\r\nETag: \"{tag}\"\r\nContent-Range: bytes {start}-{}/{size}\r\n\
             Content-Length: {}\r\n\r\n",
            size - 1,
            size - start
        ));
        wire.send(&file[start..size.min(start + most)]);
        hang_up(wire);
    })
}

#[test]
fn a_download_that_moves_on_outlives_any_number_of_breaks_and_takes_nothing_from_another_version() {
    let (file, other): (Vec<u8>, _) = ((0..251).cycle().take(900_000).collect(), vec![0; 900_000]);
    let origins = [
        breaking_off(&file, "1", 50_000),
        breaking_off(&other, "2", 900_000),
        breaking_off(&file, "1", 50_000),
    ];
    let proxy = before(&origins.each_ref().map(|origin| origin.address), "");
    assert!(proxy.get("/a").body == file);
}

#[test]
fn a_download_that_does_not_move_on_is_given_up_once_each_origin_has_been_asked() {
    let origins = [(); 2].map(|()| breaking_off(&[0; 9000], "1", 0));
    let proxy = before(&origins.each_ref().map(|origin| origin.address), "");
    assert!(proxy.connect().begin("GET /a", &[]).message().is_err());
    let asked = |origin: &Origin| origin.requests().iter().filter(|request| request.target() == "/a").count();
    assert_eq!(origins.each_ref().map(asked), [2, 1]);
}

#[test]
fn an_origin_that_answers_only_probes_is_passed_over_once_a_client_gives_up_and_is_used_again_once_well() {
    let is_well = Arc::new(AtomicBool::new(false));
    let has_disk = Arc::clone(&is_well);
    let sick = Origin::serving(move |request, wire| match request.target() {
        "/" => wire.reply(200, &[], ""),
        _ if has_disk.load(Relaxed) => wire.reply(200, &[], "a"),
        _ => {}
    });
    let proxy = before(&[sick.address, Origin::sending("b").address], "[timeouts]\nconnect = '1s'");
    let mut impatient = proxy.connect();
    impatient.begin("GET /a", &[]);
    eventually("the request", || sick.requests().pop());
    thread::sleep(Duration::from_millis(500));
    drop(impatient);
    let line = state(sick.address, 0);
    // A client that is sent to it meanwhile would get no answer, so these do not wait for one.
    eventually("a copy of a read to fail", || {
        let mut client = proxy.connect();
        client.begin("GET /a", &[]);
        thread::sleep(Duration::from_millis(300));
        proxy.metrics().contains(&line).then_some(())
    });
    assert_eq!([(); 4].map(|()| proxy.get("/a").text()).concat(), "bbbb");

    is_well.store(true, Relaxed);
    eventually("its turn", || (proxy.get("/a").text() == "a").then_some(()));
    proxy.expect_metric(&state(sick.address, 1));
}

#[test]
fn with_all_down_each_is_still_tried_and_a_lone_origin_has_a_state_too() {
    let ((_one, one), (_other, other)) = (closed_port(), closed_port());
    let proxy = before(&[one, other], "");
    assert_eq!([(); 2].map(|()| proxy.get("/").status()), [502, 502]);
    proxy.expect_metric(r#"origin_errors_total{kind="connect"} 4"#);

    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    for (answer, is_up) in [("", 0), ("HTTP/1.1 204 Fine\r\n\r\n", 1)] {
        let _client = write(&proxy, "POST");
        let (mut wire, head) = origin.accept();
        wire.complete(head).unwrap();
        wire.send(answer);
        drop(wire);
        proxy.expect_metric(&state(origin.address, is_up));
    }
}

/// The origins are the program itself before a directory, so that there is a process to kill.
#[test]
fn killing_one_of_two_origins_under_load_fails_no_get_and_it_is_used_again_once_back() {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("a.txt"), "hello").unwrap();
    let start = |name: &str, address: &str| {
        let config =
            format!("workers = 1\n[[route]]\nroot = '{}'\nheaders.From = '{name}'", root.path().display());
        Proxy::with_config(&config, sniffgate().env("SNIFFGATE_LISTEN", address))
    };
    // At an address of its own, no other test can take its port while it is gone.
    let victim = start("victim", if cfg!(target_os = "linux") { "127.0.0.2:0" } else { "0" });
    let (survivor, address) = (start("survivor", "0"), victim.address);
    let settings = config(&[address, survivor.address], "").replace("workers = 1", "workers = 2");
    let proxy = Proxy::with_config(&settings, &mut sniffgate());

    let wait_for_the_victim =
        || eventually("its turn", || (proxy.get("/a.txt").get("from") == "victim").then_some(()));
    under_load([(); 8].map(|()| reader(&proxy, "/a.txt", b"hello")), || {
        wait_for_the_victim();
        drop(victim);
        proxy.expect_metric(&state(address, 0));
        proxy.reload(&settings);
        proxy.event("reloaded", 1);
        let back = start("victim", &address.to_string());
        wait_for_the_victim();
        proxy.expect_metric(&state(address, 1));
        back
    });
}
