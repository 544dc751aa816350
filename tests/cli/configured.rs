//! `explain` and `scan` with `--config` and `--route`, and against a port that speaks the other protocol.

use std::{io::Read, process::Command};

use serde_json::json;

use super::{scan::site, *};
use crate::support::{Authority, HTML, Origin, Proxy, refusal, sample};

const ROUTES: &str = "
    [[route]]
    name = 'app'
    upstream = 'ORIGIN'
    mode = 'observe'
    profile = 'chromium'

    [[route]]
    path = '/pages'
    upstream = 'ORIGIN'
    active = 'sandbox'

    [[route]]
    host = '127.0.0.1'
    path = '/strict'
    upstream = 'ORIGIN'
    active = 'text'
    remove_passive = ['image/png']
    names = false
";

fn answer(command: &mut Command) -> Value {
    serde_json::from_slice(&command.arg("--json").output().unwrap().stdout).unwrap()
}

#[test]
fn a_url_gets_the_guard_that_the_proxy_gives_it() {
    let origin = Origin::serving(|request, wire| match request.target().rsplit('/').next().unwrap() {
        "photo" => wire.reply(200, &[], sample("red.png")),
        "style.css" => wire.reply(200, &[], "a {}"),
        _ => wire.reply(200, &[], HTML),
    });
    let routes = ROUTES.replace("ORIGIN", &origin.address.to_string());
    let proxy = Proxy::with_config(&routes, &mut sniffgate());
    for (prefix, route) in [("/pages", "/pages"), ("/strict", "127.0.0.1/strict")] {
        for name in ["photo", "style.css", "page"] {
            let target = format!("{prefix}/{name}");
            let sent = proxy.connect().begin(&format!("GET {target}"), &["Host: 127.0.0.1"]).response();
            let served = json!([
                sent.get("content-type").split(';').next(),
                sent.get("content-disposition").is_empty()
            ]);
            let url = format!("http://{}{target}", origin.address);
            for args in [&["explain"][..], &["scan", "--all"]] {
                let told = answer(sniffgate().args(args).args([&url, "--config"]).arg(&proxy.config));
                assert_eq!(
                    json!([told["guard"]["content_type"], told["guard"]["inline"]]),
                    served,
                    "{target}"
                );
                assert_eq!(told["route"], route);
            }
        }
    }
}

#[test]
fn a_file_needs_its_route_named_but_none_of_the_servers_secrets() {
    let listener = "[[listener]]\naddress = 443\ncertificate = 'absent.pem'\nkey = 'absent.key'";
    let config = ROUTES.replace("'ORIGIN'", "'https://a.test'\nupstream_ca = 'absent.pem'") + listener;
    let site = site(&[("a.toml", config.as_bytes()), ("page", HTML)]);
    for tool in ["explain", "scan"] {
        let command = |args: &[&str]| {
            let mut command = sniffgate();
            command.current_dir(&site).args([tool, "page", "--config", "a.toml"]).args(args);
            command
        };
        assert_eq!(answer(&mut command(&["--route", "/pages"]))["guard"]["action"], "sandbox");
        assert!(refusal(&mut command(&[])).contains("choose with --route (one of: app, /pages, "));
        assert!(refusal(&mut command(&["--route", "pages"])).contains("did you mean `/pages`?"));
        assert!(refusal(sniffgate().args([tool, "page", "--route", "app"])).contains("--config"));

        let text = String::from_utf8(command(&["--route", "app"]).output().unwrap().stdout).unwrap();
        assert!(text.contains("The route app is in observe mode, so nothing is guarded"), "{text}");
        assert_eq!(text.contains("as chromium reads it"), tool == "explain");
    }
}

/// A server that answers each connection's first bytes with `answer`, as a real one answers what it cannot parse.
fn answering(answer: &'static [u8]) -> std::net::SocketAddr {
    let origin = Origin::manual();
    let address = origin.address;
    thread::spawn(move || {
        let mut socket = origin.accept_socket();
        socket.read_exact(&mut [0]).unwrap();
        socket.write_all(answer).unwrap();
        let _ = socket.read_to_end(&mut Vec::new());
    });
    address
}

#[test]
fn the_wrong_scheme_for_a_port_is_named_as_the_cause() {
    let authority = Authority::new();
    let trusting = || {
        let mut command = sniffgate();
        command.env("SSL_CERT_FILE", authority.file());
        command
    };
    let plain = || format!("https://{}", answering(b"HTTP/1.1 400 Bad Request\r\n\r\n"));
    assert!(refusal(trusting().args(["explain", &plain()])).contains("does not speak TLS on that port"));

    let proxy = Proxy::with_config(&format!("[[route]]\nupstream = '{}'", plain()), &mut trusting());
    assert_eq!(proxy.get("/").status(), 502);
    crate::support::eventually("the cause", || {
        proxy.program.stderr().contains("does not speak TLS").then_some(())
    });

    let secure = format!("http://{}", answering(b"\x15\x03\x03\x00\x02\x02\x32"));
    assert!(refusal(sniffgate().args(["explain", &secure])).contains("takes an https:// URL"));
}

#[test]
fn a_route_needs_neither_its_directory_nor_its_stores_credentials() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.toml");
    for destination in [
        "root = 'missing'",
        "upstream = 'a.test'\nupstream_path = '/b'\ns3 = { credentials_file = 'missing' }",
    ] {
        std::fs::write(&path, format!("[[route]]\nactive = 'text'\n{destination}")).unwrap();
        let answer = json("<html>", &["-H", "Content-Type: text/html", "--config", path.to_str().unwrap()]);
        assert_eq!(answer["guard"]["action"], "text");
    }
}
