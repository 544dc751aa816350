//! Logs and metrics.

use serde_json::json;

use crate::support::*;

#[test]
fn the_access_log_has_the_decision_and_no_secret() {
    let origin = Origin::serving(|_, wire| {
        wire.reply(200, &["Set-Cookie: secret", "Content-Type: image/gif; secret=1"], sample("red.png"))
    });
    let proxy = Proxy::before(&origin, "name = 'files'\n[log]\naccess = true\nlevel = 'debug'");
    proxy
        .connect()
        .begin("GET /a.gif?secret", &["Authorization: secret", "Cookie: secret", "Referer: secret"])
        .response();
    let line = proxy.event("request", 1);
    let expected = json!({
        "client": "127.0.0.1", "method": "GET", "host": "files.test", "path": "/a.gif", "route": "files", "status": 200,
        "bytes": sample("red.png").len(), "complete": true,
        "supplied": "image/gif", "sniffed": "image/png", "served": "image/png", "rule": "image", "action": "relabel",
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(line[key], *value, "{key}"));
    assert_eq!(proxy.event("decided", 1)["action"], "relabel");

    proxy.get("http://user:secret@files.test/\u{9b}31m?secret");
    assert_eq!(proxy.event("request", 2)["refusal"], "bad-host");
    assert!(!proxy.program.stderr().contains("secret") && !proxy.program.stderr().contains('\u{9b}'));
}

#[test]
fn the_log_names_the_peer_and_the_client_behind_a_trusted_one() {
    let origin = Origin::sending("ok");
    for (trusted, expected) in [("'127.0.0.1'", "192.0.2.1"), ("", "127.0.0.1")] {
        let config = format!(
            "trusted_proxies = [{trusted}]\nlog.access = true\n[[route]]\nupstream = '{}'",
            origin.address
        );
        let proxy = Proxy::with_config(&config, &mut sniffgate());
        proxy.connect().begin("GET /", &["X-Forwarded-For: 192.0.2.9, 192.0.2.1"]).response();
        let line = proxy.event("request", 1);
        assert_eq!([&line["client"], &line["real_client"]], ["127.0.0.1", expected]);
    }
}

/// The names and labels of a scrape.
fn series(metrics: &str) -> Vec<&str> {
    let samples = metrics.lines().filter(|line| !line.starts_with('#'));
    samples.map(|line| line.rsplit_once(' ').unwrap().0).collect()
}

#[test]
fn every_series_exists_before_its_first_event() {
    let origin = Origin::serving(|request, wire| match request.target().rsplit('/').next().unwrap() {
        "invalid" => drop(wire.send("nonsense\r\n\r\n")),
        "gif" => wire.reply(200, &["Content-Type: image/gif"], sample("red.png")),
        "empty" => wire.reply(304, &[], ""),
        "odd" => wire.reply(999, &[], "?"),
        _ => wire.reply(200, &[], HTML),
    });
    let route =
        |mode| format!("[[route]]\npath = '/{mode}'\nmode = '{mode}'\nupstream = '{}'\n", origin.address);
    let modes = ["guard", "observe", "rewrite"];
    let proxy = Proxy::with_config(&route("guard"), &mut sniffgate());
    let at_start = proxy.metrics();
    for line in [r#"requests_total{route="/guard",status="5xx"} 0"#, r#"reloads_total{outcome="failure"} 0"#]
    {
        assert!(at_start.contains(line), "{line} is not in {at_start}");
    }
    assert!(at_start.contains(concat!("build_info{version=\"", env!("CARGO_PKG_VERSION"), "\"} 1")));

    proxy.reload(&modes.map(route).concat());
    proxy.event("reloaded", 1);
    let before = proxy.metrics();
    for mode in modes {
        for file in ["invalid", "gif", "empty", "odd", "html"] {
            proxy.get(&format!("/{mode}/{file}"));
        }
    }
    assert_eq!(proxy.get("/nowhere").status(), 404);
    proxy.reload("nonsense");
    proxy.expect_metric("last_reload_succeeded 0");
    proxy.expect_metric(r#"requests_total{route="/rewrite",status="other"} 1"#);
    assert_eq!(series(&proxy.metrics()), series(&before));
}

#[test]
fn bytes_are_counted_in_both_directions_and_across_a_reload() {
    const LARGE: usize = 3_000_000;
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let mut client = proxy.connect();
    client.begin("PUT /", &["Transfer-Encoding: chunked"]).send("5\r\nhello\r\n0\r\n\r\n");
    let (mut server, head) = origin.accept();
    server.complete(head).unwrap();
    proxy.reload(&std::fs::read_to_string(&proxy.config).unwrap());
    proxy.event("reloaded", 1);
    proxy.expect_metric(r#"request_bytes_total{route="/"} 5"#);

    std::thread::spawn(move || server.reply(200, &[], vec![0; LARGE]));
    assert_eq!(client.response().body.len(), LARGE);
    proxy.expect_metric(&format!(r#"response_bytes_total{{route="/"}} {LARGE}"#));
}

#[test]
fn a_request_that_is_abandoned_is_logged_as_incomplete() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "[log]\naccess = true");
    let mut client = proxy.connect();
    client.begin("GET /", &[]);
    let _server = origin.accept();
    drop(client);
    let line = proxy.event("request", 1);
    assert_eq!((&line["complete"], &line["status"]), (&json!(false), &json!(null)));
}

#[test]
fn metrics_count_every_worker_and_hold_none_of_an_origins_text() {
    let origin = Origin::serving(|request, wire| {
        wire.reply(200, &[&format!("Content-Type: strange{}", request.target())], "x")
    });
    let proxy = Proxy::with_config(
        &format!("workers = 3\n[[route]]\nupstream = '{}'", origin.address),
        &mut sniffgate(),
    );
    (0..6).for_each(|number| drop(proxy.get(&format!("/{number}"))));
    let metrics = proxy.metrics();
    for line in [
        r#"sniffgate_requests_total{route="/",status="2xx"} 6"#,
        r#"sniffgate_decisions_total{action="download",mode="guard",route="/",rule="supplied"} 6"#,
        "sniffgate_request_duration_seconds_count 6",
        "sniffgate_peek_duration_seconds_count 6",
    ] {
        assert!(metrics.lines().any(|each| each == line), "{line} is not in {metrics}");
    }
    assert!(!metrics.contains("strange") && !proxy.program.stderr().contains(r#""request""#));
}

#[test]
fn observing_shows_what_the_guard_would_change_and_waits_for_none_of_it() {
    let origin = Origin::manual();
    let proxy =
        Proxy::before(&origin, "mode = 'observe'\nactive = 'sandbox'\nwait = '1h'\n[log]\naccess = true");
    for (index, (body, served, action)) in
        [(sample("red.png"), "image/png", "relabel"), (HTML.into(), "text/html", "sandbox")]
            .into_iter()
            .enumerate()
    {
        let mut client = proxy.connect();
        client.begin("GET /", &[]);
        let (mut server, _) = origin.accept();
        server.send("HTTP/1.1 200 OK\r\nContent-Type: binary/octet-stream\r\nConnection: close\r\n\r\n");
        let head = client.head().unwrap();
        server.send(body);
        drop(server);
        assert_eq!(client.complete(head).unwrap().get("content-type"), "binary/octet-stream");

        let line = proxy.event("request", index + 1);
        assert_eq!([&line["action"], &line["guard_served"], &line["guard_action"]], ["none", served, action]);
        proxy.expect_metric(&format!(r#"guard_previews_total{{action="{action}",route="/"}} 1"#));
    }
}

#[test]
fn a_log_that_nobody_reads_stops_no_request_and_says_what_it_lost() {
    use std::{
        io::{BufRead, BufReader},
        process::{Child, Stdio},
    };

    struct Running(Child);
    impl Drop for Running {
        fn drop(&mut self) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }

    let origin = Origin::sending("ok");
    let arguments = format!("serve --listen 0 --upstream {} --access-log --log-format json", origin.address);
    let mut proxy = Running(sniffgate().args(arguments.split(' ')).stderr(Stdio::piped()).spawn().unwrap());
    let lines = BufReader::new(proxy.0.stderr.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<serde_json::Value>(&line.unwrap()).unwrap());

    let mut client = Wire::connect(events.next().unwrap()["address"].as_str().unwrap().parse().unwrap());
    // More lines than the queue and the pipe hold together.
    (0..9000).for_each(|_| assert_eq!(client.get("/").status(), 200));
    let (sender, note) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(events.find_map(|event| event["lines"].as_u64())));
    assert!(note.recv_timeout(PATIENCE).unwrap().unwrap() > 0);
}

#[test]
fn every_series_that_the_alert_rules_name_exists_from_the_start() {
    let authority = Authority::new();
    let config = format!("[[route]]\nupstream = 'https://127.0.0.1:1'\nupstream_ca = {:?}", authority.file());
    let metrics = Proxy::with_config(&config, &mut sniffgate()).metrics();
    let rules = std::fs::read_to_string(project("deploy/alerts.yaml")).unwrap();
    let mut selectors = rules.split("sniffgate_").skip(1).peekable();
    assert!(selectors.peek().is_some());
    for selector in selectors {
        let (name, rest) = selector.split_at(selector.find(['{', '[', ' ']).unwrap());
        let values = if rest.starts_with('{') { rest.split('"').nth(1).unwrap() } else { "" };
        for value in values.split('|') {
            let is_it = |line: &str| line.starts_with(&format!("sniffgate_{name}")) && line.contains(value);
            assert!(metrics.lines().any(is_it), "{name} {value}");
        }
    }
}

#[test]
fn the_series_of_a_route_go_with_it_although_one_of_its_requests_ends_later() {
    let origin = Origin::manual();
    let config =
        |name| format!("[[route]]\nupstream = '{}'\nname = '{name}'\nmode = 'observe'", origin.address);
    let proxy = Proxy::with_config(&config("old"), &mut sniffgate());
    let before = proxy.metrics();
    let mut client = proxy.connect();
    client.begin("GET /", &[]);
    let (mut server, _) = origin.accept();
    proxy.reload(&config("new"));
    proxy.event("reloaded", 1);
    server.reply(200, &[], "late");
    assert_eq!(client.response().text(), "late");
    assert_eq!(series(&proxy.metrics()), series(&before.replace("route=\"old\"", "route=\"new\"")));
}
