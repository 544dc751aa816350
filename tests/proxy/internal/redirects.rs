//! An application names a file in `X-Accel-Redirect` or `X-Sendfile`, and the client gets it.

use std::fs;

use super::{SECRET, application, before, directory, root};
use crate::support::*;

const REFUSAL: &str = "The origin named a file that cannot be served.\n";

/// Has the application redirect to `target`.
fn fetch(proxy: &Proxy, method: &str, target: &str, fields: &[&str]) -> Message {
    let redirect = format!("Say-X-Accel-Redirect: {target}");
    let mut wire = proxy.connect();
    wire.begin(&format!("{method} /download?token=t"), &[&[&*redirect], fields].concat());
    let response = if method == "HEAD" { wire.head().unwrap() } else { wire.response() };
    assert_eq!(response.get("x-accel-redirect") + &response.get("x-sendfile"), "");
    response
}

#[test]
fn a_name_is_found_however_a_framework_spells_it() {
    let names = ["a b+é;.txt", "100%.txt", "%41.txt", "why?.txt", "#1.txt"];
    let files = directory(&names.map(|name| (name, name.as_bytes())));
    let proxy = before(&application(), "observe", &root(&files));
    for (target, name) in [
        // Django, Rack, Symfony, and code that encodes nothing.
        ("/protected/a%20b%2B%C3%A9%3B.txt", "a b+é;.txt"),
        ("/protected/a%20b+%C3%A9;.txt", "a b+é;.txt"),
        ("%2Fprotected%2Fa%20b%2B%C3%A9%3B.txt", "a b+é;.txt"),
        ("/protected/a b+é;.txt", "a b+é;.txt"),
        ("/protected/100%25.txt", "100%.txt"),
        ("/protected/100%.txt", "100%.txt"),
        ("/protected/%2541.txt", "%41.txt"),
        ("/protected/why%3F.txt?a query=é", "why?.txt"),
        ("/protected//#1.txt", "#1.txt"),
    ] {
        let response = fetch(&proxy, "GET", target, &[]);
        assert_eq!((response.status(), &*response.text()), (200, name), "{target}");
    }
}

#[test]
fn x_sendfile_names_a_file_by_any_name_of_its_directory_and_reaches_no_client() {
    let files = directory(&[("%41 é?.txt", b"odd")]);
    std::os::unix::fs::symlink("private", files.path().join("current")).unwrap();
    let (application, top) = (application(), files.path().display());
    let proxy = before(&application, "observe", &format!("root = '{top}/private/../current'"));
    for (file, text) in [
        ("current/a.txt", SECRET),
        ("app/../private//./a.txt", SECRET),
        ("private/%41 é?.txt", "odd"),
        ("outside.txt", REFUSAL),
        ("private/../outside.txt", REFUSAL),
        ("privatea.txt", REFUSAL),
    ] {
        let response = proxy.connect().begin("GET /", &[&format!("Say-X-Sendfile: {top}/{file}")]).response();
        assert_eq!((&*response.text(), &*response.get("x-sendfile")), (text, ""), "{file}");
    }
    assert!(proxy.event("refused an X-Accel-Redirect", 1)["cause"].as_str().unwrap().contains("X-Sendfile"));
    assert_eq!(fetch(&proxy, "GET", "/protected/a.txt", &["Say-X-Sendfile: /other"]).text(), SECRET);
    let mapping = format!("{top}/private/=/protected/,{top}/current/=/protected/");
    assert_eq!(application.last_request().get("x-accel-mapping"), mapping);
}

#[test]
fn any_method_and_status_lead_to_the_file_in_any_mode() {
    let files = directory(&[]);
    for mode in ["observe", "rewrite", "guard"] {
        let proxy = before(&application(), mode, &root(&files));
        for (method, status) in [("GET", 200), ("POST", 201), ("GET", 302), ("GET", 304), ("DELETE", 404)] {
            let fields = [&*format!("Status: {status}"), "Say-Content-Type: text/plain", "Say-Location: /"];
            let response = fetch(&proxy, method, "/protected/a.txt", &fields);
            assert_eq!((response.status(), &*response.text()), (200, SECRET), "{mode} {method} {status}");
            assert_eq!(response.get("content-disposition") + &response.get("location"), "", "{mode}");
        }
        let head = fetch(&proxy, "HEAD", "/protected/a.txt", &[]);
        assert_eq!((head.status(), head.get("content-length")), (200, SECRET.len().to_string()));
    }
}

