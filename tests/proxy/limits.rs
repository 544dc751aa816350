//! Each limit, set low. The other limits are longer than a test's patience, so only that one can end the wait.

use crate::support::*;

const ENDLESS: &str = "HTTP/1.1 200 OK\r\nContent-Length: 9000000000\r\n";

#[test]
fn a_head_that_is_too_large_is_refused_from_either_side() {
    let big = format!("X-Big: {}", "a".repeat(3000));
    let field = big.clone();
    let origin = Origin::serving(move |_, wire| wire.reply(200, &[&field], "ok"));
    assert_eq!(Proxy::before(&origin, "").connect().begin("GET /", &[&big]).response().status(), 200);

    let proxy = Proxy::before(&origin, "[limits]\nhead_size = '2KiB'");
    assert_eq!(proxy.connect().begin("GET /", &[&big]).response().status(), 431);
    assert_eq!(proxy.get("/").status(), 502);
    proxy.expect_metric(r#"refusals_total{reason="head-too-large"} 1"#);
}

#[test]
fn a_connection_over_the_limit_gets_503_until_there_is_room() {
    let proxy = Proxy::before(&Origin::sending("ok"), "[limits]\nconnections = 2");
    let mut held = vec![proxy.connect(), proxy.connect()];
    held.iter_mut().for_each(|client| assert_eq!(client.get("/").status(), 200));
    let refused = proxy.get("/");
    assert_eq!((refused.status(), &*refused.text()), (503, "Too many connections are open. Try again.\n"));
    held.pop();
    proxy.expect_metric("open_connections 1");
    assert_eq!(proxy.get("/").status(), 200);
}

#[test]
fn a_slow_head_gets_408_however_it_trickles() {
    let proxy = Proxy::before(&Origin::sending("ok"), "[timeouts]\nclient_head = '1s'");
    assert!(proxy.connect().is_closed());

    let (mut writer, mut reader) = Wire::pair(Wire::socket(proxy.address));
    assert_eq!(writer.get("/").status(), 200);
    writer.send("GET / HTTP/1.1\r\nX-Slow: ");
    std::thread::spawn(move || {
        while writer.send("a") {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
    });
    assert_eq!(reader.response().status(), 408);
}

#[test]
fn idle_connections_are_closed_on_both_sides() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "[timeouts]\nidle = '200ms'\nclient_head = '1h'");
    let mut client = proxy.connect();
    client.begin("GET /", &[]);
    let (mut server, _) = origin.accept();
    server.reply(200, &[], "ok");
    assert_eq!(client.response().status(), 200);
    assert!(client.is_closed() && server.is_closed());
}

#[test]
fn an_origin_that_is_slow_to_connect_or_to_answer_gives_504() {
    let (origin, authority) = (Origin::manual(), Authority::new());
    let proxy = Proxy::before(&origin, "[timeouts]\norigin_head = '200ms'");
    let response = proxy.get("/");
    assert_eq!((response.status(), &*response.get("sniffed-type")), (504, "text/plain"));
    proxy.expect_metric(r#"origin_errors_total{kind="head-timeout"} 1"#);

    // It takes the connection, and never shakes hands.
    let route =
        format!("[[route]]\nupstream = 'https://{}'\nupstream_ca = {:?}", origin.address, authority.file());
    let proxy = Proxy::with_config(&format!("{route}\n[timeouts]\nconnect = '200ms'"), &mut sniffgate());
    assert_eq!(proxy.get("/").status(), 504);
    proxy.expect_metric(r#"origin_errors_total{kind="connect-timeout"} 1"#);
}

#[test]
fn the_time_for_the_origins_head_starts_when_the_upload_ends() {
    let proxy = Proxy::before(&Origin::sending("ok"), "[timeouts]\norigin_head = '2s'");
    let mut client = proxy.connect();
    client.begin("PUT /", &["Content-Length: 2"]).send("a");
    std::thread::sleep(std::time::Duration::from_millis(2200));
    client.send("b");
    assert_eq!(client.response().status(), 200);
}

#[test]
fn a_body_that_stalls_anywhere_is_given_up() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "[timeouts]\nbody = '1s'");

    let mut sends_no_more = proxy.connect();
    sends_no_more.begin("PUT /", &["Content-Length: 2"]).send("a");
    let (mut server, _) = origin.accept();
    assert!(sends_no_more.response().status() == 408 && server.is_closed());

    let mut gets_no_more = proxy.connect();
    gets_no_more.begin("GET /", &[]);
    let (mut server, _) = origin.accept();
    server.send(format!("{ENDLESS}\r\n<html>"));
    assert!(gets_no_more.is_closed() && server.is_closed());
    proxy.expect_metric(r#"origin_errors_total{kind="body-timeout"} 1"#);

    // The origin cannot get a gigabyte out, so back-pressure reaches it too.
    let mut reads_no_more = proxy.connect();
    reads_no_more.begin("GET /", &[]);
    let (mut server, _) = origin.accept();
    server.send(format!("{ENDLESS}\r\n"));
    assert!(!(0..1000).all(|_| server.send(vec![0; 1 << 20])));

    let mut is_read_no_more = proxy.connect();
    is_read_no_more.begin("PUT /", &["Content-Length: 9000000000"]);
    let _server = origin.accept();
    assert!(
        !(0..1000).all(|_| is_read_no_more.send(vec![0; 1 << 20]))
            || is_read_no_more.response().status() == 504
    );
    proxy.expect_metric(r#"origin_errors_total{kind="upload-timeout"} 1"#);
}

#[test]
fn event_streams_and_upgraded_connections_have_a_limit_of_their_own() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "[timeouts]\nstream = '200ms'");
    let upgrade = "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n";
    let events = format!("{ENDLESS}Content-Type: Text/Event-Stream; charset=utf-8\r\n\r\n");
    for (answer, status) in [(&*events, 200), (upgrade, 101)] {
        let mut client = proxy.connect();
        client.begin("GET /", &["Connection: upgrade", "Upgrade: websocket"]);
        let (mut server, _) = origin.accept();
        server.send(answer);
        assert_eq!(client.head().unwrap().status(), status);
        assert!(client.is_closed() && server.is_closed());
    }
}

