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
            ["Server: store", "Cache-Control: no-cache", "X-Tag: a", "X-Tag: b", "Content-Type: text/css"];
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
        (proxy.get("/302"), 302, ["no-cache", ""]),
        (proxy.get("/404"), 404, ["no-cache", ""]),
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

#[test]
fn headers_never_let_a_cache_store_what_the_origin_forbids() {
    let origin = Origin::serving(|request, wire| {
        let status = request.target().rsplit('/').next().unwrap().parse().unwrap();
        wire.reply(status, &["Content-Type: image/png", &request.get("user-agent").replace('|', "\r\n")], "")
    });
    let public = "Cache-Control = 'public, max-age=9', CDN-Cache-Control = 'max-age=8', X-Accel-Expires = 7";
    let cases = [
        (public, "Cache-Control: private, no-store", ["private, no-store", "", ""]),
        (public, "Cache-Control: Private, max-age=60", ["Private, max-age=60", "", ""]),
        (public, "Cache-Control: no-cache|Cache-Control: no-store", ["no-cache | no-store", "", ""]),
        (public, "Cache-Control: max-age=1", ["public, max-age=9", "max-age=8", "7"]),
        ("Cache-Control = ''", "Cache-Control: private", ["private", "", ""]),
        ("Cache-Control = 'private'", "Cache-Control: no-store", ["no-store", "", ""]),
        ("Cache-Control = 'no-store'", "Cache-Control: private", ["no-store", "", ""]),
        ("CDN-Cache-Control = 'no-store'", "Cache-Control: private", ["private", "no-store", ""]),
    ];
    let keys = [("AWS_ACCESS_KEY_ID", "a"), ("AWS_SECRET_ACCESS_KEY", "b")];
    for destination in ["", "upstream_path = '/b'\ns3 = {}"] {
        let route = |(index, headers)| {
            format!(
                "[[route]]\npath = '/{index}'\nupstream = '{}'\nheaders = {{ {headers} }}\n{destination}\n",
                origin.address
            )
        };
        let config: String = cases.iter().map(|case| case.0).enumerate().map(route).collect();
        let proxy = Proxy::with_config(&config, sniffgate().envs(keys));
        for (index, (_, from_origin, expected)) in cases.into_iter().enumerate() {
            for status in [200, 304] {
                let line = format!("GET /{index}/{status}");
                let response =
                    proxy.connect().begin(&line, &[&format!("User-Agent: {from_origin}")]).response();
                let caching =
                    ["cache-control", "cdn-cache-control", "x-accel-expires"].map(|name| response.get(name));
                assert_eq!(caching, expected, "{line} {destination}");
            }
        }
    }
}

#[test]
fn headers_leave_in_vary_the_names_that_tell_who_asks() {
    let origin = Origin::serving(|_, wire| {
        wire.reply(200, &["Vary: Cookie, Sec-Fetch-Dest", "Vary: authorization"], sample("red.png"))
    });
    for (value, sent) in
        [("Origin", "Origin, Sec-Fetch-Dest, authorization"), ("", "Sec-Fetch-Dest, authorization")]
    {
        assert_eq!(Proxy::before(&origin, &format!("headers.Vary = '{value}'")).get("/a").get("vary"), sent);
    }
}

#[test]
fn headers_do_not_replace_the_cached_vary_by_way_of_a_pictures_304() {
    let origin = Origin::serving(|_, wire| {
        wire.send("HTTP/1.1 304 Not Modified\r\nContent-Type: image/png\r\nVary: Accept\r\n\r\n");
    });
    let not_modified = Proxy::before(&origin, "headers.Vary = 'Origin'").get("/a");
    assert_eq!((not_modified.status(), &*not_modified.get("vary")), (304, ""));
}

#[test]
fn a_directory_or_a_bucket_that_allows_an_origin_answers_the_preflight() {
    let (origin, root) = (Origin::sending(""), tempfile::tempdir().unwrap());
    let keys = [("AWS_ACCESS_KEY_ID", "a"), ("AWS_SECRET_ACCESS_KEY", "b")];
    let bucket = format!("upstream = '{}'\nupstream_path = '/b'\ns3 = {{}}", origin.address);
    for destination in [bucket, format!("root = '{}'", root.path().display())] {
        let config = format!(
            "[[route]]\n{destination}\nheaders.Access-Control-Allow-Origin = 'https://app.test'
             headers.Access-Control-Allow-Headers = 'X-Player'
             [[route]]\npath = '/closed'\n{destination}\nheaders.Access-Control-Allow-Origin = ''"
        );
        let proxy = Proxy::with_config(&config, sniffgate().envs(keys));
        let ask = |path: &str, method: &str| {
            let method = format!("Access-Control-Request-Method: {method}");
            let fields = ["Origin: https://app.test", &method, "Access-Control-Request-Headers: range"];
            proxy.connect().begin(&format!("OPTIONS {path}"), &fields).response()
        };
        for method in ["GET", "HEAD"] {
            let response = ask("/a", method);
            let allowed = |what| response.get(&format!("access-control-allow-{what}"));
            assert_eq!((response.status(), &*allowed("origin")), (204, "https://app.test"));
            assert_eq!(allowed("methods"), "GET, HEAD");
            assert!(allowed("headers").starts_with("X-Player, Range, If-Range"));
        }
        assert_eq!([ask("/a", "PUT").status(), ask("/closed/a", "GET").status()], [405, 405]);
    }
    assert!(origin.requests().is_empty());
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
        ("upstream_path = '/a/*'", "3: an `upstream_path` names one folder"),
        (
            "path = '/a/:b'\n[[route]]\npath = '/a/*'\nroot = '.'",
            "4: an earlier route has the same host and path",
        ),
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
    let system = Authority::new();
    for (upstream, rest, is_valid) in [
        ("https://my-bucket.s3.eu-west-1.amazonaws.com", "", true),
        ("http://minio.s3.svc.cluster.local:9000", "", false),
        ("http://minio.s3-system.svc:9000", "", false),
        ("https://bucket.vpce-0a1b.s3.eu-west-1.vpce.amazonaws.com", "", false),
        ("http://minio.s3.svc.cluster.local:9000", "upstream_path = '/b'", true),
        ("files.s3.eu-west-1.store.test", "host_header = 'upstream'", true),
        ("files.store.test", "host_header = 'upstream'", true),
        ("files.store.test", "", false),
        ("s3.eu-west-1.store.test", "host_header = 'upstream'", false),
        ("minio:9000", "host_header = 'upstream'", false),
        ("127.0.0.1:9000", "host_header = 'upstream'", false),
    ] {
        let route = format!("upstream = '{upstream}'\ns3 = {{ credentials_file = 'keys' }}\n{rest}");
        let output = check(&route, |command| command.env("SSL_CERT_FILE", system.file()).output().unwrap());
        assert_eq!(output.status.code(), Some(if is_valid { 0 } else { 2 }), "{route}");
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