#[test]
fn the_applications_fields_carry_over_and_the_guard_has_the_last_word() {
    let files = directory(&[("page", HTML), ("picture", &sample("red.png"))]);
    let proxy = before(&application(), "observe", &root(&files));
    let said = [
        "Say-Content-Type: text/html",
        "Say-Content-Disposition: inline; filename=\"cv.html\"",
        "Say-Cache-Control: max-age=5",
        "Say-Expires: 0",
        "Say-Set-Cookie: a=1",
        "Say-Set-Cookie: b=2",
        "Say-Vary: Cookie",
        "Say-Content-Encoding: gzip",
        "Say-ETag: \"of the empty body\"",
        "Say-X-Internal: 1",
    ];
    let page = fetch(&proxy, "GET", "/protected/page", &said);
    assert!(page.is_sandboxed() && page.body == HTML);
    assert_eq!(
        ["content-disposition", "cache-control", "expires", "set-cookie"].map(|name| page.get(name)),
        ["attachment; filename=\"cv.html\"", "max-age=5", "0", "a=1 | b=2"]
    );
    assert!(page.get("vary").starts_with("Cookie") && !page.get("etag").contains("empty"));
    assert_eq!(page.get("content-encoding") + &page.get("x-internal"), "");

    // A HEAD and a range take a probe, which goes to the internal route alone.
    for label in ["Say-Content-Type: application/octet-stream", "Say-Content-Type: "] {
        for (method, range) in [("GET", "X: y"), ("HEAD", "X: y"), ("GET", "Range: bytes=20-29")] {
            let picture = fetch(&proxy, method, "/protected/picture", &[label, range]);
            assert_eq!(picture.get("content-type"), "image/png", "{label} {method} {range}");
        }
    }
    assert_eq!(fetch(&proxy, "GET", "/protected/page", &["Sec-Fetch-Dest: xslt"]).status(), 403);
}

#[test]
fn every_kind_of_answer_is_private_and_no_error_takes_the_files_name() {
    let files = directory(&[]);
    let proxy = before(&application(), "observe", &root(&files));
    let known = format!("If-None-Match: {}", fetch(&proxy, "GET", "/protected/a.txt", &[]).get("etag"));
    for (name, field, status, caching) in [
        ("a.txt", "X: y", 200, "private"),
        ("a.txt", "Say-Expires: Fri, 01 Jan 2100 00:00:00 GMT", 200, "private"),
        ("a.txt", "Say-Cache-Control: public", 200, "private"),
        ("a.txt", "Say-Cache-Control: public, max-age=60", 200, "public, max-age=60"),
        ("a.txt", "Range: bytes=0-8", 206, "private"),
        ("a.txt", &known, 304, "private"),
        ("a.txt", "If-Match: \"other\"", 412, "private, no-store"),
        ("a.txt", "Range: bytes=99-", 416, "private, no-store"),
        ("missing.txt", "Say-Cache-Control: public, max-age=60", 404, "private, no-store"),
    ] {
        let said = [field, "Say-Set-Cookie: a=1", "Say-Content-Disposition: attachment; filename=\"b.txt\""];
        let response = fetch(&proxy, "GET", &format!("/protected/{name}"), &said);
        assert_eq!(
            (response.status(), &*response.get("cache-control"), &*response.get("set-cookie")),
            (status, caching, "a=1")
        );
        // The guard leaves it off a 304, so that a cache keeps the one that was judged.
        assert_eq!(response.get("content-disposition").contains("b.txt"), status < 300, "{status}");
    }
    let event = proxy.event("X-Accel-Redirect names no file that may be served", 1);
    assert_eq!(event["file"], "/protected/missing.txt");
}

