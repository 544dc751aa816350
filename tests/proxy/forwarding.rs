//! What the origin sees of a request, and the client of a response.

use super::outages::closed_port;
use crate::support::*;

#[test]
fn the_default_is_to_guard() {
    let png = sample("red.png");
    let picture = Proxy::before(&Origin::sending(png.clone()), "").get("/");
    assert_eq!(
        (picture.get("content-type"), picture.get("content-length")),
        ("image/png".into(), png.len().to_string())
    );
    assert_eq!(picture.body, png);

    let page = Proxy::before(&Origin::sending(HTML), "").get("/");
    assert_eq!([page.get("sniffed-type"), page.get("content-disposition")], ["text/html", "attachment"]);
    assert!(page.is_sandboxed());
}

#[test]
fn what_a_signature_covers_arrives_byte_for_byte() {
    let origin = Origin::sending("ok");
    let proxy = Proxy::before(&origin, "");
    for target in ["/a%2Fb/%2f", "//a//", "/a/../b/./c", "/a+b?q=a+b%20c&&", "/?", "/caf%C3%A9/%FF;v=1"] {
        let mut client = proxy.connect();
        client
            .begin(&format!("PUT {target}"), &["Host: Bucket.Test:81", "x_amz_meta: 1", "Content-Length: 2"])
            .send("hi");
        assert_eq!(client.response().status(), 200);
        let request = origin.last_request();
        assert_eq!((request.target(), &*request.text()), (target, "hi"));
        assert_eq!(
            ["host", "x_amz_meta", "content-length"].map(|name| request.get(name)),
            ["Bucket.Test:81", "1", "2"]
        );
    }
}

#[test]
fn hop_by_hop_fields_go_no_further() {
    const FIELDS: &[&str] =
        &["Connection: x-a, Host", "Connection: X-B", "X-A: 1", "X-B: 1", "X-C: 1", "Keep-Alive: timeout=7"];
    let origin = Origin::serving(|_, wire| wire.reply(200, FIELDS, "ok"));
    let response = Proxy::before(&origin, "").connect().begin("GET /", FIELDS).response();
    for message in [&origin.last_request(), &response] {
        assert_eq!(
            ["connection", "x-a", "x-b", "keep-alive", "x-c"].map(|name| message.get(name)),
            ["", "", "", "", "1"]
        );
    }
    assert_eq!(origin.last_request().get("host"), "files.test");
}

#[test]
fn earlier_hops_are_believed_only_from_trusted_addresses() {
    let origin = Origin::sending("ok");
    let names = [
        "x-forwarded-for",
        "x-forwarded-proto",
        "x-forwarded-host",
        "forwarded",
        "x_forwarded_port",
        "x-real-ip",
    ];
    let claims = names.iter().zip(["192.0.2.1", "https", "a.test", "for=192.0.2.1", "1", "192.0.2.1"]);
    let claims: Vec<_> = claims.map(|(name, value)| format!("{name}: {value}")).collect();
    for (trusted, expected) in [
        ("192.0.2.0/24", ["127.0.0.1", "http", "files.test", "", "", ""]),
        (
            "127.0.0.1",
            ["192.0.2.1, 127.0.0.1", "https", "a.test", "for=192.0.2.1, for=127.0.0.1", "1", "192.0.2.1"],
        ),
    ] {
        let config = format!("trusted_proxies = ['{trusted}']\n[[route]]\nupstream = '{}'", origin.address);
        let proxy = Proxy::with_config(&config, &mut sniffgate());
        proxy.connect().begin("GET /", &claims.iter().map(String::as_str).collect::<Vec<_>>()).response();
        assert_eq!(names.map(|name| origin.last_request().get(name)), expected);
    }
}

#[test]
fn a_request_cannot_choose_its_origin() {
    let (origin, other) = (Origin::sending("ok"), Origin::manual());
    let (proxy, host) = (Proxy::before(&origin, ""), format!("Host: {}", other.address));
    assert_eq!(
        proxy.connect().begin(&format!("CONNECT {}", other.address), &[&host]).response().status(),
        501
    );
    assert_eq!(proxy.connect().begin("GET /", &[&host]).response().text(), "ok");
    for (rest, target) in [("/x?y", "/x?y"), ("", "/"), ("?y", "/?y")] {
        assert_eq!(proxy.get(&format!("http://{}{rest}", other.address)).text(), "ok");
        assert_eq!(
            (origin.last_request().target(), origin.last_request().get("host")),
            (target, other.address.to_string())
        );
    }
    assert!(!other.has_new_connection());
}

