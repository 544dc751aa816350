//! Under `upstream_path`, nothing outside that folder can be named. `real/routes.rs` has real stores agree.

use crate::support::*;

const SIGNED: &str = "Authorization: AWS4-HMAC-SHA256 Credential=forged";
const LISTING: &str = "<ListBucketResult/>";

fn ask(proxy: &Proxy, line: &str, fields: &[&str]) -> Message {
    proxy.connect().begin(line, fields).head().unwrap()
}

#[test]
fn the_folders_own_address_lists_nothing() {
    let origin = Origin::sending(LISTING);
    let proxy = Proxy::before(&origin, "path = '/files'\nupstream_path = '/uploads'");
    for rest in ["", "/", "/?list-type=2", "?location", "//", "/.", "/%2F", "/%2e/", "/%5C", "/;a", "/%20"] {
        for method in ["GET", "HEAD", "PROPFIND", "get"] {
            assert_eq!(ask(&proxy, &format!("{method} /files{rest}"), &[]).status(), 404, "{method} {rest}");
        }
    }
    assert_eq!(ask(&proxy, "GET /files?list-type=2", &[SIGNED]).status(), 404);
    assert!(origin.requests().is_empty());

    for line in ["POST /files", "POST /files/?delete", "OPTIONS /files/", "GET /files/%231", "GET /files/a/"]
    {
        assert_eq!(ask(&proxy, line, &[]).status(), 200, "{line}");
    }
    assert_eq!(ask(&proxy, "HEAD /files", &[SIGNED]).status(), 200);
}

#[test]
fn a_home_page_a_single_file_and_a_buckets_region_are_no_listing() {
    let origin = Origin::serving(|request, wire| match &*request.get("accept") {
        "store" => wire.reply(200, &["Content-Type: application/xml"], LISTING),
        _ => wire.reply(200, &["Content-Type: text/html"], HTML),
    });
    for (route, line, from_store, from_other) in [
        ("path = '/app'\nupstream_path = '/'", "GET /app/", 404, 200),
        ("path = '/app'\nupstream_path = '/'\nactive = 'text'", "GET /app?list-type=2", 404, 200),
        ("path = '/a.xml'\nupstream_path = '/b/a.xml'", "GET /a.xml", 200, 200),
        ("path = '/b.test'\nupstream_path = '/b.test'", "GET /b.test", 404, 404),
        ("path = '/b'\nupstream_path = '/b'", "GET /b/?location=", 200, 404),
    ] {
        let proxy = Proxy::before(&origin, route);
        let statuses =
            ["Accept: store", "Accept: */*"].map(|kind| ask(&proxy, line, &[SIGNED, kind]).status());
        assert_eq!(statuses, [from_store, from_other], "{route}");
    }
}

#[test]
fn no_field_or_query_names_a_file_outside() {
    let origin = Origin::sending("");
    let proxy = Proxy::before(&origin, "upstream_path = '/b/in box'");
    for (line, field, is_inside) in [
        ("PUT /a", "X-Amz-Copy-Source: /b/in%20box/c?versionId=1", true),
        ("PUT /a", "X-Amz-Copy-Source: b%2Fin%20box%2Fc", true),
        ("PUT /a", "X-Amz-Copy-Source-Range: bytes=0-9", true),
        ("PUT /a", "X-Amz-Copy-Source: /other/in%20box/c", false),
        ("PUT /a", "X-Amz-Copy-Source: /b/in%20box2/c", false),
        ("PUT /a", "X-Amz-Copy-Source: /b/in%20box/%2e%2e/c", false),
        ("PUT /a", "X-Amz-Copy-Source: //b/in%20box/other/c", false),
        ("PUT /a", "X-Amz-Copy-Source: /b/in%20box/c\r\nX-Amz-Copy-Source: /other/c", false),
        ("PUT /a", "X-Goog-Copy-Source: other/c", false),
        ("PUT /a?renameObject", "X-Amz-Rename-Source: /c", false),
        ("PUT /a", "X-Amz-Meta-Snowball-Auto-Extract: true", false),
        ("PUT /a?multipart-manifest=put", "A: b", false),
        ("POST /a?compose", "A: b", true),
        ("MOVE /a", "Destination: https://files.test/b/in%20box/c", true),
        ("MOVE /a", "Destination: https://other.test/b/in%20box/c", false),
        ("MOVE /a", "Destination: /c", false),
        ("PUT /a?x-amz-copy-source=%2Fb%2Fin%2520box%2Fc", "A: b", true),
        ("PUT /a?X-Amz-Copy-%53ource=/other/c", "A: b", false),
        ("PUT /a?a;x-amz-copy-source=/other/c", "A: b", false),
        ("PUT /a", "X-Symlink-Target: other/c", false),
        ("POST /a", "Upload-Concat: partial", true),
        ("POST /a", "Upload-Concat: final;https://files.test/b/in%20box/c /b/in%20box/d", true),
        ("POST /a", "Upload-Concat: final;/b/in%20box/c /b/d", false),
        ("POST /a?mv.from=/c", "A: b", false),
        ("POST /a?delete", "A: b", false),
        ("DELETE /a?bulk-delete", "A: b", false),
        ("GET /a?bulk-delete", "A: b", true),
        ("GET /a?uploads&prefix=c", "A: b", false),
        ("GET /a?b;uploads", "A: b", false),
        ("POST /a?uploads", "A: b", true),
        ("POST /a?destination=/home", "A: b", true),
        ("GET /a?versionId=1&prefix=c&delete", "A: b", true),
    ] {
        assert_eq!(ask(&proxy, line, &[field]).status(), if is_inside { 200 } else { 400 }, "{line} {field}");
    }
    ask(&proxy, "GET /a", &["X-Original-URL: /other"]);
    assert_eq!(origin.last_request().get("x-original-url"), "");
}