#[test]
fn neither_the_store_nor_the_routes_headers_loosen_the_caching() {
    let public =
        ["Cache-Control: public, max-age=99", "CDN-Cache-Control: max-age=99", "X-Accel-Expires: 99"];
    let store = Origin::serving(move |_, wire| wire.reply(200, &public, SECRET));
    for (configured, said, sent) in [
        ("public, max-age=9", "", "private"),
        ("private, max-age=9", "", "private, max-age=9"),
        ("public, max-age=9", "no-cache", "no-cache"),
        ("private, max-age=9", "private, no-cache", "private, no-cache"),
        ("no-store", "public, max-age=9", "no-store"),
    ] {
        let headers =
            format!("Cache-Control = '{configured}', Surrogate-Control = 'max-age=9', Vary = 'Origin'");
        let settings = format!("upstream = '{}'\nheaders = {{ {headers} }}", store.address);
        let for_a_cdn = if said.is_empty() { "Say-X-Accel-Expires: 9" } else { "X: y" };
        let fields = [&*format!("Say-Cache-Control: {said}"), "Say-Vary: Cookie", for_a_cdn];
        let response = fetch(&before(&application(), "observe", &settings), "GET", "/protected/a", &fields);
        assert_eq!(response.get("cache-control"), sent);
        assert_eq!(
            ["cdn-cache-control", "x-accel-expires", "surrogate-control"].map(|name| response.get(name)),
            [""; 3]
        );
        assert!(response.get("vary").starts_with("Origin, Cookie"), "{response:?}");
    }
}

#[test]
fn the_files_origin_gets_the_range_and_the_targets_query_but_no_credentials() {
    let (application, store) = (application(), Origin::sending(SECRET));
    let proxy =
        before(&application, "observe", &format!("upstream = '{}'\nupstream_path = '/b'", store.address));
    let fields =
        ["Cookie: a", "Authorization: b", "X-Api-Key: c", "Referer: /?d", "Range: bytes=0-", "If-Match: *"];
    assert_eq!(fetch(&proxy, "POST", "/protected/a+b?X-Amz-Signature=a%2Fb", &fields).text(), SECRET);
    let seen = store.last_request();
    assert_eq!(
        [&seen.line, &seen.get("host")],
        ["GET /b/a%2Bb?X-Amz-Signature=a%2Fb HTTP/1.1", &store.address.to_string()]
    );
    let mut names: Vec<_> = seen.fields.iter().map(|(name, _)| &**name).collect();
    names.sort_unstable();
    assert_eq!(names, ["host", "if-match", "range", "x-forwarded-for", "x-forwarded-proto"]);
    assert_eq!((application.requests().len(), &*application.last_request().get("cookie")), (1, "a"));
}

#[test]
fn the_proxy_tells_rack_and_symfony_the_mapping_and_no_client_can() {
    let (application, files) = (application(), directory(&[]));
    let proxy = before(&application, "observe", &root(&files));
    let forged =
        ["X-Accel-Mapping: /=/x", "X_Accel_Mapping: /=/x", "X-Sendfile-Type: x", "X-Accel-Redirect: /x"];
    proxy
        .connect()
        .begin("GET /", &[&forged[..], &["X_Sendfile: /x", "X-Requested-With: a"]].concat())
        .response();
    assert_eq!(application.last_request().get("x-requested-with"), "a");
    let mut seen = application.last_request().fields;
    seen.retain(|(name, _)| name.contains("accel") || name.contains("sendfile"));
    let mapping = format!("{}/private/=/protected/", files.path().display());
    let seen: Vec<_> = seen.iter().map(|(name, value)| (&**name, &**value)).collect();
    assert_eq!(seen, [("x-accel-mapping", &*mapping), ("x-sendfile-type", "x-accel-redirect")]);
}

