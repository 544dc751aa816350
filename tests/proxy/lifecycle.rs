//! Reloading and stopping.

use std::{
    fs::{self, File},
    io::Write,
    net::{SocketAddr, TcpListener, TcpStream},
    process::Command,
};

use rustix::{
    fs::{Mode, OFlags},
    process::Signal,
};

use super::load::under_load;
use crate::support::*;

fn config(origin: &Origin, mode: &str) -> String {
    format!("[[listener]]\naddress = 0\n[[route]]\nupstream = '{}'\nmode = '{mode}'\n", origin.address)
}

#[test]
fn a_reload_changes_the_settings_and_drops_no_connection() {
    let (old, new) = (Origin::manual(), Origin::sending(HTML));
    let proxy = Proxy::with_config(&config(&old, "observe"), &mut sniffgate());
    let mut client = proxy.connect();
    client.begin("GET /", &[]);
    let (mut server, _) = old.accept();

    proxy.reload(&(config(&new, "guard") + "[[listener]]\naddress = 0"));
    proxy.event("reloaded", 1);
    // A scrape queues behind the new settings at every worker.
    proxy.expect_metric(r#"reloads_total{outcome="success"} 1"#);
    server.reply(200, &[], HTML);
    assert!(!client.response().is_sandboxed());
    assert!(client.get("/").is_sandboxed() && proxy.get("/").is_sandboxed());

    let added = proxy.event("listening", 2)["address"].as_str().unwrap().parse().unwrap();
    let mut on_added = Wire::connect(added);
    assert!(on_added.get("/").is_sandboxed());
    proxy.reload(&config(&new, "guard"));
    proxy.event("reloaded", 2);
    assert!(on_added.get("/").is_sandboxed() && proxy.get("/").is_sandboxed());
}

#[test]
fn a_bad_file_leaves_the_old_settings_in_force() {
    let (origin, taken) = (Origin::sending(HTML), TcpListener::bind("127.0.0.1:0").unwrap());
    let proxy = Proxy::with_config(&config(&origin, "guard"), &mut sniffgate());
    let busy =
        format!("{}[[listener]]\naddress = '{}'", config(&origin, "observe"), taken.local_addr().unwrap());
    for (index, (text, cause)) in
        [(config(&origin, "obsreve"), "sniffgate.toml:5:"), (busy, "cannot listen on")].iter().enumerate()
    {
        proxy.reload(text);
        assert!(
            proxy.event("not reloaded; the old settings stay", index + 1)["cause"]
                .as_str()
                .unwrap()
                .contains(cause)
        );
        assert!(proxy.get("/").is_sandboxed());
    }
    proxy.expect_metric(r#"reloads_total{outcome="failure"} 2"#);
}

/// Starts a reload that reads from the pipe which is returned, and so hangs until that is closed.
fn hang_a_reload(proxy: &Proxy) -> File {
    fs::remove_file(&proxy.config).unwrap();
    assert!(Command::new("mkfifo").arg(&proxy.config).status().unwrap().success());
    proxy.program.signal(Signal::HUP);
    // Such an opening fails until there is a reader.
    let open = || rustix::fs::open(&proxy.config, OFlags::WRONLY | OFlags::NONBLOCK, Mode::empty()).ok();
    eventually("the reload to read", open).into()
}

#[test]
fn a_reload_that_hangs_does_not_hold_up_a_stop() {
    let mut proxy = Proxy::before(&Origin::sending("ok"), "");
    let _pipe = hang_a_reload(&proxy);
    assert_eq!(proxy.get("/").text(), "ok");
    proxy.program.signal(Signal::TERM);
    assert_eq!(proxy.program.wait().code(), Some(0));
}

#[test]
fn a_signal_to_reload_that_comes_during_a_reload_is_not_lost() {
    let origin = Origin::sending(HTML);
    let proxy = Proxy::with_config(&config(&origin, "observe"), &mut sniffgate());
    let mut pipe = hang_a_reload(&proxy);
    fs::remove_file(&proxy.config).unwrap();
    proxy.reload(&config(&origin, "guard"));
    pipe.write_all(config(&origin, "observe").as_bytes()).unwrap();
    drop(pipe);
    proxy.expect_metric(r#"reloads_total{outcome="success"} 2"#);
    assert!(proxy.get("/").is_sandboxed());
}

#[test]
fn sigterm_fails_readiness_finishes_what_is_in_flight_and_exits_0() {
    let origin = Origin::manual();
    let mut proxy = Proxy::before(&origin, "[timeouts]\ndrain = '1h'\nclient_head = '1h'");
    let admin = |path| Wire::connect(proxy.admin).get(path).status();
    let (mut idle, mut client) = (proxy.connect(), proxy.connect());
    client.begin("GET /", &[]);
    let (mut server, _) = origin.accept();
    assert_eq!([admin("/healthz"), admin("/readyz"), admin("/other")], [200, 200, 404]);

    proxy.program.signal(Signal::TERM);
    assert!(idle.is_closed());
    assert_eq!([admin("/healthz"), admin("/readyz")], [200, 503]);
    proxy.program.signal(Signal::TERM);
    server.reply(200, &[], "whole");
    let response = client.response();
    assert_eq!([response.text(), response.get("connection")], ["whole", "close"]);
    assert_eq!(proxy.program.wait().code(), Some(0));
}

#[test]
fn the_drain_has_a_limit_and_what_it_cuts_off_shows() {
    let origin = Origin::manual();
    let mut proxy = Proxy::before(&origin, "[timeouts]\ndrain = '200ms'");
    let mut client = proxy.connect();
    client.send("GET / HTTP/1.0\r\n\r\n");
    let (mut server, _) = origin.accept();
    server.send("HTTP/1.1 200 OK\r\n\r\n<html>");
    let head = client.head().unwrap();
    proxy.program.signal(Signal::TERM);
    assert!(client.complete(head).is_err());
    assert_eq!(proxy.program.wait().code(), Some(0));
}

#[test]
fn during_the_drain_delay_new_connections_are_still_served() {
    let mut proxy = Proxy::before(&Origin::sending("ok"), "[timeouts]\ndrain_delay = '1h'");
    proxy.program.signal(Signal::TERM);
    eventually("readiness to fail", || {
        (Wire::connect(proxy.admin).get("/readyz").status() == 503).then_some(())
    });
    assert_eq!(proxy.get("/").text(), "ok");
    proxy.program.signal(Signal::INT);
    assert_eq!(proxy.program.wait().code(), Some(0));
}

#[test]
#[ignore = "needs haproxy"]
fn replicas_behind_haproxy_restart_and_reload_without_a_failed_request() {
    let origin = Origin::serving(|request, wire| wire.reply(200, &[], request.text()));
    let config = std::fs::read_to_string(project("deploy/behind-haproxy.toml")).unwrap();
    let config = config.replace("store.internal:9000", &origin.address.to_string());
    let config = config.replace("10.0.0.2", "127.0.0.0/8").replace("3s", "1s");
    // On an address that nothing else here uses, so that the ports stay free between restarts.
    let at = |port: u16| SocketAddr::from(([127, 0, 8, 1], port));
    let start = |port: u16| {
        let (listen, admin) = (at(port).to_string(), at(port + 100).to_string());
        Proxy::with_config(&config, sniffgate().env("SNIFFGATE_LISTEN", listen).env("SNIFFGATE_ADMIN", admin))
    };
    let mut replicas = [start(18081), start(18082)];

    let file = tempfile::NamedTempFile::new().unwrap();
    let shipped =
        std::fs::read_to_string(project("deploy/haproxy.cfg")).unwrap().replace("inter 1s", "inter 100ms");
    let moved =
        shipped.replace("sniffgate-1:8080 check port 9090", &format!("{} check port 18181", at(18081)));
    let moved = moved.replace("sniffgate-2:8080 check port 9090", &format!("{} check port 18182", at(18082)));
    std::fs::write(&file, moved.replace("bind :80", &format!("bind {}", at(18080)))).unwrap();
    let _haproxy = Program::spawn(Command::new("haproxy").arg("-db").arg("-f").arg(file.path()));
    eventually("HAProxy to listen", || TcpStream::connect(at(18080)).ok());

    let forged = ["X-Forwarded-For", "X_Forwarded_For", "X-Forwarded-Proto", "X-Real-IP"];
    let claims = forged.map(|name| format!("{name}: 192.0.2.1"));
    let status_with = |fields: &[&str]| Wire::connect(at(18080)).begin("GET /", fields).response().status();
    assert_eq!(status_with(&claims.each_ref().map(String::as_str)), 200);
    let seen = forged.map(|name| origin.last_request().get(&name.to_lowercase()));
    assert_eq!(seen, ["127.0.0.1, 127.0.0.1", "", "http", ""]);
    // HAProxy passes this on, as if the address that it wrote were for the next hop alone.
    assert_eq!(status_with(&["Connection: X-Forwarded-For"]), 200);
    assert_eq!(origin.last_request().get("x-forwarded-for"), "127.0.0.1, 127.0.0.1");

    let clients = ["GET", "POST", "PUT", "POST"].map(|method| {
        let (mut client, mut number) = (Wire::connect(at(18080)), 0);
        move || {
            number += 1;
            client.begin(&format!("{method} /"), &["Content-Length: 7"]).send(format!("{number:07}"));
            let response = client.response();
            assert_eq!((response.status(), response.text()), (200, format!("{number:07}")));
        }
    });
    let await_load = |proxy: &Proxy| {
        eventually("requests", || {
            let metrics = proxy.metrics();
            let (_, count) = metrics.split_once("request_duration_seconds_count ")?;
            (!count.starts_with('0')).then_some(())
        })
    };
    under_load(clients, || {
        for turn in [0, 1, 0, 1] {
            replicas.iter().for_each(await_load);
            let replica = &mut replicas[turn];
            replica.reload(&config);
            replica.event("reloaded", 1);
            replica.program.signal(Signal::TERM);
            assert_eq!(replica.program.wait().code(), Some(0));
            *replica = start(18081 + turn as u16);
        }
        replicas.iter().for_each(await_load);
    });
}

#[test]
fn the_signals_of_log_rotation_do_no_harm() {
    let proxy = Proxy::before(&Origin::sending("ok"), "");
    proxy.program.signal(Signal::USR1);
    proxy.program.signal(Signal::USR2);
    assert_eq!(proxy.get("/").status(), 200);
}
