//! Bodies and upgraded connections are forwarded as they come, and the other side notices a cut.

use crate::support::*;

const CHUNKED: &str = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n";

#[test]
fn events_are_not_held_back() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "wait = '1h'");
    let mut client = proxy.connect();
    client.begin("GET /", &[]);
    let (mut server, _) = origin.accept();
    server.send(format!("{CHUNKED}Content-Type: text/event-stream\r\n\r\n"));
    assert_eq!(client.head().unwrap().status(), 200);
    for event in ["1\r\na\r\n", "1\r\nb\r\n"] {
        server.send(event);
        assert_eq!(client.exactly(event.len()).unwrap(), event.as_bytes());
    }
}

#[test]
fn a_body_that_breaks_off_is_never_passed_on_as_whole() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    for version in ["1.1", "1.0"] {
        for sent in [5, 5000] {
            let text = "a".repeat(sent);
            for answer in [
                format!("{CHUNKED}\r\n{sent:x}\r\n{text}\r\n"),
                format!("HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\n{text}"),
            ] {
                let mut client = proxy.connect();
                client.send(format!("GET / HTTP/{version}\r\nHost: a\r\n\r\n"));
                origin.accept().0.send(&answer);
                assert!(client.message().is_err(), "HTTP/{version}, {}", &answer[..40]);
            }
        }
    }
}

#[test]
fn an_upload_that_breaks_off_is_never_passed_on_as_whole() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    client.begin("PUT /", &["Transfer-Encoding: chunked"]).send("2\r\nhi\r\n");
    let (mut server, head) = origin.accept();
    drop(client);
    assert!(server.complete(head).is_err());
}

#[test]
fn a_client_that_goes_away_frees_its_origin_connection() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "wait = '1h'");
    for answer in [String::new(), format!("{CHUNKED}\r\n1\r\na\r\n"), format!("{CHUNKED}\r\n6\r\n<html>\r\n")]
    {
        let mut client = proxy.connect();
        client.begin("GET /", &[]);
        let (mut server, _) = origin.accept();
        server.send(answer);
        drop(client);
        assert!(server.is_closed());
    }
}

#[test]
fn the_origin_decides_whether_an_upload_may_start() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let fields = ["Expect: 100-continue", "Content-Length: 2"];

    // An origin that says nothing at all does not hold the upload up for ever.
    for interim in ["HTTP/1.1 100 Continue\r\n\r\n", ""] {
        let mut client = proxy.connect();
        client.begin("PUT /", &fields);
        let (mut server, head) = origin.accept();
        assert_eq!(head.get("expect"), "100-continue");
        server.send(interim);
        assert_eq!(client.response().status(), 100);
        client.send("hi");
        assert_eq!(server.complete(head).unwrap().text(), "hi");
        server.reply(201, &["Connection: close"], "");
        assert_eq!(client.response().status(), 201);
    }

    // On a machine so busy that the origin takes over a second, the 100 rightly goes out. Then we try again.
    eventually("a refusal with no 100 before it", || {
        let mut client = proxy.connect();
        client.begin("PUT /", &fields);
        let (mut server, _) = origin.accept();
        std::thread::sleep(std::time::Duration::from_millis(200));
        server.reply(403, &[], "no");
        (client.response().status() == 403).then_some(())
    });
}

#[test]
fn an_upload_that_is_accepted_early_still_arrives_whole() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    client.begin("POST /", &["Content-Length: 4"]).send("ab");
    let (mut server, head) = origin.accept();
    server.reply(202, &[], "accepted");
    assert_eq!(client.response().status(), 202);
    client.send("cd");
    assert_eq!(server.complete(head).unwrap().text(), "abcd");
}

#[test]
fn an_upgraded_connection_passes_untouched() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    client.begin("GET /", &["Connection: keep-alive, Upgrade", "Upgrade: websocket"]);
    let (mut server, head) = origin.accept();
    assert_eq!([head.get("connection"), head.get("upgrade")], ["upgrade", "websocket"]);
    server
        .send("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n<html>");

    let switched = client.response();
    assert_eq!(
        (switched.status(), &*switched.get("upgrade"), &*switched.get("sniff-status")),
        (101, "websocket", "")
    );
    assert_eq!(client.exactly(6).unwrap(), b"<html>");
    client.send("ping");
    assert_eq!(server.exactly(4).unwrap(), b"ping");
    drop(server);
    assert!(client.is_closed());
}

#[test]
fn an_upgrade_that_would_carry_http_past_the_guard_is_not_offered() {
    let origin = Origin::sending("ok");
    let proxy = Proxy::before(&origin, "");
    for protocols in ["h2c", "websocket, HTTP/2.0", "TLS/1.3"] {
        let response = proxy
            .connect()
            .begin("GET /", &["Connection: Upgrade", &format!("Upgrade: {protocols}")])
            .response();
        assert_eq!((response.status(), &*origin.last_request().get("upgrade")), (200, ""));
    }
}