#[test]
fn a_bad_redirect_gives_502_and_a_line_in_the_log() {
    let (files, again) = (directory(&[]), ["X-Accel-Redirect: /protected/a.txt"]);
    let store = Origin::serving(move |_, wire| wire.reply(200, &again, SECRET));
    let others = format!(
        "[[route]]\npath = '/again'\nupstream = '{}'\ninternal = true\n\
         [[route]]\npath = '/protected/public'\nupstream = '127.0.0.1:1'",
        store.address
    );
    let proxy = before(&application(), "observe", &format!("{}\n{others}", root(&files)));
    let cases = [
        ("", "X: y", "no internal route"),
        ("/download?signature=hidden", "X: y", "no internal route"),
        ("/protectedx/a.txt", "X: y", "no internal route"),
        ("/protected/public/a.txt", "X: y", "no internal route"),
        ("protected/a.txt", "X: y", "no internal route"),
        ("http://files.test/protected/a.txt", "X: y", "no internal route"),
        ("@files", "X: y", "no internal route"),
        ("/protected/../outside.txt", "X: y", "out of its folder"),
        ("/protected/%2e%2e%2Foutside.txt", "X: y", "out of its folder"),
        ("/again/..\\x", "X: y", "out of its folder"),
        ("/protected/a.txt%00", "X: y", "NUL"),
        ("/again/a.txt", "X: y", "another redirect"),
        ("/protected/a.txt", "Say-X-Accel-Redirect: /protected/b.txt", "several"),
        ("/protected/a.txt", "Say-X-Amz-Request-Id: 1", "object store"),
        ("/protected/a.txt", "Say-Server: SeaweedFS 3", "object store"),
    ];
    for (count, (target, field, cause)) in (1..).zip(cases) {
        let response = fetch(&proxy, "GET", target, &[field]);
        assert_eq!((response.status(), &*response.get("cache-control")), (502, "no-store"), "{target}");
        assert_eq!(response.text(), REFUSAL);
        let event = proxy.event("refused an X-Accel-Redirect", count);
        assert!(event["cause"].as_str().unwrap().contains(cause), "{target}: {event}");
    }
    assert_eq!(store.requests().len(), 1);
    assert!(!proxy.program.stderr().contains("hidden"));
    proxy.expect_metric(&format!("refusals_total{{reason=\"bad-redirect\"}} {}", cases.len()));
}

#[test]
fn a_route_is_named_by_its_host_its_pattern_or_an_at_sign() {
    let files = directory(&[("download", b"by name")]);
    let routes = format!(
        "host = '*.test'\n\
         [[route]]\npath = '/u/:id'\nname = '@files'\n{0}\ninternal = true\n\
         [[route]]\npath = '/mine'\nhost = 'other.test'\n{0}\ninternal = true",
        root(&files)
    );
    let proxy = Proxy::before(&application(), &routes);
    assert_eq!(fetch(&proxy, "GET", "/u/7/a.txt", &[]).text(), SECRET);
    assert_eq!(fetch(&proxy, "GET", "@files", &[]).text(), "by name");
    assert_eq!(fetch(&proxy, "GET", "/mine/a.txt", &["Host: OTHER.test:80"]).text(), SECRET);
    assert_eq!(fetch(&proxy, "GET", "/mine/a.txt", &[]).status(), 502);
}

#[test]
fn a_name_leads_to_its_own_route_whatever_host_and_path_the_client_chooses() {
    let (ours, theirs) = (directory(&[]), directory(&[("a.txt", b"theirs")]));
    let routes = format!(
        "name = '@files'\n{}\n\
         [[route]]\npath = '/protected/staff'\ninternal = true\n{theirs}\n\
         [[route]]\npath = '/protected'\nhost = 'unnamed.test'\ninternal = true\n{theirs}\n\
         [[route]]\npath = '/named'\nhost = 'named.test'\nname = '@theirs'\ninternal = true\n{theirs}\n\
         [[route]]\npath = '/second'\nhost = 'second.test'\nname = '@theirs'\ninternal = true\n{theirs}",
        root(&ours),
        theirs = root(&theirs),
    );
    let proxy = before(&application(), "observe", &routes);
    for (name, host, path, text) in [
        ("@files", "files.test", "/a.txt", SECRET),
        ("@files", "files.test", "/staff/a.txt", REFUSAL),
        ("@files", "unnamed.test", "/a.txt", REFUSAL),
        ("@theirs", "named.test", "/a.txt", "theirs"),
        ("@theirs", "second.test", "/a.txt", "theirs"),
    ] {
        let fields = [&*format!("Host: {host}"), &format!("Say-X-Accel-Redirect: {name}")];
        let response = proxy.connect().begin(&format!("GET {path}"), &fields).response();
        assert_eq!(response.text(), text, "{name} {host}{path}");
    }
}