#[test]
fn a_request_with_doubtful_framing_or_host_is_refused() {
    let origin = Origin::sending("ok");
    let proxy = Proxy::before(&origin, "");
    for fields in [
        &["Content-Length: 0", "Content-Length: 5"][..],
        &["Content-Length: +5"],
        &["Transfer-Encoding: chunked, identity"],
        &["Transfer-Encoding: gzip, chunked"],
        &["Transfer-Encoding: chunked", "Transfer-Encoding: chunked"],
        &["Host: a", "Host: b"],
        &["Host:"],
        &["Host: user@a"],
        &["Host: a/b"],
        &["Host: a:b"],
        &["Host: [::1]:1:2"],
    ] {
        let mut client = proxy.connect();
        client.begin("POST /", fields).send("0\r\n\r\n");
        assert_eq!(client.response().status(), 400, "{fields:?}");
    }
    assert!(origin.requests().is_empty());
    assert_eq!(proxy.connect().begin("GET /", &["Host: [::1]:80"]).response().status(), 200);
}

#[test]
fn a_length_beside_chunked_is_dropped_and_nothing_after_it_is_read() {
    let origin = Origin::sending("ok");
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    client.begin("POST /", &["Content-Length: 60", "Transfer-Encoding: chunked"]);
    client.send("0\r\n\r\nGET /second HTTP/1.1\r\nHost: a\r\n\r\n");
    assert!(client.is_closed());
    assert_eq!((origin.requests().len(), &*origin.last_request().get("content-length")), (1, ""));
}

#[test]
fn trailers_pass_both_ways() {
    const BODY: &str = "2\r\nhi\r\n0\r\nX-Sum: 7\r\n\r\n";
    let origin = Origin::serving(|_, wire| {
        wire.send(format!("HTTP/1.1 200 OK\r\nTrailer: X-Sum\r\nTransfer-Encoding: chunked\r\n\r\n{BODY}"));
    });
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    client.begin("GET /", &["TE: trailers", "Trailer: X-Sum", "Transfer-Encoding: chunked"]).send(BODY);
    for message in [client.response(), origin.last_request()] {
        assert_eq!((message.text(), message.trailers), ("hi".into(), vec![("x-sum".into(), "7".into())]));
    }
}

#[test]
fn an_origin_that_fails_gives_an_annotated_502() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    for answer in [
        "",
        "HTTP/1.1 two hundred\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\n",
        "HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n",
    ] {
        let mut client = proxy.connect();
        client.begin("GET /", &[]);
        origin.accept().0.send(answer);
        let response = client.response();
        assert_eq!((response.status(), &*response.get("sniffed-type")), (502, "text/plain"), "{answer}");
    }
    let (_port, closed) = closed_port();
    let down = Proxy::with_config(&format!("[[route]]\nupstream = '{closed}'"), &mut sniffgate());
    assert_eq!(down.get("/").text(), "The origin could not be reached.\n");
    down.expect_metric(r#"origin_errors_total{kind="connect"} 1"#);
}

#[test]
fn a_range_from_the_middle_of_an_untyped_film_is_probed() {
    let film = sample("red.mp4");
    let origin = Origin::serving(move |request, wire| {
        let range = request.get("range").replace("bytes=", "");
        let [first, last] = [0, 1].map(|end| range.split('-').nth(end).unwrap().parse::<usize>().unwrap());
        wire.reply(
            206,
            &[&format!("Content-Range: bytes {range}/{}", film.len()), "ETag: \"1\""],
            &film[first..=last],
        );
    });
    for (settings, served) in [("", "video/mp4"), ("probe = false", "application/octet-stream")] {
        let response =
            Proxy::before(&origin, settings).connect().begin("GET /", &["Range: bytes=600-609"]).response();
        assert_eq!((&*response.get("content-type"), response.body.len()), (served, 10));
    }
    let ranges: Vec<_> = origin.requests().iter().map(|request| request.get("range")).collect();
    assert_eq!(ranges, ["bytes=600-609", "bytes=0-511", "bytes=600-609"]);
}