#[test]
fn the_client_chooses_the_origins_host_only_where_that_names_nothing_else() {
    let origin = Origin::sending("");
    let own = origin.address.to_string();
    // The same origin under two names makes a list.
    let list = format!("['{own}', 'localhost:{}']", origin.address.port());
    for (settings, host, target, is_kept) in [
        ("", "other.store.test", "/a", false),
        ("", "other.store.test", "/a?X-Amz-Signature=0", false),
        ("", "127.0.0.1:81", "/a", false),
        ("", "127.0.0.1:81", "/a?X-Amz-Signature=0", true),
        ("host = '*.store.test'", "other.store.test", "/a?X-Amz-Signature=0", false),
        ("host = 'files.test'", "files.test", "/a", true),
        ("host_header = 'client'", "other.store.test", "/a", true),
    ] {
        for upstream in [&format!("'{own}'"), &list] {
            let config = format!("[[route]]\nupstream = {upstream}\nupstream_path = '/b'\n{settings}");
            ask(
                &Proxy::with_config(&config, &mut sniffgate()),
                &format!("GET {target}"),
                &[&format!("Host: {host}")],
            );
            let seen = origin.last_request();
            assert_eq!(seen.get("host"), if is_kept { host } else { &own }, "{config} {host}{target}");
            assert_eq!(seen.get("x-forwarded-host"), host);
        }
    }
}

#[test]
fn a_request_that_is_signed_for_the_origins_name_is_given_no_other() {
    let origin = Origin::sending("");
    let proxy = Proxy::before(&origin, "host_header = 'upstream'");
    for (field, forwarded) in [(SIGNED, ""), ("Authorization: Bearer a", "files.test")] {
        ask(&proxy, "GET /a", &[field]);
        assert_eq!(origin.last_request().get("x-forwarded-host"), forwarded);
    }
}

#[test]
fn an_address_from_the_origin_is_mapped_back() {
    let origin = Origin::serving(|request, wire| {
        let to = request.get("x-to");
        wire.reply(302, &[&format!("Location: {to}"), &format!("Content-Location: {to}")], "")
    });
    let (own, port) = (origin.address, origin.address.port());
    let unchanged = |location: &'static str| (location.to_owned(), location);
    let below_files = vec![
        ("/bucket/b.png?v=1#/bucket".to_owned(), "/files/b.png?v=1#/bucket"),
        ("/%62ucket?v=1".to_owned(), "/files?v=1"),
        (format!("http://{own}/bucket/b.png?v=1"), "/files/b.png?v=1"),
        (format!("//{own}/bucket/é"), "/files/é"),
        (format!("http://files.test:{port}/bucket/b/"), "/files/b/"),
        ("https://files.test/bucket/b.png".to_owned(), "https://files.test/files/b.png"),
        unchanged("https://other.test/bucket/b.png"),
        unchanged("//other.test/bucket/b.png"),
        unchanged("http://127.0.0.1:1/bucket/b.png"),
        unchanged("/bucket2/b.png"),
        unchanged("/bucket/../b.png"),
        unchanged("bucket/b.png"),
    ];
    let at_root = vec![
        ("/bucket".to_owned(), "/"),
        ("/bucket//other.test".to_owned(), "/.//other.test"),
        ("/bucket/\\other.test".to_owned(), "/./\\other.test"),
    ];
    for (path, asked, cases) in [
        ("/files", "/files/a", below_files),
        ("/", "/a", at_root),
        ("/u/:id", "/u/7/a", vec![("/bucket/b".to_owned(), "/u/7/b")]),
    ] {
        let proxy = Proxy::before(&origin, &format!("path = '{path}'\nupstream_path = '/bucket'"));
        for (location, mapped) in cases {
            let response = ask(&proxy, &format!("GET {asked}"), &[&format!("X-To: {location}")]);
            assert_eq!(
                [response.get("location"), response.get("content-location")],
                [mapped; 2],
                "{location}"
            );
            assert_eq!(origin.last_request().target(), "/bucket/a");
        }
    }
}