#[test]
fn the_body_beside_the_field_is_never_waited_for_and_never_taken_for_a_response() {
    let (application, files) = (Origin::manual(), directory(&[]));
    let proxy =
        before(&application, "observe", &format!("{}\n[limits]\norigin_connections = 1", root(&files)));
    let (head, mut client) = ("HTTP/1.1 200 OK\r\nX-Accel-Redirect: /protected/a.txt\r\n", proxy.connect());
    client.begin("GET /", &[]);
    let (mut wire, _) = application.accept();
    wire.send(format!("{head}Content-Length: 2\r\n\r\nhi"));
    assert_eq!(client.response().text(), SECRET);

    // The same connection serves again, also after chunks that take more than one read.
    client.begin("GET /", &[]);
    wire.head().unwrap();
    wire.send(format!("{head}Transfer-Encoding: chunked\r\n\r\nF000\r\n{}\r\n0\r\n\r\n", "a".repeat(0xF000)));
    assert_eq!(client.response().text(), SECRET);

    // Then it states the file's length, as Django does, and is of no more use.
    client.begin("GET /", &[]);
    wire.head().unwrap();
    wire.send(format!("{head}Content-Length: 14\r\n\r\n"));
    assert_eq!(client.response().text(), SECRET);
    wire.send(SECRET);
    assert!(wire.is_closed());

    client.begin("GET /", &[]);
    let (mut wire, _) = application.accept();
    wire.send(format!("{head}Transfer-Encoding: chunked\r\n\r\n"));
    assert_eq!(client.response().text(), SECRET);
    assert!(wire.is_closed(), "a body that never ends is given up");
    assert!(!proxy.program.stderr().contains("the origin failed"));
}

#[test]
fn the_field_is_ours_only_while_some_route_is_internal() {
    let application = Origin::serving(|request, wire| match request.target() {
        "/trailer" => {
            let trailers = "X-Accel-Redirect: /protected/a.txt\r\nX-Sum: 1\r\n";
            let head = "HTTP/1.1 200 OK\r\nTrailer: X-Accel-Redirect, X-Sum\r\nTransfer-Encoding: chunked";
            wire.send(format!("{head}\r\n\r\n2\r\nhi\r\n0\r\n{trailers}\r\n"));
        }
        _ => wire.reply(200, &["X-Accel-Redirect: /protected/a.txt"], ""),
    });
    let (proxy, files) = (Proxy::before(&application, ""), directory(&[]));
    let trailers = || proxy.connect().begin("GET /trailer", &["TE: trailers"]).response().trailers.len();
    assert_eq!((&*proxy.get("/").get("x-accel-redirect"), trailers()), ("/protected/a.txt", 2));

    let config = fs::read_to_string(&proxy.config).unwrap();
    proxy.reload(&format!("{config}\n[[route]]\npath = '/protected'\ninternal = true\n{}", root(&files)));
    eventually("the reload", || (proxy.get("/").text() == SECRET && trailers() == 1).then_some(()));
}

#[test]
fn a_redirected_request_counts_once_for_the_internal_route() {
    let files = directory(&[]);
    let proxy = before(&application(), "observe", &root(&files));
    fetch(&proxy, "GET", "/protected/a.txt", &[]);
    let line = proxy.event("request", 1);
    assert_eq!([&line["path"], &line["route"], &line["redirected_by"]], ["/download", "/protected", "/"]);
    proxy.expect_metric("requests_total{route=\"/protected\",status=\"2xx\"} 1");
    proxy.expect_metric("requests_total{route=\"/\",status=\"2xx\"} 0");
    proxy.expect_metric(&format!("response_bytes_total{{route=\"/protected\"}} {}", SECRET.len()));
}
