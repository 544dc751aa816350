//! Connections that outlive a request, on both sides.

use std::{thread::sleep, time::Duration};

use crate::support::*;

/// A client whose first request has left a connection in the pool, and the origin's end of that connection.
fn warmed(origin: &Origin, proxy: &Proxy) -> (Wire, Wire) {
    let mut client = proxy.connect();
    client.begin("GET /", &[]);
    let (mut server, _) = origin.accept();
    server.reply(200, &[], "first");
    assert_eq!(client.response().text(), "first");
    (client, server)
}

#[test]
fn one_origin_connection_carries_every_kind_of_response() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let (mut client, mut server) = warmed(&origin, &proxy);
    for (answer, status) in [
        ("HTTP/1.1 204 No Content\r\n\r\n", 204),
        ("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok", 200),
        ("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", 200),
        ("HTTP/1.1 304 Not Modified\r\n\r\n", 304),
        ("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", 404),
    ] {
        client.begin("POST /", &["Content-Length: 2"]).send("hi");
        assert_eq!(server.message().unwrap().text(), "hi");
        server.send(answer);
        assert_eq!(client.response().status(), status);
    }
    assert!(!origin.has_new_connection());
}

#[test]
fn an_idempotent_request_is_sent_once_more_when_a_pooled_connection_was_stale() {
    for (method, body, second_try_works) in
        [("GET", "", true), ("PUT", "a small body", true), ("DELETE", "", false)]
    {
        let origin = Origin::manual();
        let proxy = Proxy::before(&origin, "");
        let (mut client, mut server) = warmed(&origin, &proxy);
        client.begin(&format!("{method} /again"), &[&format!("Content-Length: {}", body.len())]).send(body);
        server.message().unwrap();
        drop(server);

        let (mut server, head) = origin.accept();
        let request = server.complete(head).unwrap();
        assert_eq!((request.line.clone(), &*request.text()), (format!("{method} /again HTTP/1.1"), body));
        if second_try_works {
            server.reply(200, &[], "second");
        }
        drop(server);
        assert_eq!(client.response().status(), if second_try_works { 200 } else { 502 });
        assert!(!origin.has_new_connection());
    }
}

#[test]
fn no_other_request_is_ever_sent_twice() {
    for (method, size) in [("POST", 0), ("PATCH", 3), ("PUT", 70_000)] {
        let origin = Origin::manual();
        let proxy = Proxy::before(&origin, "");
        let (mut client, mut server) = warmed(&origin, &proxy);
        client.begin(&format!("{method} /"), &[&format!("Content-Length: {size}")]).send(vec![0; size]);
        server.message().unwrap();
        drop(server);
        assert_eq!(client.response().status(), 502, "{method}");
        assert!(!origin.has_new_connection());
    }
}

#[test]
fn bytes_after_a_response_are_never_taken_for_the_next() {
    let origin = Origin::serving(|request, wire| {
        let one = |text: &str| format!("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{text}");
        wire.send(one(request.target()) + &one("!!"));
    });
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    assert_eq!([client.get("/a").text(), client.get("/b").text()], ["/a", "/b"]);
}

#[test]
fn a_parked_connection_loses_no_byte() {
    let origin = Origin::serving(|request, wire| wire.reply(200, &[], request.target()));
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    for (piece, answers) in [
        ("GET /a HTTP/1.1\r\nHost: a\r\n\r\n", &["/a"][..]),
        ("GET /b HTTP/1.1\r\nHost: a\r\n\r\nGET /c HT", &["/b"]),
        ("TP/1.1\r\nHo", &[]),
        ("st: a\r\n\r\nPUT /d HTTP/1.1\r\nHost: a\r\nContent-Length: 28\r\n\r\n", &["/c"]),
        ("GET /x HTTP/1.1\r\nHost: a\r\n\r\nGET /e HTTP/1.1\r\nHost: a\r\n\r\n", &["/d", "/e"]),
    ] {
        client.send(piece);
        answers.iter().for_each(|answer| assert_eq!(client.response().text(), *answer));
        sleep(Duration::from_millis(150));
    }

    // hyper keeps the limit that it started with. So the new one shows that such pauses do park the connection.
    proxy.reload(&format!("[[route]]\nupstream = '{}'\n[limits]\nhead_size = '1KiB'", origin.address));
    let large = format!("X-Large: {}", "a".repeat(2000));
    eventually("the connection to be parked", || {
        sleep(Duration::from_millis(150));
        (client.begin("GET /", &[&large]).response().status() == 431).then_some(())
    });
}

#[test]
fn the_rest_of_a_refused_upload_is_never_taken_for_a_request() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    client.begin("PUT /", &["Content-Length: 1000"]).send("a");
    let (mut server, _) = origin.accept();
    server.reply(413, &[], "too large");
    assert_eq!(client.response().status(), 413);
    sleep(Duration::from_millis(150));
    client.begin("GET /inside", &[]);
    assert!(client.head().is_err() && !origin.has_new_connection());
}
