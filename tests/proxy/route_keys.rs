//! `upstream_path`, `methods` and `headers`, and what `check` says of them and of `s3` and `root`.

use std::{fs, process::Command};

use crate::support::*;

#[test]
fn upstream_path_replaces_the_prefix_and_nothing_leads_out_of_it() {
    let origin = Origin::sending(HTML);
    let proxy = Proxy::before(&origin, "path = '/files'\nupstream_path = '/bucket/café/'");
    assert!(proxy.get("/files/a%2Fb+c%23?d=../e").is_sandboxed());
    for path in
        ["/files/../x", "/files/a/%2e%2e/%2E./x", "/files/..%5cx", "/files/..;/x", "/files/%252e%252e"]
    {
        assert_eq!(proxy.get(path).text(), "This path could lead out of its route.\n", "{path}");
    }
    let targets: Vec<_> = origin.requests().iter().map(|request| request.target().to_owned()).collect();
    assert_eq!(targets, ["/bucket/caf%C3%A9/a%2Fb+c%23?d=../e"]);
    proxy.expect_metric(r#"refusals_total{reason="bad-path"} 5"#);
}

#[test]
fn another_method_gets_405_and_the_connection_goes_on() {
    let origin = Origin::sending(HTML);
    let proxy = Proxy::before(&origin, "name = 'files'\nmethods = ['GET', 'head', 'GET']");
    let mut wire = proxy.connect();
    for method in ["DELETE", "OPTIONS", "get"] {
        let response = wire.begin(&format!("{method} /a"), &[]).response();
        assert_eq!((response.status(), &*response.get("allow")), (405, "GET, HEAD"), "{method}");
    }
    assert_eq!((wire.get("/a").status(), origin.requests().len()), (200, 1));
    proxy.expect_metric(r#"requests_total{route="files",status="4xx"} 3"#);
}

#[test]
fn headers_are_on_every_answer_but_caching_fields_only_on_successes() {
    let origin = Origin::serving(|request, wire| {
        let fields =
            ["Server: store", "Cache-Control: private", "X-Tag: a", "X-Tag: b", "Content-Type: text/css"];
        match request.target()[1..].parse() {
            Ok(status) => wire.reply(status, &fields, ""),
            // With no label and no start, the guard cannot decide.
            _ => wire.reply(206, &["Content-Range: bytes 5-6/9", "CDN-Cache-Control: max-age=1"], "hi"),
        }
    });
    let proxy = Proxy::before(
        &origin,
        "methods = ['GET', 'PUT']\nupload = { allow = ['image/*'] }
         [route.headers]\nServer = ''\nX-Tag = 7\nCache-Control = 'max-age=9'\nCDN-Cache-Control = 'max-age=8'",
    );
    let mut upload = proxy.connect();
    upload.begin("PUT /a", &[&format!("Content-Length: {}", HTML.len())]).send(HTML);
    for (response, status, caching) in [
        (proxy.get("/200"), 200, ["max-age=9", "max-age=8"]),
        (proxy.get("/304"), 304, ["max-age=9", "max-age=8"]),
        (proxy.get("/302"), 302, ["private", ""]),
        (proxy.get("/404"), 404, ["private", ""]),
        (proxy.get("/middle"), 206, ["no-store", ""]),
        (proxy.connect().begin("POST /a", &[]).response(), 405, ["no-store", ""]),
    ] {
        assert_eq!((response.status(), &*response.get("x-tag")), (status, "7"));
        assert!(response.fields.iter().all(|(name, _)| name != "server"));
        assert_eq!(
            ["cache-control", "cdn-cache-control"].map(|name| response.get(name)),
            caching,
            "{status}"
        );
    }
    let refused = upload.response();
    assert_eq!((refused.status(), &*refused.get("x-tag")), (415, "7"));
}

fn check<T>(route: &str, run: impl FnOnce(&mut Command) -> T) -> T {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a.toml"), format!("[[route]]\n{route}")).unwrap();
    fs::write(directory.path().join("keys"), "AWS_ACCESS_KEY_ID=hunter1\nAWS_SECRET_ACCESS_KEY=hunter2")
        .unwrap();
    run(sniffgate().current_dir(&directory).args(["check", "--config", "a.toml"]))
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (rest, expected) in [
        ("upstream_path = 'bucket'", "3: a path starts with a slash"),
        ("upstream_path = '/a/../b'", "3: a path must have no empty or dot segment"),
        ("methods = []", "3: an empty list would refuse everything"),
        ("methods = 'GET, HEAD'", "3: `GET, HEAD` is not a method"),
        ("headers = { content-type = 'text/html' }", "3: the guard decides `content-type`"),
        ("[route.headers]\nA = 'b'\nContent-Security-Policy = ''", "5: the guard decides"),
        ("headers = { Content-Length = 1 }", "3: `Content-Length` belongs to the response's framing"),
        ("headers = { Connection = 'close' }", "3: `Connection` belongs"),
        ("headers = { 'A B' = 'c' }", "3: `A B` is not a field's name"),
        ("headers = { A = \"b\\r\\nC: d\" }", "3: the value of `A` must be one line"),
        ("headers = { A = 'b', a = 'c' }", "3: `a` is given twice"),
        ("headers = { A = ['b'] }", "3: A: expected one string"),
        ("s3 = {}", "3: `s3` would open every bucket"),
        ("s3 = {}\nupstream_path = '/'", "3: `s3` would open every bucket"),
        ("s3 = {}\nupstream_path = '/b'", "3: `s3` needs AWS_ACCESS_KEY_ID"),
        ("s3 = true", "3: s3: invalid type: boolean `true`, expected a table such as"),
        ("s3 = { regoin = 'a' }", "3: unknown key `regoin`; did you mean `region`?"),
        ("s3 = { secret_key = 'hunter2' }", "3: unknown key `secret_key`"),
        ("s3 = { credentials_file = 'none' }\nupstream_path = '/b'", "3: cannot read none"),
        (
            "s3.credentials_file = 'keys'\nupstream_path = '/b'\nmethods = 'PUT'",
            "5: a route with `root` or `s3`",
        ),
        ("root = '.'", "3: a route with `root` serves a directory, so it takes no `upstream`"),
        ("[[route]]\npath = '/a'\nroot = 'none'", "5: cannot serve none"),
        ("[[route]]\npath = '/a'\nroot = 'keys'", "5: keys is a file"),
        ("[[route]]\npath = '/a'\nupstream = []", "3: this route has no `upstream` or `root`"),
        ("[[route]]\npath = '/a'\nupstream = ['a.test', 'ftp://b.test']", "5: upstream: the URL must start"),
    ] {
        let message = check(&format!("upstream = 'store.test'\n{rest}"), refusal);
        assert!(message.contains(&format!("a.toml:{expected}")) && !message.contains("hunter"), "{message}");
    }
    let message = refusal(sniffgate().args(["check", "--root", ".", "--upstream", "a.test"]));
    assert!(message.contains("not both"), "{message}");
}

#[test]
fn s3_without_a_path_needs_a_name_that_is_one_buckets() {
    for (upstream, rest, is_valid) in [
        ("files.s3.eu-west-1.store.test", "", true),
        ("files.store.test", "host_header = 'upstream'", true),
        ("files.store.test", "", false),
        ("s3.eu-west-1.store.test", "host_header = 'upstream'", false),
        ("minio:9000", "host_header = 'upstream'", false),
        ("127.0.0.1:9000", "host_header = 'upstream'", false),
    ] {
        let route = format!("upstream = '{upstream}'\ns3 = {{ credentials_file = 'keys' }}\n{rest}");
        assert_eq!(check(&route, |command| command.output().unwrap()).status.success(), is_valid, "{route}");
    }
}

#[test]
fn check_shows_the_keys_and_no_credentials() {
    let routes = "upstream = ['a.test', 'b.test']\nupstream_path = '/b'\nheaders = { Server = '' }
                  s3 = { region = 'eu-west-1', credentials_file = 'keys' }\n[[route]]\npath = '/local'\nroot = '/'";
    let output = check(routes, |command| command.output().unwrap());
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for line in [
        "*/ -> http://a.test, http://b.test (guard)",
        r#"upstream_path = "/b""#,
        r#"s3.region = "eu-west-1""#,
        r#"methods = ["GET","HEAD"]"#,
        r#"headers.server = """#,
        "*/local -> / (guard)",
    ] {
        assert!(text.contains(line) && !text.contains("hunter"), "{line}\n{text}");
    }
}