#[test]
fn a_wait_for_bytes_or_for_decoder_memory_ends_in_a_guarded_response() {
    for (settings, coding, skipped) in
        [("wait = '50ms'", "", "timeout"), ("wait = '1h'\n[limits]\ndecoder_memory = 0", "gzip", "encoding")]
    {
        let origin = Origin::manual();
        let proxy = Proxy::before(&origin, settings);
        let mut client = proxy.connect();
        client.begin("GET /", &[]);
        let (mut server, _) = origin.accept();
        server
            .send([format!("{ENDLESS}Content-Encoding: {coding}\r\n\r\n").as_bytes(), b"\x1F\x8B"].concat());
        let head = client.head().unwrap();
        assert!(
            head.is_sandboxed() && head.get("sniff-status").contains(&format!("skipped={skipped}")),
            "{head:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn service_resumes_after_descriptors_have_run_out() {
    use rustix::process::{Resource, Rlimit, prlimit};

    let proxy = Proxy::before(&Origin::sending("ok"), "");
    let open = proxy.program.descriptors().count() as u64;
    let limit = Some(open + 10);
    prlimit(Some(proxy.program.pid()), Resource::Nofile, Rlimit { current: limit, maximum: limit }).unwrap();
    let crowd: Vec<_> = (0..40).map(|_| proxy.connect()).collect();
    proxy.event("cannot accept connections for now", 1);
    drop(crowd);
    eventually("service to resume", || (proxy.get("/").status() == 200).then_some(()));
}

#[cfg(target_os = "linux")]
#[test]
fn idle_clients_give_way_when_descriptors_run_short() {
    use rustix::process::{Resource, Rlimit, prlimit};

    let proxy = Proxy::before(&Origin::sending("ok"), "[timeouts]\nidle = '1h'");
    let mut crowd: Vec<_> = (0..40).map(|_| proxy.connect()).collect();
    crowd.iter_mut().for_each(|client| assert_eq!(client.get("/").status(), 200));
    let limit = Some(proxy.program.descriptors().count() as u64 - 5);
    prlimit(Some(proxy.program.pid()), Resource::Nofile, Rlimit { current: limit, maximum: limit }).unwrap();
    eventually("a new client to be served", || (proxy.get("/").status() == 200).then_some(()));
}

#[test]
fn a_crowd_of_silent_connections_does_not_keep_a_health_check_out() {
    let proxy = Proxy::before(&Origin::manual(), "");
    let mut crowd: Vec<_> = (0..256).map(|_| Wire::connect(proxy.admin)).collect();
    assert_eq!(Wire::connect(proxy.admin).get("/healthz").status(), 200);
    // It got in because the oldest gave way, and not because the crowd timed out.
    assert!(crowd[0].is_closed());
    assert_eq!(crowd[255].get("/healthz").status(), 200);
}
